package exchange

import (
	"maps"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// legacy says which peers get an offer and an ack for each message. Where airtime
// is free, all do. On a radio, digests and pulls do that work more briefly, and
// two kinds of peer are left:
//
//   - One whose frames show that it knows only version 1.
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

// noteCount records how many of a set c holds. It is progress if that has grown.
func (l *legacy) noteCount(c *contact, set *catalog.Set, count uint64) {
	if count > l.counts[peerSet{c, set}] && !l.is(c.Peer) {
		l.noteProgress()
	}
	l.counts[peerSet{c, set}] = count
}

// forgetLeft drops the counts of the groups that we have left.
func (l *legacy) forgetLeft() {
	maps.DeleteFunc(l.counts, func(of peerSet, _ uint64) bool { return of.set.Group.Left })
}

// is reports whether p is known to take no part in digests and pulls.
func (l *legacy) is(p *catalog.Peer) bool {
	if !l.reconciles() {
		return true
	}
	c := l.neighbours.find(p)
	return c != nil && *l.version1.of(c)
}

// anyNear reports whether that is so of any neighbour.
func (l *legacy) anyNear() bool {
	return slices.ContainsFunc(l.neighbours.contacts, func(c *contact) bool { return *l.version1.of(c) && c.near(l.now) })
}

// offersFrom returns the earliest time for an offer to c.
func (l *legacy) offersFrom(c *contact) time.Duration {
	const stallNear, stallDistant = 4, 8 // in ack timeouts
	switch {
	case l.is(c.Peer):
		return 0
	case c.near(l.now):
		return l.progressAt + stallNear*l.ackTimeout()
	}
	return l.progressAt + stallDistant*l.ackTimeout()
}
