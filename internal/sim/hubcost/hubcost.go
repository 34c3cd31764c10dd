// Package hubcost counts the bytes that a crew costs at its hub, on a virtual clock. It runs
// the members and the hub's mail as they are, and adds to each frame what libp2p was measured to add.
package hubcost

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/host"
)

// Scenario describes a crew whose members reach each other only through one hub.
type Scenario struct {
	Members int
	// History is how many texts the first member writes before the restarts.
	History int
	// Latency is the time that a frame takes between a member and the hub. Zero means 20 ms.
	Latency time.Duration
	// Rate is how many bytes a second the hub can forward, of frames for all and of frames for one,
	// so that either may overtake the other. Zero means any number.
	Rate int
	// NoMail makes it a hub that only forwards.
	NoMail bool
	Seed   uint64
}

// Costs are bytes on the hub's sockets, until every member knows that all hold everything and
// nothing is left to send, less what an idle crew sends meanwhile.
type Costs struct {
	Join, Text, MemberRestart, HubRestart int
}

// Run has a crew join, send a text, restart a member, and restart its hub.
func Run(s Scenario) (costs Costs, err error) {
	w := newWorld(s, longInterval)
	first := w.members[0]
	spend := func(event string, begin func()) int {
		if err != nil {
			return 0
		}
		before := w.bytes
		begin()
		if err = w.settle(); err != nil {
			err = fmt.Errorf("%s: %w", event, err)
		}
		return w.bytes - before
	}

	costs.Join = spend("joining", w.startAll)
	costs.Text = spend("a text", func() { w.write(first, "Found a glove at the ford") })
	spend("the history", func() {
		for n := range s.History {
			w.write(first, fmt.Sprint("Text ", n))
		}
	})
	costs.MemberRestart = spend("a member's restart", func() {
		first.Crash()
		w.clock.After(time.Second, func() { w.start(first) })
	})
	costs.HubRestart = spend("the hub's restart", w.restartHub)
	idle := spend("idling", func() {})
	return Costs{costs.Join - idle, costs.Text - idle, costs.MemberRestart - idle, costs.HubRestart - idle}, err
}

// Idle returns the bytes that each member costs in an hour of beacons at the default interval,
// less keep-alives.
func Idle(s Scenario) (int, error) {
	w := newWorld(s, 0)
	w.startAll()
	if err := w.settle(); err != nil {
		return 0, err
	}
	before := w.bytes
	w.clock.RunUntil(w.clock.Now() + time.Hour)
	return (w.bytes - before) / s.Members, w.err
}

const (
	// longInterval is longer than a run, so that no beacon falls due by chance.
	longInterval = 24 * time.Hour
	// aftermath is how long an event is watched, which is longer than any retry or lazy upload waits.
	aftermath = 20 * time.Minute
)

// settle runs until an event is over, and checks that it had its effect.
func (w *world) settle() error {
	w.clock.RunUntil(w.clock.Now() + aftermath)
	behind := func(h *host.Host) bool { return !w.inStep(h.Member) }
	if w.err == nil && slices.ContainsFunc(w.members, behind) {
		return errors.New("the crew is not in step")
	}
	return w.err
}

func (w *world) inStep(m *crew.Member) bool {
	stats := m.Stats()
	return stats.Stored == len(w.members)+w.texts && stats.Peers == len(w.members)-1 && stats.Pending == 0
}
