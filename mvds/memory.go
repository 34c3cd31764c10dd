package mvds

import (
	"cmp"
	"iter"
	"maps"
	"slices"
	"sync"
)

// MemoryStore is a [Store] that lasts as long as the process. The zero value
// is empty and ready to use.
type MemoryStore struct {
	mu sync.RWMutex
	// pages holds each record at its Seq, so that growing copies none.
	pages []*page // in order
	state map[string][]byte
}

const pageLen = 64

// page has the places of some Seqs in a row. It goes when its last record does.
type page struct {
	number  Seq
	used    int
	records [pageLen]Record
}

// Commit implements [Store].
func (s *MemoryStore) Commit(b Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.state == nil {
		s.state = map[string][]byte{}
	}
	for _, r := range b.Add {
		i, found := s.page(r.Seq)
		if !found {
			s.pages = slices.Insert(s.pages, i, &page{number: r.Seq / pageLen})
		}
		s.pages[i].records[r.Seq%pageLen] = r
		s.pages[i].used++
	}
	for _, h := range b.Hold {
		if r := s.find(h.Seq); r != nil {
			r.Holders = h.Holders
		}
	}
	for _, seq := range b.Drop {
		if r := s.find(seq); r != nil {
			i, _ := s.page(seq)
			*r = Record{}
			s.pages[i].used--
		}
	}
	if len(b.Drop) > 0 {
		s.pages = slices.DeleteFunc(s.pages, func(p *page) bool { return p.used == 0 })
	}
	for name, value := range b.State {
		if s.state[name] = value; value == nil {
			delete(s.state, name)
		}
	}
	return nil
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

func (s *MemoryStore) find(seq Seq) *Record {
	if i, found := s.page(seq); found && s.pages[i].records[seq%pageLen].Seq != 0 {
		return &s.pages[i].records[seq%pageLen]
	}
	return nil
}

// Get implements [Store].
func (s *MemoryStore) Get(seq Seq) (Record, error) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if r := s.find(seq); r != nil {
		return *r, nil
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
		for i := range p.records {
			if p.records[i].Seq > after {
				return p.records[i], true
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
