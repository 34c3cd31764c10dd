package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// reception is one frame being handled. Its methods take each record to the
// parts of the session that it concerns.
type reception struct {
	*Session
	exchange *Exchange
	frame    transport.Frame
	sender   *contact
	pulling  bool // the frame has a pull
}

// Receive handles a frame that is not brief.
func (x *Exchange) Receive(link int, f transport.Frame) {
	l := x.links[link]
	sender := x.catalog.Admit(f.From, catalog.MaxPeers)
	if sender == nil {
		x.drops.Foreign++
		return
	}
	payload, err := l.codec.Decode(f.Data)
	if err != nil {
		x.drops.Malformed++
		return
	}

	s, distance := x.session(l, sender), Neighbour
	if f.Relayed {
		distance = Relayed
	}
	r := reception{s, x, f, s.neighbours.add(sender), len(payload.Pulls) > 0}
	r.onSender(distance)
	if s.rules.SavesAirtime() {
		s.legacy.noteVersion(r.sender, &payload)
		s.gate.noteHeard(f)
	}
	s.congestion.noteHeard(f, &payload)
	r.onPayload(&payload)
	l.wakeBy(x.now)
}

// onSender records that the sender is present. A newcomer is told that we are here. If it
// can be addressed, our digests say so, and go also to one who appears and may lack something.
func (r *reception) onSender(d Distance) {
	r.neighbours.noteFrame(r.sender, r.frame)
	newcomer := r.hello.asksWhoIsHere(r.frame)
	switch appeared := r.hear(r.sender, d, newcomer); {
	case r.sender.addressable && (newcomer || appeared && !r.addressed() && r.backlog(r.sender.Peer) > 0):
		r.digests.declareTo(r.sender)
	case newcomer:
		r.hello.send(sayHere)
	}
}

func (r *reception) onPayload(payload *wire.Payload) {
	r.drops.Malformed += uint64(payload.Malformed)
	for _, h := range payload.Horizons {
		if g := r.group(h.Group); g != nil {
			r.exchange.learnHorizon(r.sender.Peer, g, h.First)
		}
	}
	for _, m := range payload.Messages {
		r.onMessage(m)
	}
	for _, fragment := range payload.Fragments {
		r.onFragment(fragment)
	}
	for _, c := range payload.Claims {
		r.onClaim(c)
	}
	for _, d := range payload.Digests {
		r.onDigest(d)
	}
	for _, pull := range payload.Pulls {
		r.onPull(pull)
	}
}

// group returns a group that both we and the sender are in, or counts a drop.
func (r *reception) group(id wire.GroupID) *catalog.Group {
	g := r.catalog.Group(id)
	if g == nil || !g.Allows(r.sender.Name) {
		r.drops.Foreign++
		return nil
	}
	return g
}

// far reports whether a reply must go far to be sure of reaching the sender.
func (r *reception) far() bool { return r.multihop && r.frame.Far }

// addressed reports whether the frame came to us alone, on a shared link.
func (r *reception) addressed() bool { return r.frame.To != "" && r.sender.addressable }

// reply returns the route for a reply that is to be heard by whoever heard the frame.
func (r *reception) reply() wire.Route {
	if r.addressed() {
		return r.sender.route()
	}
	return wire.Route{Far: r.far()}
}

// directSender returns the sender if it was heard directly, and so can be asked
// by name. Otherwise it returns nil.
func (r *reception) directSender() *catalog.Peer {
	if r.frame.Relayed {
		return nil
	}
	return r.sender.Peer
}

// learn records that p holds e. If that is news, it ends the backoff of our
// offers to p, and goes on towards e's author.
func (r *reception) learn(p *catalog.Peer, e *catalog.Entry) (news bool) {
	if r.doubts(p, e) || !r.catalog.Learn(p, e) {
		return false
	}
	if c := r.neighbours.find(p); c != nil {
		r.offers.endBackoff(c)
	}
	r.exchange.relayAck(e, p, r.sender.Peer, r.Session, r.frame.Far)
	return true
}

// doubts reports whether to ignore the sender's word that p holds e, because it may
// date from before p lost e. Of a peer that we hear only through others, there is
// no better word.
func (r *reception) doubts(p *catalog.Peer, e *catalog.Entry) bool {
	if p == r.sender.Peer || !p.Lost(e) {
		return false
	}
	d := r.neighbours.distance(p)
	return d == Neighbour || d == absent
}

// noteAskedByName records that the sender hears us, because a request or a pull
// names only a neighbour. We serve it as one, even if we hear it only through others.
func (r *reception) noteAskedByName() {
	if r.frame.Relayed {
		r.hear(r.sender, Neighbour, false)
	}
}
