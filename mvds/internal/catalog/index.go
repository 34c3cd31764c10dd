package catalog

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// index finds entries by short ID. It is a table with linear probing. A map takes a
// sixth of a busy node's time, in cache misses and in garbage collection; this touches
// one small slot at random, and keeps its pointers in the order that they came.
type index struct {
	seed    maphash.Seed // so that no peer can choose IDs that pile up
	slots   []slot       // the length is a power of two
	entries []*Entry
	free    []uint32 // places in entries that are nil
	next    uint32   // the place after that of the entry last found
}

// slot is empty if its hash is 0.
type slot struct {
	hash  uint32
	entry uint32 // its place in index.entries
}

func newIndex() index { return index{seed: maphash.MakeSeed(), slots: make([]slot, 8)} }

func (x *index) hash(id wire.ShortID) uint32 { return uint32(maphash.Comparable(x.seed, id)) | 1<<31 }

// wrap returns where a number falls in the table.
func (x *index) wrap(n uint32) uint32 { return n & uint32(len(x.slots)-1) }

// all yields the entries with a short ID, and their slots.
func (x *index) all(id wire.ShortID) iter.Seq2[uint32, *Entry] {
	return func(yield func(uint32, *Entry) bool) {
		hash := x.hash(id)
		for i := x.wrap(hash); x.slots[i].hash != 0; i = x.wrap(i + 1) {
			if s := x.slots[i]; s.hash == hash && x.entries[s.entry].ID.Short() == id && !yield(i, x.entries[s.entry]) {
				return
			}
		}
	}
}

func (x *index) add(e *Entry) {
	s := slot{x.hash(e.ID.Short()), uint32(len(x.entries))}
	if last := len(x.free) - 1; last >= 0 {
		s.entry, x.free = x.free[last], x.free[:last]
		x.entries[s.entry] = e
	} else {
		x.entries = append(x.entries, e)
	}
	if old := x.slots; 5*len(x.entries) > 4*len(old) {
		x.slots = make([]slot, 2*len(old))
		x.entries = slices.Grow(x.entries, len(x.entries))
		for _, s := range old {
			if s.hash != 0 {
				x.put(s)
			}
		}
	}
	x.put(s)
}

func (x *index) put(s slot) {
	i := x.wrap(s.hash)
	for x.slots[i].hash != 0 {
		i = x.wrap(i + 1)
	}
	x.slots[i] = s
}

func (x *index) remove(e *Entry) {
	for i, found := range x.all(e.ID.Short()) {
		if found == e {
			x.entries[x.slots[i].entry], x.free = nil, append(x.free, x.slots[i].entry)
			x.vacate(i)
			return
		}
	}
}

// vacate empties a slot, and moves back those after it that a lookup would then miss.
func (x *index) vacate(hole uint32) {
	for i := x.wrap(hole + 1); x.slots[i].hash != 0; i = x.wrap(i + 1) {
		if x.wrap(i-x.slots[i].hash) >= x.wrap(i-hole) { // It belongs at the hole, or before.
			x.slots[hole], hole = x.slots[i], i
		}
	}
	x.slots[hole] = slot{}
}

// Find returns the entry with an ID, whether or not it is stored yet, or nil.
func (c *Catalog) Find(id wire.ID) *Entry {
	x := &c.index
	// Acks tend to come in the order of their messages, so this saves most visits to the table.
	if int(x.next) < len(x.entries) && x.entries[x.next] != nil && x.entries[x.next].ID == id {
		x.next++
		return x.entries[x.next-1]
	}
	for i, e := range x.all(id.Short()) {
		if e.ID == id {
			x.next = x.slots[i].entry + 1
			return e
		}
	}
	return nil
}

// FindShort is Find for a short ID. One that several entries share finds none.
func (c *Catalog) FindShort(id wire.ShortID) (found *Entry, ambiguous bool) {
	for _, e := range c.index.all(id) {
		if found != nil {
			return nil, true
		}
		found = e
	}
	return found, false
}

// NewCache returns a table for facts about messages that have no entry. When it
// is full, the least recently used one goes. size must be positive.
func NewCache[V any](size int) *simplelru.LRU[wire.ShortID, V] {
	cache, err := simplelru.NewLRU[wire.ShortID, V](size, nil)
	if err != nil {
		panic(err)
	}
	return cache
}
