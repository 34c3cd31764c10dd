package exchange

import (
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// packAnswers adds the answers of the packer's level, in order, until one must wait.
func (m *messages) packAnswers(p *wire.Packer) {
	queue := &m.answers[p.Level]
	for q := m.next(queue); q != nil && m.reached(q.due) && m.gate.admits(p.Level, answerRank(p.Level)) && m.pack(p, q); q = m.next(queue) {
		if q.route.To == "" || !q.pulled {
			m.inFlight.watch(q.Entry)
		}
		m.pop(queue)
	}
}

// packPushes adds the pushes of the packer's level, in order, until one must wait.
func (m *messages) packPushes(p *wire.Packer) {
	queue := &m.pushes[p.Level]
	for q := m.next(queue); q != nil && m.inFlight.canPush(p.Level) && m.reached(q.due) && m.gate.admits(p.Level, pacing.Push); q = m.next(queue) {
		if !m.partsLeft.lists(q.Entry) && p.Level != transport.Urgent && !m.gate.floods() {
			q.route.Far = false // The channel has filled since it was queued.
		}
		if !m.pack(p, q) {
			return
		}
		m.inFlight.addPushed(q.Entry, p.Level)
		m.pop(queue)
	}
}

// next returns the first message of a queue that is still worth sending, or nil.
// It drops those before it.
func (m *messages) next(queue *fifo[queuedMessage]) *queuedMessage {
	for queue.len() > 0 && !m.needed(queue.first()) {
		m.pop(queue)
	}
	return queue.first()
}

func (m *messages) pop(queue *fifo[queuedMessage]) {
	m.release(queue.first())
	queue.pop()
}

// release is called for a message that leaves its queue.
func (m *messages) release(q *queuedMessage) {
	if q.route.To == "" {
		m.cancel(q.Entry)
	}
	m.keptBytes -= q.keptBytes
}

// releaseIfGone releases a message that has been pruned or replaced, and reports whether it has.
func (m *messages) releaseIfGone(q queuedMessage) bool {
	if !q.Sendable() {
		m.release(&q)
	}
	return !q.Sendable()
}

func (m *messages) needed(q *queuedMessage) bool {
	switch {
	case q.route.To == "" && !m.isQueued(q.Entry) || !q.Sendable():
		return false
	case !m.shared && !m.neighbours.only().Lacks(q.Entry):
		return false
	case q.pulled:
		return true
	case q.requester != nil:
		return q.requester.Lacks(q.Entry) || m.neighbours.anyLacks(q.Entry)
	}
	return m.neighbours.anyLacks(q.Entry) || !m.catalog.AnySettled(q.Entry)
}

// pack adds as much of a message as fits, and reports whether it can leave the
// queue. One that cannot be read is counted, and tried again when its ack does not come.
func (m *messages) pack(p *wire.Packer, q *queuedMessage) (done bool) {
	if !p.Takes(q.route) {
		return false
	}
	if q.offerOnly {
		return p.AddClaim(wire.Claim{Kind: wire.Offer}, q.ID, q.route)
	}
	if q.body == nil {
		body, err := m.owner.Body(q.Entry)
		if err != nil {
			return true
		}
		q.body = body
	}
	msg := wire.Message{Group: q.Set.Group.ID, Timestamp: q.Timestamp, Body: q.body}
	if m.fragments(q.Entry) == 0 {
		return p.AddMessage(msg, q.route)
	}
	if q.cutting == nil {
		q.cutting = m.codec.Cut(msg, q.ID)
	}
	for {
		index, ok := m.partsLeft.first(q.Entry)
		if !ok || !p.AddFragment(q.cutting.Fragment(index), q.route) {
			return !ok
		}
		m.partsLeft.remove(q.Entry, q.cutting.Count(), index)
	}
}
