package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Session is everything that we have to say to one audience. Its state is in its
// parts, and its methods pass results between them.
type Session struct {
	scope
	to     transport.PeerID // empty on a shared link
	packer wire.Packer

	offers   *offers
	requests *requests
	messages *messages
	acks     *acks

	digests *digests
	urgent  *urgent
	live    *live
	hello   *hello

	claims   *claimQueue
	inFlight *inFlight
	throttle *throttle
	oneWay   *oneWay
}

// newSession builds the parts. Each is given only parts that were built before it.
func newSession(l *link, to transport.PeerID, routes *routes, assemblies assemblies) *Session {
	sc := scope{l, newNeighbours(l, routes)}
	s := &Session{scope: sc, to: to}

	s.claims = &claimQueue{scope: sc}
	s.inFlight = &inFlight{scope: sc}
	s.throttle = &throttle{scope: sc}
	s.oneWay = &oneWay{scope: sc}

	s.hello = newHello(sc)
	s.live = &live{scope: sc, to: to}
	s.digests = &digests{scope: sc}
	s.acks = &acks{scope: sc, claims: s.claims, throttle: s.throttle}
	s.messages = &messages{scope: sc, inFlight: s.inFlight, throttle: s.throttle}
	s.requests = &requests{
		scope: sc, claims: s.claims, oneWay: s.oneWay, assemblies: assemblies,
		byID: map[wire.ShortID]*pendingRequest{}, nextAt: pacing.Never,
	}
	s.offers = &offers{
		scope: sc, claims: s.claims, inFlight: s.inFlight, throttle: s.throttle,
		messages: s.messages, digests: s.digests, nextAt: pacing.Never,
	}
	s.urgent = &urgent{scope: sc, throttle: s.throttle, messages: s.messages, offers: s.offers}
	return s
}

// hear records that p is present at a distance. anew says that it has just come up.
func (s *Session) hear(p *catalog.Peer, d Distance, anew bool) *contact {
	c := s.neighbours.add(p)
	if d == Neighbour && !c.wasEverNear() {
		s.digests.declare()
	}
	if appeared := s.neighbours.hear(c, d, anew); appeared {
		s.restart(c)
		if d == Neighbour {
			s.owner.OnContact(s.id, p.Name)
		}
	}
	return c
}

// restart forgets a peer's backoff and comparisons, and offers it what it lacks.
func (s *Session) restart(c *contact) {
	s.offers.reset(c)
	s.digests.reset(c)
	if s.backlog(c.Peer) > 0 {
		s.offers.scheduleFirst(c)
		s.urgent.startAllFor(c)
	}
}

func (s *Session) restartListed() {
	for _, c := range s.neighbours.contacts {
		if c.listed {
			s.restart(c)
		}
	}
}

// arrived ends the request for a message, if there is one.
func (s *Session) arrived(id wire.ID) {
	if !s.requests.isPending(id) {
		return
	}
	s.throttle.noteArrival(s.requests.count())
	s.requests.finish(id)
	s.acks.hurry(s.requests.count() > 0)
}
