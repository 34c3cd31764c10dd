// Package catalog records which messages we hold, and which peers are known to
// hold each. It keeps no bodies, reads no clock and sends nothing.
//
// A message gets an [Entry] from [Catalog.Add] as soon as it is accepted, so
// that a second copy is recognized. Once it is on disk, [Catalog.Insert] puts it
// in a [Set] of its [Group], and only then may peers be told of it.
//
// Other packages read the exported fields, and change them only through methods.
package catalog

import (
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Catalog is the groups, messages and peers that one node knows.
type Catalog struct {
	groups []*Group
	sets   []*Set

	index      index
	kept       []*Entry
	superseded *simplelru.LRU[wire.ShortID, *Superseded]

	self       *Peer
	peers      []*Peer // self included
	peersAdded int
	byName     map[transport.PeerID]*Peer

	changed     changedEntries
	holderLists holderLists
}

// New returns a catalog that is in no group.
func New(self transport.PeerID) *Catalog {
	c := &Catalog{index: newIndex(), superseded: NewCache[*Superseded](MaxSuperseded), byName: map[transport.PeerID]*Peer{}}
	c.Rename(self)
	return c
}

// Sets returns the sets of all groups.
func (c *Catalog) Sets() []*Set { return c.sets }

// Len returns how many messages are stored.
func (c *Catalog) Len() (n int) {
	for _, s := range c.sets {
		n += s.entries.Len()
	}
	return n
}

// Item describes a message that is to get an entry.
type Item struct {
	wire.Message
	ID     wire.ID
	Seq    Seq
	Class  Class
	Prompt bool
	Author transport.PeerID // may be empty
}

// Add makes an entry for a message of g. The entry can be found at once, but is
// not stored until [Catalog.Insert].
func (c *Catalog) Add(g *Group, item Item) *Entry {
	e := &Entry{
		ID: item.ID, Seq: item.Seq, Timestamp: item.Timestamp, Size: int32(len(item.Body)),
		Set: g.setFor(item.Message, item.Class), Class: item.Class, Prompt: item.Prompt,
	}
	if item.Author != "" {
		e.Author = c.AddPeer(item.Author, MaxPeers)
	}
	c.index.add(e)
	return e
}

// Discard forgets an entry that is in no set, such as one that could not be committed.
func (c *Catalog) Discard(e *Entry) {
	c.index.remove(e)
	c.release(e)
	for _, p := range c.peers {
		p.forget(e)
	}
}

// Keep lets an entry be sent although its commit failed. It joins no set, so no
// digest counts it.
func (c *Catalog) Keep(e *Entry, first bool) {
	e.kept, e.first, c.kept = true, first, append(c.kept, e)
}

// Kept returns the entries given to Keep that are still neither stored nor forgotten.
func (c *Catalog) Kept() []*Entry { return c.kept }

func (c *Catalog) release(e *Entry) {
	if e.kept {
		e.kept, c.kept = false, slices.DeleteFunc(c.kept, func(other *Entry) bool { return other == e })
	}
}

// Remove forgets a stored entry, as if we had never had it.
func (c *Catalog) Remove(e *Entry) {
	c.takeOut(e)
	c.Discard(e)
	e.Set.Group.forgetRemovedVersions()
}

// removeWithin forgets a group's stored entries within a span, but not that they are
// the newest of their keys. It returns their Seqs.
func (c *Catalog) removeWithin(g *Group, span wire.Span) (removed []Seq) {
	for _, set := range g.Sets() {
		for _, e := range slices.Collect(set.Newest(span)) {
			c.unset(e)
			c.Discard(e)
			removed = append(removed, e.Seq)
		}
		if len(removed) > 0 {
			set.tidyOfferFirst()
		}
	}
	return removed
}

// takeOut takes a stored entry out of its set.
func (c *Catalog) takeOut(e *Entry) {
	c.unset(e)
	e.Set.tidyOfferFirst()
}

func (c *Catalog) unset(e *Entry) {
	e.Set.remove(e)
	c.adjustSettled(e, -1)
	e.stored = false
}

// Placement says where a committed entry stands among the others.
type Placement struct {
	Key     string // if not empty, the entry replaces the stored version of this key
	Version uint64
	First   bool // offer it ahead of any backlog
}

// Insert marks a committed entry as stored, which makes it available to peers. It
// discards one of a group that we have left.
func (c *Catalog) Insert(e *Entry, at Placement) {
	g := e.Set.Group
	if at.Key != "" {
		if old, ok := g.newest[at.Key]; ok && !g.Left {
			c.takeOut(old.Entry)
			c.Supersede(old, at.Key)
		}
		g.newest[at.Key] = Version{e, at.Version}
	}
	if g.Left {
		c.Discard(e)
		return
	}
	c.release(e)
	e.stored, e.first = true, at.First
	e.Set.add(e)
	c.adjustSettled(e, 1)
	if at.First || e.Class == Urgent {
		e.Set.offerFirst = append(e.Set.offerFirst, e)
	}
}

// MakeUrgent raises a sendable normal entry to urgent. It reports whether e was one.
func (c *Catalog) MakeUrgent(e *Entry) bool {
	if !e.Sendable() || e.Class != Normal {
		return false
	}
	e.Class = Urgent
	if e.stored && !slices.Contains(e.Set.offerFirst, e) {
		e.Set.offerFirst = append(e.Set.offerFirst, e)
	}
	return true
}

// MakeNormal lowers an urgent entry to normal.
func (c *Catalog) MakeNormal(e *Entry) {
	if e.Class != Urgent {
		return
	}
	if e.Class = Normal; !e.first {
		e.Set.offerFirst = slices.DeleteFunc(e.Set.offerFirst, func(other *Entry) bool { return other == e })
	}
}
