package hubcost

import (
	"cmp"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/transport"
)

// What libp2p adds on a TCP socket, in bytes, as counted by a proxy on loopback.
const (
	gossipBytes     = 328  // to a frame for all, on each hop
	addressedBytes  = 288  // to a frame for one, on each hop
	mailBytes       = 36   // to a frame of mail
	connectionBytes = 6400 // to set a connection up
)

type world struct {
	Scenario
	clock   *channel.Clock
	rand    *rand.Rand
	hub     *host.Hub
	members []*host.Host
	byName  map[transport.PeerID]*host.Host
	linked  map[*host.Host]bool

	gossipEnds, addressedEnds time.Duration // when the hub will have emptied each queue

	bytes, texts int
	err          error
}

func newWorld(s Scenario, interval time.Duration) *world {
	s.Latency = cmp.Or(s.Latency, 20*time.Millisecond)
	w := &world{
		Scenario: s, clock: &channel.Clock{}, rand: channel.Rand(s.Seed, "hub", 0),
		byName: map[transport.PeerID]*host.Host{}, linked: map[*host.Host]bool{},
	}
	w.hub = &host.Hub{Clock: w.clock, Rand: w.rand, Name: "hub", Latency: s.Latency}
	w.hub.OnFrame = func(_ *host.Host, _ bool, frame []byte) { w.bytes += mailBytes + len(frame) }
	w.hub.Start()
	w.members = host.Crew(w.clock, s.Members, s.Seed)
	for _, h := range w.members {
		h.Crew.Interval, h.Mail = interval, !s.NoMail
		h.Publish = func(f transport.Frame) { w.publish(h, f) }
	}
	return w
}

// startAll starts twenty members a second.
func (w *world) startAll() {
	for _, h := range w.members {
		w.within(time.Duration(len(w.members))*50*time.Millisecond, func() { w.start(h) })
	}
}

func (w *world) start(h *host.Host) {
	if err := h.Start(); err != nil {
		w.err = err
		return
	}
	w.byName[h.Member.Name()] = h
	w.connect(h)
}

func (w *world) connect(h *host.Host) {
	w.linked[h], w.bytes = true, w.bytes+connectionBytes
	h.Connected()
	if !w.NoMail {
		h.Dial(w.hub)
	}
}

// restartHub has the members come back within a second, as they redial that often.
func (w *world) restartHub() {
	w.hub.Crash()
	clear(w.linked)
	w.clock.After(5*time.Second, func() {
		w.hub.Start()
		for _, h := range w.members {
			w.within(time.Second, func() { w.connect(h) })
		}
	})
}

func (w *world) write(h *host.Host, text string) {
	h.Do(func() {
		_, err := h.Member.Send("", text)
		w.texts, w.err = w.texts+1, cmp.Or(w.err, err)
	})
}

func (w *world) within(d time.Duration, f func()) {
	w.clock.After(time.Duration(w.rand.Int64N(int64(d))), f)
}

// publish takes a frame to the hub, and on to those whom it is for.
func (w *world) publish(from *host.Host, f transport.Frame) {
	if !w.linked[from] {
		return
	}
	size, audience, queueEnds := gossipBytes+len(f.Data), w.members, &w.gossipEnds
	if to := w.byName[f.To]; to != nil {
		size, audience, queueEnds = addressedBytes+len(f.Data), []*host.Host{to}, &w.addressedEnds
	}
	w.bytes += size
	*queueEnds = max(*queueEnds, w.clock.Now())
	if w.Rate > 0 {
		*queueEnds += time.Duration(size*min(len(audience), len(w.linked))) * time.Second / time.Duration(w.Rate)
	}
	w.clock.At(*queueEnds+2*w.Latency, func() {
		for _, to := range audience {
			if to != from && w.linked[to] {
				w.bytes += size
				to.Deliver(f)
			}
		}
	})
}
