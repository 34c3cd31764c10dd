package mvds

import "github.com/hashicorp/golang-lru/v2/simplelru"

// seqSet is a set of messages, at one bit each.
type seqSet []uint64

func (s seqSet) has(seq Seq) bool {
	return seq/64 < Seq(len(s)) && s[seq/64]&(1<<(seq%64)) != 0
}

func (s *seqSet) add(seq Seq) {
	for Seq(len(*s)) <= seq/64 {
		*s = append(*s, 0)
	}
	(*s)[seq/64] |= 1 << (seq % 64)
}

func (s seqSet) remove(seq Seq) {
	if s.has(seq) {
		s[seq/64] &^= 1 << (seq % 64)
	}
}

// fifo is a queue that reuses its memory.
type fifo[T any] struct {
	items []T
	head  int
}

func (q *fifo[T]) len() int { return len(q.items) - q.head }

// first returns the oldest item, or nil.
func (q *fifo[T]) first() *T {
	if q.len() == 0 {
		return nil
	}
	return &q.items[q.head]
}

func (q *fifo[T]) push(item T) { q.items = append(q.items, item) }

func (q *fifo[T]) pop() {
	var zero T
	q.items[q.head] = zero
	if q.head++; q.head >= q.len() {
		n := copy(q.items, q.items[q.head:])
		clear(q.items[n:])
		q.items, q.head = q.items[:n], 0
	}
}

func newCache[V any](size int) *simplelru.LRU[shortID, V] {
	cache, err := simplelru.NewLRU[shortID, V](size, nil)
	if err != nil {
		panic(err) // The sizes are positive constants.
	}
	return cache
}
