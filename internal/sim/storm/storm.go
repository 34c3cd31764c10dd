// Package storm puts whole crews of the real protocol code through faults on a
// virtual clock. A seed picks the crew, its links, its hubs and the weather, so a failure
// can be replayed exactly. Safety is checked at every step. Then the weather
// calms, and the crew must converge and fall quiet. Last, a new member, alone with a hub,
// must get all that its mail has room for.
//
// The crews of even seeds have leads, who appoint leads, remove members who go on running, begin
// operations and hand over while parted. No removed member may get a later secret, text or position.
// Those who stay must end under one secret, unless the crew has split, the lead did not know them,
// or they are more than four secrets behind.
package storm

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
)

const (
	stormFor = 30 * time.Minute
	// calmLimit allows for the longest backoff, and a spent airtime budget.
	calmLimit = 12 * time.Hour
	quietFor  = 90 * time.Minute
)

// world is one run.
type world struct {
	clock *channel.Clock
	rand  *rand.Rand
	nodes []*node
	hubs  []*hub
	// latecomer is a member that starts only once the others have gone.
	latecomer *node
	// led means that the founder is a lead. Then newcomers may join, and invites are kept for them.
	led       bool
	newcomers []*node
	invites   []*crew.Keyring
	weather   weather
	trace     io.Writer
	// failures holds the first broken invariant, and any in the same event.
	failures []error

	ledger
}

// node is one machine, and what the checker knows of it.
type node struct {
	*host.Host
	number     int
	id         string  // starts the IDs of its member and its trackers
	neighbours []*node // on the radio
	ip         bool
	modem      *modem
	fullUntil  time.Duration // its disk takes nothing before then
	restore    func()        // puts back its backup, if it has one
	// copiesKeyring means that it keeps its keyring beside its store too, as the daemon does.
	copiesKeyring bool
	// outside means that it has ended up apart from the crew, and gone that it has then been switched off.
	outside, gone bool
	history
}

// Run plays one seed, and returns what went wrong. If trace is not nil, events
// are written to it.
func Run(seed uint64, trace io.Writer) error { return newWorld(seed, trace).run() }

func newWorld(seed uint64, trace io.Writer) *world {
	w := &world{clock: new(channel.Clock), rand: channel.Rand(seed, "storm", 0), trace: trace, led: isLed(seed), ledger: newLedger()}
	w.weather = w.drawWeather()
	size, newcomers := w.crewSize(seed), 0
	if w.led {
		size, newcomers = size+1, 2
	}
	var all []*node
	for i, h := range host.Crew(w.clock, size+newcomers+1, seed) {
		all = append(all, &node{Host: h, number: i, id: hex.EncodeToString(h.Crew.Key[32:40])})
	}
	w.nodes, w.newcomers, w.latecomer = all[:size:size], all[size:size+newcomers], all[size+newcomers]
	first := &secret{key: all[0].Crew.Secret, Terms: handover.Terms{Topic: handover.TopicOf(all[0].Crew.Secret)}}
	w.secrets[first.Topic] = first
	w.connect()
	w.addHubs(seed)
	for _, n := range w.nodes {
		w.switchOn(n)
	}
	return w
}

// switchOn starts a node for the first time.
func (w *world) switchOn(n *node) {
	if w.led {
		n.Crew.Lead, n.copiesKeyring = w.nodes[0].key().Pin(), w.chance(0.6)
	}
	n.Crew.Interval = pick(w, 30*time.Second, time.Minute, time.Minute, 2*time.Minute)
	n.Disk = func() (time.Duration, error) { return w.disk(n) }
	w.watch(n)
	w.boot(n)
}

// crewSize keeps most crews small, as a large one costs far more to run. The
// seed's last two digits decide, so that the first dozen seeds include the largest.
func (w *world) crewSize(seed uint64) int {
	const small, largest = 7, 30
	switch seed % 100 {
	case 5:
		return largest
	case 55, 56:
		return small + 1 + w.rand.IntN(largest-small)
	}
	return 2 + w.rand.IntN(small-1)
}

func (w *world) run() error {
	for _, n := range w.nodes {
		if w.chance(0.5) {
			w.clock.After(w.upTo(stormFor/4), func() { w.backUpOrRestore(n) })
		}
	}
	w.often(15*time.Second, w.act)
	w.clock.After(w.upTo(stormFor), w.burst)
	w.often(pick(w, 30*time.Second, 2*time.Minute, 10*time.Minute), w.strike)
	if w.led {
		w.planLeads()
	}
	w.runUntil(stormFor)

	w.calm()
	var pending error
	for end := w.clock.Now() + calmLimit; w.clock.Now() < end && w.failures == nil; {
		w.runUntil(w.clock.Now() + 10*time.Minute)
		w.reunite()
		if pending = cmp.Or(w.converged(), w.allBack()); pending == nil {
			w.dismissOutsiders()
			if w.clock.Now() >= w.lastSync+quietFor {
				return w.end()
			}
			pending = fmt.Errorf("there was more than beacons to say at %v", w.lastSync)
		}
		w.log("waiting: %.200v", pending)
	}
	if w.failures == nil {
		w.fail("after %v of calm: %w", calmLimit, pending)
	}
	return errors.Join(w.failures...)
}

func (w *world) runUntil(t time.Duration) {
	reached := false
	w.clock.At(t, func() { reached = true })
	for !reached && w.failures == nil {
		w.clock.Step()
	}
}

// often runs f at random, on average once in each mean, while the storm lasts.
func (w *world) often(mean time.Duration, f func()) {
	w.clock.After(time.Duration(w.rand.ExpFloat64()*float64(mean)), func() {
		if w.clock.Now() < stormFor {
			f()
			w.often(mean, f)
		}
	})
}

func (w *world) boot(n *node) {
	if n.Up() || n.gone {
		return
	}
	w.log("m%d starts", n.number)
	if err := n.Start(); err != nil {
		w.fail("m%d cannot start: %w", n.number, err)
		n.Crash()
		return
	}
	w.checkRestored(n)
	w.dialHubs(n)
	if n.ip {
		w.clock.After(w.upTo(time.Second), w.reconnect)
	}
}

func (w *world) fail(format string, args ...any) {
	w.failures = append(w.failures, fmt.Errorf("at %v: %w", w.clock.Now(), fmt.Errorf(format, args...)))
}

func (w *world) log(format string, args ...any) {
	if w.trace != nil {
		fmt.Fprintf(w.trace, "%9.3f %s\n", w.clock.Now().Seconds(), fmt.Sprintf(format, args...))
	}
}

func (w *world) chance(p float64) bool { return w.rand.Float64() < p }

func (w *world) upTo(d time.Duration) time.Duration {
	return time.Duration(w.rand.Float64() * float64(d))
}

func pick[T any](w *world, choices ...T) T { return choices[w.rand.IntN(len(choices))] }
