package exchange

import (
	"maps"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// legacy says which peers get an offer and an ack for each message, before all who
// hear. Digests and pulls do that work more briefly, and three kinds of peer are left:
//
//   - On a radio, one whose frames show that it knows only version 1.
//   - Elsewhere, one that cannot be addressed on a shared link.
//   - One that is still not known to hold a message after digests and pulls have
//     stopped getting anywhere. It may be a silent version 1 peer, or beyond one.
type legacy struct {
	scope
	version1   perContact[bool]
	progressAt time.Duration      // when a digest last showed that a peer had gained a message
	counts     map[peerSet]uint64 // from each peer's latest digest of a whole set
}

type peerSet struct {
	*contact
	set *catalog.Set
}

// noteVersion records what a payload shows of its sender.
func (l *legacy) noteVersion(c *contact, p *wire.Payload) {
	if p.Reconciles || p.Version1() {
		*l.version1.of(c) = !p.Reconciles
	}
}

func (l *legacy) noteProgress() { l.progressAt = l.now }

// noteCount records how many of a set c holds. It is progress if that has grown, and
// noteCount reports whether it is.
func (l *legacy) noteCount(c *contact, set *catalog.Set, count uint64) (progress bool) {
	if progress = count > l.counts[peerSet{c, set}] && !l.is(c.Peer); progress {
		l.noteProgress()
	}
	l.counts[peerSet{c, set}] = count
	return progress
}

// forgetLeft drops the counts of the groups that we have left.
func (l *legacy) forgetLeft() {
	maps.DeleteFunc(l.counts, func(of peerSet, _ uint64) bool { return of.set.Group.Left })
}

// is reports whether p is known to take no part in digests and pulls.
func (l *legacy) is(p *catalog.Peer) bool {
	if !l.shared {
		return true
	}
	if c := l.neighbours.find(p); c != nil {
		return l.has(c)
	}
	return !l.multihop
}

func (l *legacy) has(c *contact) bool { return !l.neighbours.reconciles(c) || *l.version1.of(c) }

// anyNear reports whether that is so of any neighbour that we have heard lately.
func (l *legacy) anyNear() bool {
	return slices.ContainsFunc(l.neighbours.contacts, func(c *contact) bool { return l.has(c) && l.now < c.until[Neighbour] })
}

// offersFrom returns the earliest time for an offer to c.
func (l *legacy) offersFrom(c *contact) time.Duration {
	if l.has(c) {
		return 0
	}
	return l.progressAt + l.stall(c)
}

// stall returns how long digests and pulls are given to get anywhere with c. Where it can be
// addressed that grows with the crew: if a hub is slow, every holder makes offers before it
// hears another's, and together they would keep it so.
func (l *legacy) stall(c *contact) time.Duration {
	const near, distant, longest = 4, 8, 5 * time.Minute // in ack timeouts, but for the last
	switch wait := l.ackTimeout(); {
	case c.addressable:
		return max(near*wait, min(time.Duration(l.neighbours.count())*wait, longest))
	case c.near(l.now):
		return near * wait
	default:
		return distant * wait
	}
}
