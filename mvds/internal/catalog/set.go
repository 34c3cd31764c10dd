package catalog

import (
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/tidwall/btree"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// Set holds the light or the heavy stored entries of a group, in order of time.
// It is what a digest summarizes.
type Set struct {
	Group *Group

	entries    *btree.BTreeG[*Entry]
	sum        uint64
	offerFirst []*Entry
	peers      []peerState // by Peer.index
}

// peerState is how much of a set one peer has.
type peerState struct {
	settled int // entries that it holds, or that are beyond its horizon
	// frontier is nil, or an entry such that all later ones are settled. Without it,
	// each window of a backlog would scan all the earlier windows.
	frontier *Entry
}

// of returns p's state. The pointer holds until it is called for another peer.
func (s *Set) of(p *Peer) *peerState {
	for len(s.peers) <= p.index {
		s.peers = append(s.peers, peerState{})
	}
	return &s.peers[p.index]
}

func newSet(g *Group) *Set {
	earlier := func(a, b *Entry) bool {
		return a.Timestamp < b.Timestamp || a.Timestamp == b.Timestamp && a.Seq < b.Seq
	}
	return &Set{Group: g, entries: btree.NewBTreeGOptions(earlier, btree.Options{NoLocks: true})}
}

// Heavy reports whether this is the set that radios do not carry.
func (s *Set) Heavy() bool { return s == s.Group.Heavy }

// Each visits the entries within a span, oldest first.
func (s *Set) Each(within wire.Span, visit func(*Entry)) {
	s.entries.Ascend(&Entry{Timestamp: within.First}, func(e *Entry) bool {
		if e.Timestamp > within.Last {
			return false
		}
		visit(e)
		return true
	})
}

// Newest yields the entries within a span, newest first.
func (s *Set) Newest(within wire.Span) iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		s.entries.Descend(&Entry{Timestamp: within.Last, Seq: math.MaxUint64}, func(e *Entry) bool {
			return e.Timestamp >= within.First && yield(e)
		})
	}
}

// OfferFirst yields the entries that are offered first, the latest to become so first.
func (s *Set) OfferFirst() iter.Seq[*Entry] {
	return func(yield func(*Entry) bool) {
		for _, e := range slices.Backward(s.offerFirst) {
			if !yield(e) {
				return
			}
		}
	}
}

// Summarize counts and sums the entries within a span.
func (s *Set) Summarize(within wire.Span) wire.Summary {
	if within == wire.AllTime {
		return wire.Summary{Count: uint64(s.entries.Len()), Sum: s.sum}
	}
	var total wire.Summary
	s.Each(within, func(e *Entry) {
		total.Count++
		total.Sum += summand(e)
	})
	return total
}

// summand is what an entry adds to a summary's sum. The protocol fixes it.
func summand(e *Entry) uint64 { return binary.BigEndian.Uint64(e.ID[8:]) }

func (s *Set) add(e *Entry) {
	s.entries.Load(e)
	s.sum += summand(e)
}

func (s *Set) remove(e *Entry) {
	s.entries.Delete(e)
	s.sum -= summand(e)
}

// tidyOfferFirst drops the entries that have been removed.
func (s *Set) tidyOfferFirst() {
	s.offerFirst = slices.DeleteFunc(s.offerFirst, func(e *Entry) bool { return !e.stored })
}
