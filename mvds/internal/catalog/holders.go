package catalog

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// AddHolder records a holder of an entry that is not inserted yet. That is not
// listed as a change, because a record is saved together with its holders.
func (c *Catalog) AddHolder(p *Peer, e *Entry) { p.holds.Add(e.Seq) }

// Learn records that p holds e, and reports whether that is a change.
func (c *Catalog) Learn(p *Peer, e *Entry) bool {
	if p.Holds(e) || !e.Set.Group.Allows(p.Name) {
		return false
	}
	p.holds.Add(e.Seq)
	p.requested.Remove(e.Seq)
	if e.stored && p.Wants(e) {
		e.Set.of(p).settled++
	}
	c.MarkChanged(e)
	return true
}

// Unlearn records that p lacks an entry after all, as a peer restored from
// a backup does. It reports whether that is a change.
func (c *Catalog) Unlearn(p *Peer, e *Entry) bool {
	if !p.Holds(e) || !p.Wants(e) || !e.Set.Group.Allows(p.Name) {
		return false
	}
	p.holds.Remove(e.Seq)
	p.lost.Add(e.Seq)
	if e.stored {
		e.Set.of(p).settled--
	}
	e.Set.of(p).frontier = nil
	c.MarkChanged(e)
	return true
}

// adjustSettled updates every peer's count after e has joined (1) or left (-1) its set.
func (c *Catalog) adjustSettled(e *Entry, by int) {
	for _, p := range c.peers {
		if state := e.Set.of(p); p.settled(e) {
			state.settled += by
		} else {
			state.frontier = nil
		}
	}
}

// AnySettled reports whether any peer is known to hold e, or not to want it.
func (c *Catalog) AnySettled(e *Entry) bool {
	return slices.ContainsFunc(c.peers, func(p *Peer) bool { return p.settled(e) })
}

// holderLists lets a run of messages with the same holders share one slice.
type holderLists struct{ scratch, last []transport.PeerID }

// Holders lists who is known to hold e. The caller must not change the list.
func (c *Catalog) Holders(e *Entry) []transport.PeerID {
	lists := &c.holderLists
	lists.scratch = lists.scratch[:0]
	for _, p := range c.peers {
		if p.Holds(e) {
			lists.scratch = append(lists.scratch, p.Name)
		}
	}
	if len(lists.scratch) == 0 {
		return nil
	}
	if !slices.Equal(lists.scratch, lists.last) {
		lists.last = slices.Clip(slices.Clone(lists.scratch))
	}
	return lists.last
}

// HoldersOfSpan lists the other peers known to hold all of a set's messages within a span.
func (c *Catalog) HoldersOfSpan(s *Set, within wire.Span) (names []transport.PeerID) {
	for _, p := range c.peers {
		if p == c.self || !s.Group.Allows(p.Name) || p.LacksIn(s, within) {
			continue
		}
		if s.Group.HorizonOf(p) <= within.First || uint64(p.HeldIn(s, within)) == s.Summarize(within).Count {
			names = append(names, p.Name)
		}
	}
	return names
}

// changedEntries lists, once each, the entries whose holders are not yet saved.
type changedEntries struct {
	list   []*Entry
	listed SeqSet
}

// MarkChanged lists e among the entries whose holders must be saved.
func (c *Catalog) MarkChanged(e *Entry) {
	if !c.changed.listed.Has(e.Seq) {
		c.changed.listed.Add(e.Seq)
		c.changed.list = append(c.changed.list, e)
	}
}

// AnyChanged reports whether TakeChanged would return anything.
func (c *Catalog) AnyChanged() bool { return len(c.changed.list) > 0 }

// TakeChanged returns the entries whose holders have changed since the last
// call. It builds the next list in the memory of spare.
func (c *Catalog) TakeChanged(spare []*Entry) []*Entry {
	taken := c.changed.list
	c.changed.list = spare[:0]
	for _, e := range taken {
		c.changed.listed.Remove(e.Seq)
	}
	return taken
}
