package exchange

import (
	"cmp"
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// sendOrder is the order of priority, except that a live message goes before
// normal ones while there is room for it: it is small, and soon stale.
var sendOrder = [...]transport.Priority{transport.Urgent, transport.Live, transport.Normal, transport.History, transport.Bulk}

// Pull returns the best frame that fits the room, from a link's sessions in turn.
func (x *Exchange) Pull(link int, room transport.Room) (transport.Frame, bool) {
	l := x.links[link]
	l.startPull(room)
	room.Max = min(room.Max, l.maxFrame)
	for range l.sessions {
		l.lastPulled = (l.lastPulled + 1) % len(l.sessions)
		s := l.sessions[l.lastPulled]
		if f, ok := s.pull(room); ok {
			if f.To == "" {
				s.hello.noteFrameSent()
			}
			f.From, f.To, f.Every = x.catalog.Self().Name, cmp.Or(f.To, s.to), l.beat
			return f, true
		}
	}
	return transport.Frame{}, false
}

func (s *Session) pull(room transport.Room) (transport.Frame, bool) {
	s.gate.update(room)
	s.runTimers()
	if s.hello.goesFirst() {
		return s.hello.take()
	}

	p := &s.packer
	p.Start(s.codec, room)
	for _, p.Level = range sendOrder {
		if p.Level < room.Floor {
			continue
		}
		if f, ok := p.Leftover(); ok {
			return f, true
		}
		if p.Level == transport.Live {
			if p.Empty() { // A brief frame holds nothing else.
				if f, ok := s.live.takeBrief(); ok {
					return f, true
				}
			}
			s.live.pack(p, false)
		} else {
			s.packDue(p, room.Riding)
		}
	}
	if s.shared && (!p.Empty() || room.Riding) {
		s.packEarly(p, room.Floor)
	}

	switch {
	case !p.Empty():
		f := p.Finish()
		if f.To == "" {
			s.hello.cancel()
		}
		s.gate.noteSent()
		return f, true
	case room.Floor <= transport.Live && !room.Riding:
		return s.hello.take()
	}
	return transport.Frame{}, false
}

// runTimers has each part queue what has come due. Timers run only on a pull, so
// a link that is down costs nothing.
func (s *Session) runTimers() {
	if reopened := s.inFlight.expire(s.chase); reopened {
		s.offers.resume()
	}
	s.urgent.sendDue()
	s.offers.sendDue()
	s.requests.sendDue()
	s.audit.sendDue()
	s.trickle.review()
}

// chase goes after the acks of e that have not come: by digest where that goes
// first, and then by offers.
func (s *Session) chase(e *catalog.Entry) {
	s.offers.scheduleUnacked(e)
	byDigest := func(c *contact) bool { return c.addressable && s.neighbours.owes(c, e) && s.offers.tries(c) == 0 }
	if slices.ContainsFunc(s.neighbours.contacts, byDigest) {
		s.trickle.chase(e)
	}
}

// packDue adds the records of the packer's level that are due.
func (s *Session) packDue(p *wire.Packer, riding bool) {
	if p.Level == transport.Normal {
		s.horizons.pack(p)
	}
	s.claims.pack(p, false, s.requests.isPending)
	if p.Level == transport.Normal {
		s.reports.pack(p)
		s.digests.pack(p)
	}
	s.messages.packAnswers(p)
	s.messages.packPushes(p)
	s.pullAnswers.pack(p)
	if p.Empty() && !riding { // A pull may need the whole frame.
		s.newPulls.pack(p)
		s.backlogPulls.pack(p)
	}
	s.trickle.pack(p, riding)
}

// packEarly fills a frame that is leaving anyway with acks and live messages that
// are not yet due, which saves them a frame of their own.
func (s *Session) packEarly(p *wire.Packer, floor transport.Priority) {
	for p.Level = transport.Urgent; p.Level >= max(floor, transport.Normal); p.Level-- {
		s.claims.pack(p, true, s.requests.isPending)
	}
	if s.rules.SavesAirtime() && floor <= transport.Live {
		p.Level = transport.Live
		s.live.pack(p, true)
	}
}
