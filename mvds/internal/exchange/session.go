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
	reports  *reports

	digests                *digests
	audit                  *audit
	trickle                *trickle
	newPulls, backlogPulls *pulls
	pullAnswers            *pullAnswers
	urgent                 *urgent
	live                   *live
	hello                  *hello
	horizons               *horizons

	claims     *claimQueue
	inFlight   *inFlight
	gate       *gate
	legacy     *legacy
	congestion *congestion
	assemblies *assemblies
}

// newSession builds the parts. Each is given only parts that were built before it.
func newSession(l *link, to transport.PeerID, routes *routes, assemblies *assemblies) *Session {
	sc := scope{l, newNeighbours(l, routes)}
	s := &Session{scope: sc, to: to, assemblies: assemblies}

	s.gate = &gate{scope: sc, upAt: pacing.Never}
	s.legacy = &legacy{scope: sc, counts: map[peerSet]uint64{}}
	s.congestion = &congestion{scope: sc, legacy: s.legacy}
	s.claims = &claimQueue{scope: sc, gate: s.gate}
	s.inFlight = &inFlight{scope: sc}

	s.hello = newHello(sc)
	s.live = &live{scope: sc}
	s.horizons = &horizons{scope: sc, gate: s.gate}
	s.digests = &digests{scope: sc, gate: s.gate}
	s.audit = &audit{scope: sc, digests: s.digests}
	s.acks = &acks{scope: sc, claims: s.claims}
	s.reports = &reports{scope: sc}
	s.messages = &messages{scope: sc, inFlight: s.inFlight, gate: s.gate}
	s.requests = &requests{
		scope: sc, claims: s.claims, gate: s.gate, horizons: s.horizons, assemblies: assemblies,
		byID: map[wire.ShortID]*pendingRequest{}, nextAt: pacing.Never,
	}
	s.offers = &offers{
		scope: sc, claims: s.claims, inFlight: s.inFlight, gate: s.gate, legacy: s.legacy,
		congestion: s.congestion, messages: s.messages, digests: s.digests, nextAt: pacing.Never,
	}
	s.newPulls = &pulls{scope: sc, gate: s.gate, pullRules: newPullRules}
	s.backlogPulls = &pulls{scope: sc, gate: s.gate, pullRules: backlogPullRules}
	s.pullAnswers = &pullAnswers{scope: sc, gate: s.gate, messages: s.messages}
	s.trickle = &trickle{scope: sc, gate: s.gate, congestion: s.congestion, digests: s.digests, backlogPulls: s.backlogPulls}
	s.urgent = &urgent{scope: sc, messages: s.messages, offers: s.offers}
	return s
}

// pullsFor returns the part that pulls a span.
func (s *Session) pullsFor(set *catalog.Set, span wire.Span) *pulls {
	if s.isNew(set, span) {
		return s.newPulls
	}
	return s.backlogPulls
}

// hear records that c is present at a distance, and reports whether it has appeared.
// anew says that it has just come up.
func (s *Session) hear(c *contact, d Distance, anew bool) (appeared bool) {
	if d == Neighbour && !c.wasEverNear() {
		s.digests.declare(c)
		s.gate.noteNewNeighbour()
	}
	returned := anew || !c.present(s.now)
	if !s.neighbours.hear(c, d, anew) {
		return false
	}
	s.restart(c, returned || !s.rules.SavesAirtime())
	s.horizons.reset()
	if anew && !s.shared {
		s.audit.resume()
	}
	if c.addressable && s.neighbours.count() == 1 {
		s.messages.pushUnheard()
	}
	if d == Neighbour {
		s.owner.OnContact(s.id, c.Name)
	}
	return true
}

// restart forgets a peer's backoff and comparisons, and offers it what it lacks.
// If it has been away, urgent messages go first.
func (s *Session) restart(c *contact, wasAway bool) {
	s.offers.reset(c)
	s.digests.reset(c)
	if wasAway {
		s.newPulls.reset(c)
		s.backlogPulls.reset(c)
	}
	behind := s.backlog(c.Peer) > 0
	if behind {
		s.offers.scheduleFirst(c)
	}
	if wasAway && (behind || len(s.catalog.Kept()) > 0) {
		s.urgent.startWhere(func(e *catalog.Entry) bool { return s.neighbours.owes(c, e) })
		s.greet(c)
	}
}

// greet has the trickle offer c each set of which it lacks something.
func (s *Session) greet(c *contact) {
	for _, set := range s.catalog.Sets() {
		if s.neighbours.reconciles(c) && s.carries(set) && c.Lacking(set) > 0 {
			s.trickle.greet(set)
			if c.near(s.now) { // The digest will not reach any other.
				s.legacy.noteProgress()
			}
		}
	}
}

func (s *Session) restartListed() {
	for _, c := range s.neighbours.contacts {
		if c.listed {
			s.restart(c, true)
		}
	}
}
