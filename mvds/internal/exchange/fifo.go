package exchange

// fifo is a queue that reuses its memory.
type fifo[T any] struct {
	ring         []T // its length is 0 or a power of two
	head, length int
	swept        int // its length after the last sweep
}

func (q *fifo[T]) len() int { return q.length }

func (q *fifo[T]) at(i int) *T { return &q.ring[(q.head+i)&(len(q.ring)-1)] }

// first returns the oldest item, or nil.
func (q *fifo[T]) first() *T {
	if q.length == 0 {
		return nil
	}
	return q.at(0)
}

func (q *fifo[T]) push(item T) {
	if q.length == len(q.ring) {
		ring := make([]T, max(2*q.length, 4))
		copy(ring[copy(ring, q.ring[q.head:]):], q.ring[:q.head])
		q.ring, q.head = ring, 0
	}
	*q.at(q.length) = item
	q.length++
}

func (q *fifo[T]) pop() {
	var zero T
	*q.at(0) = zero
	q.head, q.length = (q.head+1)&(len(q.ring)-1), q.length-1
}

// sweep drops the items that are gone, if the queue has doubled since it last did. That
// bounds the queue of a link that is down, and so takes nothing from it.
func (q *fifo[T]) sweep(gone func(T) bool) {
	const least = 1024
	if q.swept = min(q.swept, q.length); q.length < max(2*q.swept, least) {
		return
	}
	for range q.length {
		item := *q.first()
		if q.pop(); !gone(item) {
			q.push(item)
		}
	}
	q.swept = q.length
}

// appendCapped appends v, and drops the oldest item if there are then more than limit.
func appendCapped[T any](items []T, v T, limit int) []T {
	return append(items[max(len(items)+1-limit, 0):], v)
}
