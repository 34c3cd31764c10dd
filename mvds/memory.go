package mvds

import (
	"iter"
	"maps"
	"sync"
)

// MemoryStore is a [Store] that lasts as long as the process. The zero value
// is empty and ready to use.
type MemoryStore struct {
	mu sync.RWMutex
	// pages holds each record at its Seq, so that growing copies none.
	pages map[Seq]*[pageLen]Record
	last  Seq
	state map[string][]byte
}

const pageLen = 64

// Commit implements [Store].
func (s *MemoryStore) Commit(b Batch) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.pages == nil {
		s.pages, s.state = map[Seq]*[pageLen]Record{}, map[string][]byte{}
	}
	for _, r := range b.Add {
		page := s.pages[r.Seq/pageLen]
		if page == nil {
			page = new([pageLen]Record)
			s.pages[r.Seq/pageLen] = page
		}
		page[r.Seq%pageLen], s.last = r, r.Seq
	}
	for _, h := range b.Hold {
		if r := s.find(h.Seq); r != nil {
			r.Holders = h.Holders
		}
	}
	for _, seq := range b.Drop {
		if r := s.find(seq); r != nil {
			*r = Record{}
		}
	}
	for name, value := range b.State {
		if s.state[name] = value; value == nil {
			delete(s.state, name)
		}
	}
	return nil
}

func (s *MemoryStore) find(seq Seq) *Record {
	if page := s.pages[seq/pageLen]; page != nil && page[seq%pageLen].Seq != 0 {
		return &page[seq%pageLen]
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
	for ; after < s.last; after++ {
		if r := s.find(after + 1); r != nil {
			return *r, true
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
