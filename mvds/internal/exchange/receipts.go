package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// An author wants to learn everyone who holds its message, but hears only its
// neighbours' acks. The code here helps it, across hops and across links.

// relayAck passes the news that holder has e towards e's author. We learned it
// from teller, in the session from, by a frame that was far or not.
func (x *Exchange) relayAck(e *catalog.Entry, holder, teller *catalog.Peer, from *Session, far bool) {
	if e.Author == nil || e.Author == x.catalog.Self() || e.Author == holder {
		return
	}
	for _, s := range x.sessions {
		if !s.shared || s.neighbours.distance(e.Author) == absent {
			continue
		}
		var needed bool
		if s.multihop {
			// The author hears a far frame itself, and a faster link serves it better.
			needed = !x.routes.wired(e.Author) && (s != from || !far)
		} else {
			needed = s != from && !s.neighbours.isNear(holder)
		}
		switch {
		case !needed:
		case !s.multihop || s.legacy.is(e.Author):
			if e.Receipts.Relaying(x.now) {
				s.acks.relayAck(e, holder)
			}
		case e.Stored() && s.carries(e.Set) && teller != e.Author:
			s.trickle.relay(e.Set, wire.Instant(e.Timestamp), holder.Name)
		}
	}
}

// takeOverOffer offers e to p for a sender that cannot reach p, because p is on
// another link or beyond the sender's hop limit. We heard the sender's offer in
// the session from, and assume a hop limit once it has made several far ones.
func (x *Exchange) takeOverOffer(e *catalog.Entry, p *catalog.Peer, from *Session, far bool) {
	const failedFarOffers = 3
	for _, s := range x.sessions {
		d := s.neighbours.distance(p)
		if d == absent || d > from.neighbours.distance(p) || !s.carries(e.Set) {
			continue
		}
		if s != from || far && e.Receipts.FarOffers() >= failedFarOffers {
			e.Receipts.TakeOver()
			s.acks.startAckRelay(e)
			s.offers.schedule(s.neighbours.find(p), s.replyTimeout())
		}
	}
}
