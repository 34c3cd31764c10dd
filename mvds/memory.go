package mvds

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"

	"github.com/posse-mesh/posse/transport"
)

// MemoryStore is a [Store] that lasts as long as the process. The zero value
// is empty and ready to use.
type MemoryStore struct {
	mu sync.RWMutex
	// pages holds each record at its Seq, so that growing copies none.
	pages []*page // in order
	state map[string][]byte
	last  *traits // the latest made
}

const pageLen = 64

// page has the places of some Seqs in a row. It goes when its last record does.
type page struct {
	number Seq
	used   int
	slots  [pageLen]slot
}

// slot is a record, or empty if it has no traits.
type slot struct {
	*traits
	body      []byte
	timestamp int64
	id        ID
}

// traits is what a run of records tends to have in common. It never changes.
type traits struct {
	group   GroupID
	verdict Verdict
	holders []transport.PeerID
}

func (s *MemoryStore) traitsOf(group *GroupID, verdict *Verdict, holders []transport.PeerID) *traits {
	if t := s.last; t == nil || t.group != *group || t.verdict != *verdict || !slices.Equal(t.holders, holders) {
		s.last = &traits{*group, *verdict, holders}
	}
	return s.last
}

func (s *slot) record(seq Seq) Record {
	return Record{seq, s.id, Message{s.group, s.timestamp, s.body}, s.verdict, s.holders}
}

// Commit implements [Store].
func (s *MemoryStore) Commit(b Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range b.Add {
		s.add(&b.Add[i])
	}
	for _, h := range b.Hold {
		if _, slot := s.find(h.Seq); slot != nil {
			slot.traits = s.traitsOf(&slot.group, &slot.verdict, h.Holders)
		}
	}
	for _, seq := range b.Drop {
		s.drop(seq)
	}
	if s.state == nil {
		s.state = map[string][]byte{}
	}
	for name, value := range b.State {
		if s.state[name] = value; value == nil {
			delete(s.state, name)
		}
	}
	return nil
}

func (s *MemoryStore) add(r *Record) {
	i, found := s.page(r.Seq)
	if !found {
		s.pages = slices.Insert(s.pages, i, &page{number: r.Seq / pageLen})
	}
	p := s.pages[i]
	p.slots[r.Seq%pageLen] = slot{s.traitsOf(&r.Group, &r.Verdict, r.Holders), r.Body, r.Timestamp, r.ID}
	p.used++
}

func (s *MemoryStore) drop(seq Seq) {
	i, old := s.find(seq)
	if old == nil {
		return
	}
	*old = slot{}
	if s.pages[i].used--; s.pages[i].used == 0 {
		s.pages = slices.Delete(s.pages, i, i+1)
	}
}

// page returns the place that the page of seq has, or would have.
func (s *MemoryStore) page(seq Seq) (i int, found bool) {
	number := seq / pageLen
	if len(s.pages) > 0 { // If there is no gap after it, counting back finds it.
		if back := s.pages[len(s.pages)-1].number - number; back < Seq(len(s.pages)) {
			if i = len(s.pages) - 1 - int(back); s.pages[i].number == number {
				return i, true
			}
		}
	}
	return slices.BinarySearchFunc(s.pages, number, func(p *page, number Seq) int { return cmp.Compare(p.number, number) })
}

// find returns a record's slot and the place of its page, or nil.
func (s *MemoryStore) find(seq Seq) (int, *slot) {
	if i, found := s.page(seq); found && s.pages[i].slots[seq%pageLen].traits != nil {
		return i, &s.pages[i].slots[seq%pageLen]
	}
	return 0, nil
}

// Get implements [Store].
func (s *MemoryStore) Get(seq Seq) (Record, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if _, slot := s.find(seq); slot != nil {
		return slot.record(seq), nil
	}
	return Record{}, ErrNotFound
}

// Scan implements [Store].
func (s *MemoryStore) Scan(after Seq) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for r, ok := s.next(after); ok && yield(r, nil); {
			r, ok = s.next(r.Seq)
		}
	}
}

func (s *MemoryStore) next(after Seq) (Record, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	first, _ := s.page(after)
	for _, p := range s.pages[first:] {
		for i := range p.slots {
			if seq := p.number*pageLen + Seq(i); seq > after && p.slots[i].traits != nil {
				return p.slots[i].record(seq), true
			}
		}
	}
	return Record{}, false
}

// State implements [Store].
func (s *MemoryStore) State() (map[string][]byte, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return maps.Clone(s.state), nil
}
