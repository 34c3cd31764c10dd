package client

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

// index lists the member's messages, at about 130 bytes each. Their bodies stay in the store.
type index struct {
	entries []*entry // by seq
	byTag   map[tag]*entry
	byKey   map[string]*entry

	// These are the messages whose holders are shown to people.
	plain  []*entry
	sorted bool // plain is in order of date
	calls  []*entry
}

type entry struct {
	id   mvds.ID
	item wire.ID
	seq  mvds.Seq
	date int64
	size int32 // of its item
	lane wire.Lane
	ours bool
	// vital marks a profile, by which others are judged, or a raised call.
	vital bool
	// unreadable means that the store has failed to give it back.
	unreadable bool
}

// tag is the start of an item's ID. It is enough to name a message in a word.
type tag uint64

func tagOf(item wire.ID) tag { return tag(binary.BigEndian.Uint64(item[:])) }

func (e *entry) tag() tag { return tagOf(e.item) }

func newIndex() *index { return &index{byTag: map[tag]*entry{}, byKey: map[string]*entry{}} }

// add lists a message, in place of an earlier version or a damaged copy.
func (x *index) add(r mvds.Record, item wire.ID, ours bool) *entry {
	if e := x.find(item); e != nil && e.seq == r.Seq {
		return e
	}
	e := &entry{id: r.ID, item: item, seq: r.Seq, date: r.Timestamp, size: int32(messageSize(r.Message)), lane: laneOf(r.Verdict), ours: ours}
	e.vital = e.lane == wire.Keyed && (r.First || r.Author != "")
	if old := cmp.Or(x.byKey[r.Key], x.find(item)); old != nil {
		x.remove(old)
	}
	x.entries, x.byTag[e.tag()] = slices.Insert(x.entries, x.from(e.seq), e), e
	switch e.lane {
	case wire.Plain:
		x.plain, x.sorted = append(x.plain, e), false
	case wire.Keyed:
		if x.byKey[r.Key] = e; r.Author != "" {
			x.calls = append(x.calls, e)
		}
	}
	return e
}

func (x *index) remove(e *entry) {
	isIt := func(other *entry) bool { return other == e }
	x.entries, x.calls = slices.DeleteFunc(x.entries, isIt), slices.DeleteFunc(x.calls, isIt)
	if e.lane == wire.Plain {
		x.plain = slices.DeleteFunc(x.plain, isIt)
	}
	delete(x.byTag, e.tag())
}

// find returns the entry of an item, or nil.
func (x *index) find(item wire.ID) *entry {
	if e := x.byTag[tagOf(item)]; e != nil && e.item == item {
		return e
	}
	return nil
}

// from returns the place of the first entry that is not before a Seq.
func (x *index) from(seq mvds.Seq) int {
	i, _ := slices.BinarySearchFunc(x.entries, seq, func(e *entry, seq mvds.Seq) int { return cmp.Compare(e.seq, seq) })
	return i
}

// between returns the entries strictly between two Seqs.
func (x *index) between(after, before mvds.Seq) []*entry {
	first := x.from(after + 1)
	return x.entries[first:max(first, x.from(before))]
}

func (x *index) lastSeq() mvds.Seq {
	if len(x.entries) == 0 {
		return 0
	}
	return x.entries[len(x.entries)-1].seq
}

func bySeq(a, b *entry) int { return cmp.Compare(a.seq, b.seq) }

func byDate(a, b *entry) int { return cmp.Or(cmp.Compare(a.date, b.date), bySeq(a, b)) }

// plainByDate returns the entries of the plain lane, oldest first.
func (x *index) plainByDate() []*entry {
	if !x.sorted {
		slices.SortFunc(x.plain, byDate)
		x.sorted = true
	}
	return x.plain
}

// plainWithin returns those from one date to another, both included.
func (x *index) plainWithin(first, last int64) []*entry {
	all := x.plainByDate()
	start, _ := slices.BinarySearchFunc(all, &entry{date: first}, byDate)
	end, _ := slices.BinarySearchFunc(all, &entry{date: last, seq: lastSeq}, byDate)
	return all[start:max(start, end)]
}
