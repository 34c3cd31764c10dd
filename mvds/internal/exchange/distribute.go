package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// Origin says where a message came from. The zero Origin is our own application.
type Origin struct {
	Sender  *catalog.Peer
	session *Session
	repair  bool // it was sent to fill a gap, and is not new to the crew
	pulled  bool // it is a repair that digests will ack
}

func (o Origin) own() bool { return o == Origin{} }

// Arrived ends every session's request for a message.
func (x *Exchange) Arrived(id wire.ID) {
	for _, s := range x.sessions {
		s.requests.finish(id)
	}
}

// Distribute acks a newly stored message, and passes it on in every session.
func (x *Exchange) Distribute(e *catalog.Entry, body []byte, from Origin) {
	if s := from.session; from.pulled {
		s.pullsFor(e.Set, wire.Instant(e.Timestamp)).noteStored(s.neighbours.find(from.Sender))
	}
	for _, s := range x.sessions {
		fills := s == from.session && from.pulled || s.addressed && from.IsImported()
		switch {
		case s == from.session:
			s.ack(e, from)
		case !s.shared && !from.own() && s.neighbours.only().Holds(e): // It cannot overhear an ack that goes to another.
			s.acks.send(e, wire.Route{})
		case fills: // The neighbours probably hold it, and take us to lack it.
			s.trickle.ack(e)
		case s.multihop && s.carries(e.Set):
			s.trickle.confirm(e, from.own())
		}
		if !s.carries(e.Set) {
			continue
		}
		if s.multihop || fills {
			s.legacy.noteProgress()
		}
		s.passOn(e, body, from)
	}
}

// PassOnKept sends an urgent message that could not be stored, to those who lack it.
// It is not acked.
func (x *Exchange) PassOnKept(e *catalog.Entry, body []byte, from Origin) {
	for _, s := range x.sessions {
		if e.Class == catalog.Urgent && s.carries(e.Set) {
			s.passOn(e, body, from)
		}
	}
}

// ack acks a stored message that a peer has sent: by a digest of a span that has it on
// a radio, or if it was pulled, and by its ID if anyone may be waiting for that.
func (s *Session) ack(e *catalog.Entry, from Origin) {
	byDigest := s.multihop || from.pulled
	if byDigest {
		s.trickle.ack(e)
	}
	switch {
	case s.legacy.is(from.Sender) || s.legacy.anyNear():
		s.acks.send(e, wire.Route{})
	case !byDigest:
		s.acks.send(e, s.neighbours.find(from.Sender).route())
	}
}

// passOn pushes a newly stored message, unless others are doing so.
func (s *Session) passOn(e *catalog.Entry, body []byte, from Origin) {
	if !from.repair && e.Author != nil {
		s.acks.startAckRelay(e)
	}
	lacked := s.neighbours.anyLacks(e)
	switch {
	case s == from.session || from.IsImported() || s.rules.SavesAirtime() && from.repair:
		// Others are sending it, or it is history. Offer it later to whoever has not acked.
		if lacked {
			s.inFlight.watch(e)
		}
	case lacked || from.own() && (s.multihop || s.shared && e.IsFirst()): // There may be listeners whom we have not heard.
		s.messages.push(e, body, from)
	}
	if e.Class == catalog.Urgent {
		s.gate.noteUrgent()
		s.urgent.startNew(e, from.own())
	}
}

// AckSuperseded answers the sender of a message that a newer version beat before
// it was stored. It acks e, and has the newer version offered.
func (x *Exchange) AckSuperseded(e, newer *catalog.Entry, from Origin) {
	if from.session != nil {
		from.session.acks.send(e, wire.Route{})
		x.unlearn(from.Sender, newer)
	}
}

// Lose forgets a stored message that turns out to be damaged, and sees to it that
// peers learn that we lack it.
func (x *Exchange) Lose(e *catalog.Entry) {
	x.catalog.Remove(e)
	for _, s := range x.sessions {
		s.audit.begin()
	}
}

// Forget discards what we know that p holds and wants, so that it is all offered again.
func (x *Exchange) Forget(p *catalog.Peer) {
	for _, set := range x.catalog.Sets() {
		x.learnHorizon(p, set.Group, catalog.NoHorizon)
		x.unlearnWithin(p, set, wire.AllTime)
	}
}

func (x *Exchange) unlearnWithin(p *catalog.Peer, set *catalog.Set, span wire.Span) {
	set.Each(span, func(e *catalog.Entry) { x.unlearn(p, e) })
}

// learnHorizon records p's horizon in a group. What is left for p, or wanted again,
// is then offered without backoff.
func (x *Exchange) learnHorizon(p *catalog.Peer, g *catalog.Group, horizon int64) {
	if !g.SetHorizonOf(p, horizon) {
		return
	}
	for _, s := range x.sessions {
		if c := s.neighbours.find(p); c != nil && s.backlog(p) > 0 {
			s.offers.endBackoff(c)
			s.offers.schedule(c, s.ackTimeout())
		}
	}
	x.owner.OnUnsavedNews()
}

// unlearn records that p lacks e after all, and has e offered to it in every
// session that knows it.
func (x *Exchange) unlearn(p *catalog.Peer, e *catalog.Entry) {
	if !x.catalog.Unlearn(p, e) {
		return
	}
	for _, s := range x.sessions {
		if c := s.neighbours.find(p); c != nil && s.carries(e.Set) {
			s.offers.schedule(c, s.replyTimeout())
			if e.Class == catalog.Urgent {
				s.urgent.start(e, 0)
			}
		}
	}
}
