package catalog

import (
	"cmp"
	"math"
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Caps on the peers that others can make us remember. They are our tuning.
const (
	MaxPeers   = 2048 // further senders are refused
	MaxHearsay = 1024 // with this many peers, names heard second hand are ignored
	MaxName    = 64   // bytes in a name; longer ones are refused
)

// Peer is what we know that another node holds, whichever link told us.
type Peer struct {
	Name transport.PeerID

	index     int // how many peers were added before it
	holds     SeqSet
	lost      SeqSet // what was once in holds, and wrongly
	requested SeqSet // what it has requested, and not acked since
}

func (p *Peer) forget(e *Entry) {
	p.holds.Remove(e.Seq)
	p.lost.Remove(e.Seq)
	p.requested.Remove(e.Seq)
}

// Holds reports whether p is known to hold e.
func (p *Peer) Holds(e *Entry) bool { return p.holds.Has(e.Seq) }

// Lacks reports whether p is in e's group, wants e, and is not known to hold it.
func (p *Peer) Lacks(e *Entry) bool { return !p.settled(e) && e.Set.Group.Allows(p.Name) }

func (p *Peer) settled(e *Entry) bool { return p.Holds(e) || !p.Wants(e) }

// Lost reports whether p has ever turned out to lack e after all. Others may not
// have heard that, and still take it for a holder.
func (p *Peer) Lost(e *Entry) bool { return p.lost.Has(e.Seq) }

// Requested reports whether p has requested e, and is not known to have got it.
func (p *Peer) Requested(e *Entry) bool { return p.requested.Has(e.Seq) }

// NoteRequest records that p has requested e.
func (p *Peer) NoteRequest(e *Entry) { p.requested.Add(e.Seq) }

// HeldIn returns how many of a set's messages within a span p is known to hold.
func (p *Peer) HeldIn(s *Set, within wire.Span) (held int) {
	if within == wire.AllTime && s.Group.HorizonOf(p) == NoHorizon {
		return s.of(p).settled
	}
	s.Each(within, func(e *Entry) {
		if p.Holds(e) {
			held++
		}
	})
	return held
}

// Lacking returns how many of a set's messages p lacks.
func (p *Peer) Lacking(s *Set) int {
	if !s.Group.Allows(p.Name) {
		return 0
	}
	return s.entries.Len() - s.of(p).settled
}

// LacksIn reports whether p lacks any of a set's messages within a span.
func (p *Peer) LacksIn(s *Set, within wire.Span) bool {
	if lacking := p.Lacking(s); lacking == 0 || within == wire.AllTime {
		return lacking > 0
	}
	for e := range s.Newest(within) {
		if !p.settled(e) {
			return true
		}
	}
	return false
}

// EachLacked visits what p lacks of a set, newest first, until visit returns false.
func (p *Peer) EachLacked(s *Set, visit func(*Entry) bool) {
	left, from := p.Lacking(s), cmp.Or(s.of(p).frontier, &Entry{Timestamp: math.MaxInt64, Seq: math.MaxUint64})
	var frontier *Entry
	s.entries.Descend(from, func(e *Entry) bool {
		if p.settled(e) {
			return true
		}
		frontier = cmp.Or(frontier, e)
		left--
		return visit(e) && left > 0
	})
	s.of(p).frontier = frontier
}

// ValidName reports whether a peer may have this name.
func ValidName(name transport.PeerID) bool { return name != "" && len(name) <= MaxName }

// Self returns the peer that stands for us.
func (c *Catalog) Self() *Peer { return c.self }

// Rename changes our own name.
func (c *Catalog) Rename(name transport.PeerID) { c.self = c.AddPeer(name, math.MaxInt) }

// OtherPeers returns how many peers are known, besides us.
func (c *Catalog) OtherPeers() int { return len(c.peers) - 1 }

// Peer returns the peer of that name, or nil.
func (c *Catalog) Peer(name transport.PeerID) *Peer { return c.byName[name] }

// AddPeer returns the peer of that name, and adds it if it is new. It returns
// nil if the name is not valid, or if it is new and limit peers are known.
func (c *Catalog) AddPeer(name transport.PeerID, limit int) *Peer {
	p := c.byName[name]
	if p == nil && ValidName(name) && len(c.peers) < limit {
		p = &Peer{Name: name, index: c.peersAdded}
		c.peersAdded++
		c.byName[name], c.peers = p, append(c.peers, p)
	}
	return p
}

// RemoveStranger forgets the peer of that name, and what it holds, if no group allows it.
func (c *Catalog) RemoveStranger(name transport.PeerID) {
	if p := c.byName[name]; p != nil && p != c.self && !c.AnyAllows(name) {
		delete(c.byName, name)
		c.peers = slices.DeleteFunc(c.peers, func(other *Peer) bool { return other == p })
		for _, g := range c.groups {
			delete(g.horizons, p)
		}
	}
}

// Admit is AddPeer for a name that came over a link. It also returns nil for
// our own name, and for one that no group allows.
func (c *Catalog) Admit(name transport.PeerID, limit int) *Peer {
	if name == c.self.Name || !c.AnyAllows(name) {
		return nil
	}
	return c.AddPeer(name, limit)
}
