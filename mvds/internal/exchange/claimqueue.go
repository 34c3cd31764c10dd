package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

const priorities = int(transport.Urgent) + 1

// claimRanks has the rank at the gate of a frame that begins with each kind of claim.
var claimRanks = [...]pacing.Rank{wire.Ack: pacing.AskBacklog, wire.Offer: pacing.Announce, wire.Request: pacing.AskNew}

// claimQueue holds the offers, requests and acks that wait for a frame. They
// share one queue for each priority, and are packed in the order queued.
type claimQueue struct {
	scope
	gate       *gate
	byPriority [priorities][]queuedClaim
}

// queuedClaim is a claim about one message.
type queuedClaim struct {
	id    wire.ID
	peers []transport.PeerID
	due   time.Duration
	parts wire.PartSet
	block uint16
	kind  wire.ClaimKind
	route wire.Route
	own   bool // of an ack: it is ours, and does not only relay those of peers
}

// add queues a claim. Where airtime counts, claims about one message are merged.
func (q *claimQueue) add(priority transport.Priority, c queuedClaim) {
	q.wakeBy(c.due)
	queue := &q.byPriority[priority]
	if q.rules.SavesAirtime() {
		for i := range *queue {
			if (*queue)[i].merge(c) {
				return
			}
		}
	}
	if !q.overflows(len(*queue)) {
		*queue = append(*queue, c)
	}
}

// merge makes c say what next says too, and reports whether it could. A newer
// request replaces an older one.
func (c *queuedClaim) merge(next queuedClaim) bool {
	if c.id.Short() != next.id.Short() || c.kind != next.kind || c.route != next.route {
		return false
	}
	if next.kind == wire.Request {
		*c = next
		return true
	}
	added := deletePeers(slices.Clone(next.peers), c.peers)
	if len(c.peers)+len(added) > wire.MaxNamed {
		return false
	}
	c.peers, c.own, c.due = slices.Concat(c.peers, added), c.own || next.own, min(c.due, next.due)
	return true
}

// cancelRelayedAcks takes some holders out of the queued acks of a message, and
// drops the acks that then say nothing.
func (q *claimQueue) cancelRelayedAcks(id wire.ID, holders []transport.PeerID) {
	queue := &q.byPriority[transport.Normal]
	for i := range *queue {
		if c := &(*queue)[i]; c.kind == wire.Ack && c.id.Short() == id.Short() {
			c.peers = deletePeers(c.peers, holders)
		}
	}
	*queue = slices.DeleteFunc(*queue, func(c queuedClaim) bool { return c.kind == wire.Ack && !c.own && len(c.peers) == 0 })
}

func deletePeers(from, peers []transport.PeerID) []transport.PeerID {
	return slices.DeleteFunc(from, func(p transport.PeerID) bool { return slices.Contains(peers, p) })
}

// pack adds the claims of the packer's level that are due and, if early, all
// acks. It drops requests that are no longer pending.
func (q *claimQueue) pack(p *wire.Packer, early bool, pending func(wire.ID) bool) {
	q.byPriority[p.Level] = slices.DeleteFunc(q.byPriority[p.Level], func(c queuedClaim) bool {
		if c.kind == wire.Request && !pending(c.id) {
			return true
		}
		ready := (early && c.kind == wire.Ack || q.reached(c.due)) && (!p.Empty() || q.gate.admits(p.Level, claimRanks[c.kind]))
		return ready && p.Takes(c.route) && p.AddClaim(wire.Claim{Kind: c.kind, Peers: c.peers, Parts: c.parts, Block: c.block}, c.id, c.route)
	})
}

// has reports whether a claim of some kind is waiting.
func (q *claimQueue) has(kind wire.ClaimKind) bool {
	return slices.ContainsFunc(q.byPriority[:], func(queue []queuedClaim) bool {
		return slices.ContainsFunc(queue, func(c queuedClaim) bool { return c.kind == kind })
	})
}
