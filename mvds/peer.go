package mvds

import (
	"cmp"
	"math"
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// peer is what we know that another node holds, whichever link told us.
type peer struct {
	name  transport.PeerID
	holds seqSet
	held  []int // how many stored entries of each shelf are in holds
	// frontier, if not nil, is an entry of each shelf such that all later ones are
	// in holds. Without it, each window of a backlog would pass over all before.
	frontier []*entry
}

// lacking returns how many of a shelf's messages p should hold, and is not
// known to.
func (p *peer) lacking(s *shelf) int {
	if !s.group.allows(p.name) {
		return 0
	}
	return s.entries.Len() - p.held[s.number]
}

func (p *peer) lacks(e *entry) bool {
	return !p.holds.has(e.seq) && e.shelf.group.allows(p.name)
}

// eachLacked visits what p is not known to hold of a shelf, newest first, until
// visit returns false.
func (p *peer) eachLacked(s *shelf, visit func(*entry) bool) {
	left, frontier := p.lacking(s), &p.frontier[s.number]
	from := cmp.Or(*frontier, &entry{timestamp: math.MaxInt64, seq: math.MaxUint64})
	*frontier = nil
	s.entries.Descend(from, func(e *entry) bool {
		if p.holds.has(e.seq) {
			return true
		}
		*frontier, left = cmp.Or(*frontier, e), left-1
		return visit(e) && left > 0
	})
}

func validName(name transport.PeerID) bool { return name != "" && len(name) <= maxName }

// peer returns the peer of that name, adding it if there are fewer than limit.
func (c *Core) peer(name transport.PeerID, limit int) *peer {
	p := c.byName[name]
	if p == nil && validName(name) && len(c.peers) < limit {
		p = &peer{name: name, held: make([]int, len(c.shelves)), frontier: make([]*entry, len(c.shelves))}
		c.byName[name], c.peers = p, append(c.peers, p)
	}
	return p
}

// admit returns the other peer of that name, if a group allows it.
func (c *Core) admit(name transport.PeerID, limit int) *peer {
	if name == c.self.name || !slices.ContainsFunc(c.groups, func(g *group) bool { return g.allows(name) }) {
		return nil
	}
	return c.peer(name, limit)
}

// learn records that p holds e, and reports whether that is news.
func (c *Core) learn(p *peer, e *entry) bool {
	if !p.lacks(e) {
		return false
	}
	p.holds.add(e.seq)
	if e.stored {
		p.held[e.shelf.number]++
	}
	c.noteHolders(e)
	return true
}

// unlearn records that p lacks a stored message after all, as one restored from
// a backup does, and sees that it is offered it.
func (c *Core) unlearn(p *peer, e *entry) {
	if !p.holds.has(e.seq) || !e.shelf.group.allows(p.name) {
		return
	}
	p.holds.remove(e.seq)
	p.held[e.shelf.number]--
	p.frontier[e.shelf.number] = nil
	c.noteHolders(e)
	for _, l := range c.lanes {
		if k := l.byPeer[p]; k != nil && l.carries(e.shelf) {
			if l.arm(k, l.patience()); e.class == Urgent {
				l.alarm(e, 0)
			}
		}
	}
}

// Forget discards what we know that a peer holds. Use it if a name turns out to
// have stood for two.
func (c *Core) Forget(name transport.PeerID) {
	if p := c.byName[name]; p != nil {
		for _, s := range c.shelves {
			s.each(always, func(e *entry) { c.unlearn(p, e) })
		}
	}
}

func (c *Core) anyHolder(e *entry) bool {
	return slices.ContainsFunc(c.peers, func(p *peer) bool { return p.holds.has(e.seq) })
}

// holders lists who holds e. Runs of messages have the same holders, and then
// share one slice.
func (c *Core) holders(e *entry) []transport.PeerID {
	names := c.scratch[:0]
	for _, p := range c.peers {
		if p.holds.has(e.seq) {
			names = append(names, p.name)
		}
	}
	if c.scratch = names; len(names) == 0 {
		return nil
	}
	if !slices.Equal(names, c.lastHolders) {
		c.lastHolders = slices.Clip(slices.Clone(names))
	}
	return c.lastHolders
}

// Holds reports whether we have a message stored.
func (c *Core) Holds(id ID) bool {
	e := c.index.find(id)
	return e != nil && e.stored
}

// Holders returns the other peers known to hold a stored message. The list
// may lag, and among honest peers never overstates.
func (c *Core) Holders(id ID) []transport.PeerID {
	if e := c.index.find(id); e != nil && e.stored {
		return slices.Clone(c.holders(e))
	}
	return nil
}
