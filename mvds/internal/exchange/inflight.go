package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/transport"
)

// inFlight holds the messages whose acks are on their way. A message is not
// offered while it is here. Pushes and offers each have a send window, so that a
// backlog cannot hold up a new message.
type inFlight struct {
	scope
	pushed  ackQueue
	offered ackQueue // also has pushed bulk messages
	watched ackQueue // outside any window: answers, and what others have sent
	all     catalog.SeqSet
}

// ackQueue lists awaited messages, oldest first.
type ackQueue struct {
	fifo[awaited]
	load int // the sum of their costs
}

type awaited struct {
	*catalog.Entry
	until time.Duration
	cost  int
}

func (f *inFlight) has(e *catalog.Entry) bool { return f.all.Has(e.Seq) }

// canPush reports whether the window has room for a push. An urgent one always
// goes, and where the gate applies it does the window's work.
func (f *inFlight) canPush(priority transport.Priority) bool {
	return priority == transport.Urgent || f.metered || f.pushQueue(priority).load < pacing.Window
}

// offerRoom returns how much of the window for offers is free.
func (f *inFlight) offerRoom() int { return pacing.Window - f.offered.load }

// canOfferBacklog reports whether over half of the window for offers is free.
func (f *inFlight) canOfferBacklog() bool { return f.offered.load < pacing.Window/2 }

func (f *inFlight) addPushed(e *catalog.Entry, priority transport.Priority) {
	f.add(f.pushQueue(priority), e, f.cost(e))
}

func (f *inFlight) addOffered(e *catalog.Entry) { f.add(&f.offered, e, f.cost(e)) }

// watch waits for the acks of e, without using a window.
func (f *inFlight) watch(e *catalog.Entry) {
	f.watched.sweep(func(m awaited) bool {
		if !m.Sendable() {
			f.all.Remove(m.Seq)
		}
		return !m.Sendable()
	})
	f.add(&f.watched, e, 0)
}

func (f *inFlight) pushQueue(priority transport.Priority) *ackQueue {
	if priority == transport.Bulk {
		return &f.offered
	}
	return &f.pushed
}

func (f *inFlight) add(q *ackQueue, e *catalog.Entry, cost int) {
	until := f.now + f.ackTimeout()
	f.all.Add(e.Seq)
	q.push(awaited{e, until, cost})
	q.load += cost
	f.wakeBy(until)
}

// expire removes the messages that are acked, and those that have timed out,
// which it passes to overdue. It reports whether acks have made room to offer
// more of a backlog.
func (f *inFlight) expire(overdue func(*catalog.Entry)) (reopened bool) {
	f.expireQueue(&f.pushed, overdue)
	acked := f.expireQueue(&f.offered, overdue)
	f.expireQueue(&f.watched, overdue)
	return acked && f.canOfferBacklog()
}

func (f *inFlight) expireQueue(q *ackQueue, overdue func(*catalog.Entry)) (anyAcked bool) {
	for m := q.first(); m != nil; m = q.first() {
		switch {
		case !m.Stored() || !f.neighbours.owesAny(m.Entry):
			anyAcked = true
		case f.reached(m.until):
			overdue(m.Entry)
		default:
			return anyAcked
		}
		f.all.Remove(m.Seq)
		q.load -= m.cost
		q.pop()
	}
	return anyAcked
}
