package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// reports passes on the acks that were addressed to us alone. One record tells all the
// neighbours who holds a message, where an ack from each to each would cost the square
// of their number. Like an ack it is sent once.
type reports struct {
	scope
	queue  fifo[report]
	queued catalog.SeqSet
}

type report struct {
	*catalog.Entry
	due time.Duration
}

// add has e's holders reported, once the rest of its acks have had time to come.
func (r *reports) add(e *catalog.Entry) {
	if r.neighbours.count() < 2 || r.queued.Has(e.Seq) || r.overflows(r.queue.len()) {
		return
	}
	due := r.now + r.answerJitter() + r.retry/2
	r.queued.Add(e.Seq)
	r.queue.push(report{e, due})
	r.wakeBy(due)
}

// pack adds the reports that are due, and with them those that soon will be.
func (r *reports) pack(p *wire.Packer) {
	if first := r.queue.first(); first == nil || !r.reached(first.due) || !p.Takes(wire.Route{}) {
		return
	}
	var claim wire.Claim
	var group *catalog.Group
	var named []transport.PeerID
	for next := r.queue.first(); next != nil; next = r.queue.first() {
		if next.due > r.now+r.retry/4 {
			r.wakeBy(next.due)
			return
		}
		if next.Stored() {
			// A run of messages with the same holders shares one record.
			if holders := r.catalog.Holders(next.Entry); group != next.Set.Group || !slices.Equal(holders, named) {
				claim, group, named = r.ackFor(next.Set.Group, holders), next.Set.Group, holders
			}
			if !p.AddClaim(claim, next.ID, wire.Route{}) {
				return
			}
		}
		r.queued.Remove(next.Seq)
		r.queue.pop()
	}
}

// ackFor returns an ack on behalf of some holders.
func (r *reports) ackFor(g *catalog.Group, holders []transport.PeerID) wire.Claim {
	if len(holders) <= wire.MaxNamed {
		return wire.Claim{Kind: wire.Ack, Peers: holders}
	}
	return wire.Claim{Kind: wire.Ack, Holders: new(r.roster(g).Encode(holders))}
}
