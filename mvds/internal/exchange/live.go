package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// MaxLive is how many live messages a session queues. The oldest goes.
const MaxLive = 1024

// Telling has the fields of mvds.Telling, which documents them.
type Telling struct {
	Key    string
	Far    bool
	Brief  bool
	Within time.Duration
	To     transport.PeerID
}

// Tell sends a live message once, in every session of a link.
func (x *Exchange) Tell(link int, m wire.Message, how Telling) {
	l := x.links[link]
	if !l.takes(m, true) {
		x.drops.Overflow++
		return
	}
	how.Brief = how.Brief && l.rules == pacing.Radio && x.fitsBriefFrame(m)
	how.Far = how.Far && l.multihop
	due := x.now + x.jitter(how.Within)
	l.wakeBy(due)
	for _, s := range l.sessions {
		due = s.live.add(liveMessage{m, how, due})
	}
}

// fitsBriefFrame reports whether a receiver could rebuild m from its body alone.
func (x *Exchange) fitsBriefFrame(m wire.Message) bool {
	home := x.catalog.Home()
	return home != nil && m.Group == home.ID && m.Timestamp == 0 &&
		len(m.Body) >= transport.MinBrief && len(m.Body) <= transport.MaxBrief
}

// Hush cancels the live message queued on a link under a key.
func (x *Exchange) Hush(link int, key string) {
	for _, s := range x.links[link].sessions {
		s.live.cancel(key)
	}
}

// Queued reports whether a live message is queued on a link under a key.
func (x *Exchange) Queued(link int, key string) bool {
	return slices.ContainsFunc(x.links[link].sessions, func(s *Session) bool { return s.live.index(key) >= 0 })
}

// live sends the messages that go once, and are never stored or acked.
type live struct {
	scope
	queue []liveMessage
}

type liveMessage struct {
	wire.Message
	Telling
	due time.Duration
}

// add queues m, and returns when it is due. If it replaces a message with the
// same key, it takes the earlier of their times.
func (l *live) add(m liveMessage) (due time.Duration) {
	if c := l.neighbours.find(l.catalog.Peer(m.To)); c == nil || !c.addressable {
		m.To = ""
	} else {
		m.Key = "" // Only what is for all can be replaced or cancelled.
	}
	if i := l.index(m.Key); i >= 0 {
		m.due = min(m.due, l.queue[i].due)
		l.queue[i] = m
		return m.due
	}
	if len(l.queue) == MaxLive {
		l.drops.Overflow++
		if m.To != "" { // It must not push out one that is for all.
			return m.due
		}
		l.queue = slices.Delete(l.queue, 0, 1)
	}
	l.queue = append(l.queue, m)
	return m.due
}

func (l *live) cancel(key string) {
	if i := l.index(key); i >= 0 {
		l.queue = slices.Delete(l.queue, i, i+1)
	}
}

// index returns the place of the message queued under a key, or -1.
func (l *live) index(key string) int {
	if key == "" {
		return -1
	}
	return slices.IndexFunc(l.queue, func(m liveMessage) bool { return m.Key == key })
}

// takeBrief returns the first brief frame that is due.
func (l *live) takeBrief() (transport.Frame, bool) {
	for i, m := range l.queue {
		if m.Brief && l.reached(m.due) {
			l.queue = slices.Delete(l.queue, i, i+1)
			return transport.Frame{Data: m.Body, Brief: true, Far: true, Priority: transport.Live}, true
		}
	}
	return transport.Frame{}, false
}

// pack adds the messages that are due or, if early, all that fit. It leaves brief
// ones, and drops those that the audience may not hear.
func (l *live) pack(p *wire.Packer, early bool) {
	l.queue = slices.DeleteFunc(l.queue, func(m liveMessage) bool {
		if g := l.catalog.Group(m.Group); g == nil || !l.neighbours.mayHear(g) {
			return true
		}
		return !m.Brief && (early || l.reached(m.due)) && p.AddMessage(m.Message, wire.Route{Far: m.Far, To: m.To})
	})
}
