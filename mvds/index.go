package mvds

import (
	"encoding/binary"
	"slices"
	"time"

	"github.com/tidwall/btree"

	"github.com/posse-mesh/posse/transport"
)

// entry is what the core remembers of a message. The body stays in the store.
type entry struct {
	id        ID
	seq       Seq
	timestamp int64
	shelf     *shelf
	author    *peer         // who wants to learn its holders, if anyone
	hotUntil  time.Duration // until when its acks are passed on unasked
	twin      *entry        // the next entry with the same short ID
	size      int32
	class     Class
	prompt    bool
	calls     uint8 // how many far offers of it we have heard
	chased    bool  // we have been asked about peers that the asker cannot reach
	stored    bool  // committed, and not superseded since
}

// shortID is the first shortLen bytes of an ID.
type shortID uint64

func (id ID) short() shortID { return shortID(binary.BigEndian.Uint64(id[:]) >> (64 - 8*shortLen)) }

// index finds entries by ID.
type index map[shortID]*entry

func (x index) add(e *entry) { e.twin, x[e.id.short()] = x[e.id.short()], e }

func (x index) remove(e *entry) {
	name := e.id.short()
	head := x[name]
	for link := &head; *link != nil; link = &(*link).twin {
		if *link == e {
			*link = e.twin
			break
		}
	}
	if x[name] = head; head == nil {
		delete(x, name)
	}
}

func (x index) find(id ID) *entry {
	e := x[id.short()]
	for e != nil && e.id != id {
		e = e.twin
	}
	return e
}

// findShort finds an entry by its short ID. An ambiguous one names nothing.
func (x index) findShort(id ID) (e *entry, ambiguous bool) {
	if e = x[id.short()]; e != nil && e.twin != nil {
		return nil, true
	}
	return e, false
}

// group is a [Group] with its messages.
type group struct {
	Group
	// A radio carries only the light shelf, so the two are compared apart.
	light, heavy *shelf
	heads        map[string]head // the stored version of each key
}

func (g *group) allows(name transport.PeerID) bool {
	return g.Open || slices.Contains(g.Peers, name)
}

func (g *group) shelfFor(m Message, class Class) *shelf {
	if class == Bulk || fragmentCount(m) > maxFragments {
		return g.heavy
	}
	return g.light
}

// head is one version of a key.
type head struct {
	*entry
	version uint64
}

func (h head) beats(other head) bool {
	if h.version != other.version {
		return h.version > other.version
	}
	return slices.Compare(h.id[:], other.id[:]) > 0
}

// shelf holds stored entries in order of time.
type shelf struct {
	group   *group
	number  int // among all shelves
	entries *btree.BTreeG[*entry]
	sum     uint64
	// leads are the entries that are offered ahead of the rest.
	leads []*entry
}

func newShelf(g *group, number int) *shelf {
	earlier := func(a, b *entry) bool {
		return a.timestamp < b.timestamp || a.timestamp == b.timestamp && a.seq < b.seq
	}
	return &shelf{group: g, number: number, entries: btree.NewBTreeGOptions(earlier, btree.Options{NoLocks: true})}
}

func (s *shelf) heavy() bool { return s == s.group.heavy }

// weight is what an entry adds to a summary's sum.
func (e *entry) weight() uint64 { return binary.BigEndian.Uint64(e.id[8:]) }

func (s *shelf) add(e *entry) {
	s.entries.Load(e)
	s.sum += e.weight()
}

func (s *shelf) remove(e *entry) {
	s.entries.Delete(e)
	s.sum -= e.weight()
	s.leads = slices.DeleteFunc(s.leads, func(lead *entry) bool { return lead == e })
}

// each visits the entries within a span, oldest first.
func (s *shelf) each(within span, visit func(*entry)) {
	s.entries.Ascend(&entry{timestamp: within.first}, func(e *entry) bool {
		if e.timestamp > within.last {
			return false
		}
		visit(e)
		return true
	})
}

func (s *shelf) summarize(within span) summary {
	if within == always {
		return summary{uint64(s.entries.Len()), s.sum}
	}
	var total summary
	s.each(within, func(e *entry) { total.count, total.sum = total.count+1, total.sum+e.weight() })
	return total
}
