package exchange

// fifo is a queue that reuses its memory.
type fifo[T any] struct {
	items []T
	head  int
	swept int // its length after the last sweep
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

// sweep drops the items that are gone, if the queue has doubled since it last did. That
// bounds the queue of a link that is down, and so takes nothing from it.
func (q *fifo[T]) sweep(gone func(*T) bool) {
	const least = 1024
	if q.swept = min(q.swept, q.len()); q.len() < max(2*q.swept, least) {
		return
	}
	kept := q.items[:0]
	for i := q.head; i < len(q.items); i++ {
		if !gone(&q.items[i]) {
			kept = append(kept, q.items[i])
		}
	}
	clear(q.items[len(kept):])
	*q = fifo[T]{items: kept, swept: len(kept)}
}

// appendCapped appends v, and drops the oldest item if there are then more than limit.
func appendCapped[T any](items []T, v T, limit int) []T {
	return append(items[max(len(items)+1-limit, 0):], v)
}
