package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// MaxQueuedBytes caps the bodies that a session keeps in memory for its pushes.
// Further ones are read back from the store.
const MaxQueuedBytes = 4 << 20

// messages sends stored messages. A push is a new message, which waits for the
// send window. An answer is a repair, which does not.
type messages struct {
	scope
	inFlight *inFlight
	gate     *gate

	answers, pushes [priorities]fifo[queuedMessage]
	// queued has the messages that are to be sent for all to hear. Removing one cancels
	// it, wherever it is in the queues. Each addressed answer stands alone.
	queued    catalog.SeqSet
	keptBytes int
	partsLeft partsLeft
}

type queuedMessage struct {
	*catalog.Entry
	body      []byte        // nil if it must be read from the store
	cutting   *wire.Cutting // once its first fragment is due
	keptBytes int           // its share of messages.keptBytes
	requester *catalog.Peer // nil if nobody asked for it
	due       time.Duration
	route     wire.Route
	pulled    bool // a filter showed that its sender lacks it, whatever we believe
	offerOnly bool // send only its ID
}

// priorityOf returns the priority of a message that is not part of a backlog.
func priorityOf(e *catalog.Entry) transport.Priority {
	switch e.Class {
	case catalog.Urgent:
		return transport.Urgent
	case catalog.Bulk:
		return transport.Bulk
	}
	return transport.Normal
}

// push queues the first sending of a newly stored message. It is only offered in
// interactive mode, and when it is forwarded to a single peer, who may have it.
func (m *messages) push(e *catalog.Entry, body []byte, from Origin) {
	queue := &m.pushes[priorityOf(e)]
	queue.sweep(m.releaseIfGone)
	thrifty := m.rules.SavesAirtime() && e.Class != catalog.Urgent
	if thrifty && m.overflows(queue.len()) {
		m.inFlight.watch(e)
		return
	}
	q := queuedMessage{Entry: e, due: m.now, route: wire.Route{Far: m.shared && !from.repair}, offerOnly: m.interactive || !from.own() && !m.shared}
	if thrifty && !m.gate.floods() { // Pulls will take it further, at less cost.
		q.route.Far = false
	}
	if m.keptBytes+len(body) <= MaxQueuedBytes {
		q.body, q.keptBytes = body, len(body)
		m.keptBytes += len(body)
	}
	if thrifty && m.neighbours.anyWired() {
		q.due += m.frameAirtime // Acks may come by the faster link first.
	}
	if m.rules.SavesAirtime() && !from.own() {
		// Gateways get it at the same instant, and may not hear each other. So they
		// take turns, and a later one keeps quiet if it hears the message.
		q.due += time.Duration(2*m.neighbours.gatewaysBefore(e))*m.frameAirtime + m.jitter(m.frameAirtime/2)
	}
	m.enqueue(queue, q)
}

// pushUnheard pushes what we wrote while nobody was there. Each neighbour would otherwise
// pull a copy of its own.
func (m *messages) pushUnheard() {
	for _, set := range m.catalog.Sets() {
		set.Each(wire.AllTime, func(e *catalog.Entry) {
			if e.Author == m.catalog.Self() && !m.catalog.AnySettled(e) && !m.isQueued(e) && !m.inFlight.has(e) {
				m.push(e, nil, Origin{})
			}
		})
	}
}

// repeat sends an urgent message again, unasked.
func (m *messages) repeat(e *catalog.Entry, far bool) {
	if !m.isQueued(e) {
		m.enqueue(&m.pushes[transport.Urgent], queuedMessage{Entry: e, due: m.now, route: wire.Route{Far: far}})
	}
}

// hurry floods a message that has become urgent while it waited at the gate. No
// repeat of it would be queued until it had left.
func (m *messages) hurry(e *catalog.Entry) {
	if m.isQueued(e) {
		m.cancel(e)
		m.repeat(e, true)
	}
}

// resend sends a message that was not acked, as the RFC does.
func (m *messages) resend(e *catalog.Entry, priority transport.Priority) {
	m.enqueue(&m.answers[priority], queuedMessage{Entry: e, due: m.now})
}

// answer queues a requested message. A request that names us is answered at
// once and near, since the requester hears us. One that names nobody is for any
// holder: each waits a random time, and the first answer cancels the rest.
func (m *messages) answer(e *catalog.Entry, requester *catalog.Peer, request wire.Claim, reply wire.Route) {
	q := queuedMessage{Entry: e, requester: requester, due: m.now, route: m.answerRoute(e, reply)}
	if len(request.Peers) == 0 {
		wait := 2 * m.answerJitter()
		if e.Class == catalog.Urgent {
			wait = min(m.answerJitter(), 2*m.frameAirtime)
		}
		q.due, q.route.Far = m.now+m.jitter(wait), reply.Far
	}
	priority := priorityOf(e)
	waiting := m.answers[priority].len()
	if priority == transport.Normal && m.backlog(requester) > pacing.FewMessages {
		priority = transport.History
		waiting += m.answers[priority].len()
	}
	if m.overflows(waiting) {
		return
	}
	if request.Parts == 0 {
		m.enqueue(&m.answers[priority], q)
		return
	}
	if m.partsLeft.lists(e) || !m.isQueued(e) {
		m.partsLeft.add(e, m.fragments(e), request)
	}
	m.enqueueRest(&m.answers[priority], q)
}

// answerPull queues a message that a pull asks for.
func (m *messages) answerPull(e *catalog.Entry, priority transport.Priority, reply wire.Route) {
	if e.Class == catalog.Urgent && reply.To == "" { // An addressed answer is one frame.
		priority = transport.Urgent
	}
	m.enqueue(&m.answers[priority], queuedMessage{Entry: e, due: m.now, pulled: true, route: m.answerRoute(e, reply)})
}

// answerRoute addresses an answer as its question was, unless it goes in fragments:
// we keep count of those for one audience.
func (m *messages) answerRoute(e *catalog.Entry, reply wire.Route) wire.Route {
	if m.fragments(e) > 0 {
		return wire.Route{}
	}
	return wire.Route{To: reply.To}
}

// waiting returns at most how many answers of a priority are queued, and 0 only if none is.
func (m *messages) waiting(priority transport.Priority) int {
	m.next(&m.answers[priority])
	return m.answers[priority].len()
}

// answerRank returns the rank at the gate of an answer of a priority.
func answerRank(priority transport.Priority) pacing.Rank {
	if priority < transport.Normal {
		return pacing.AnswerBacklog
	}
	return pacing.AnswerNew
}

// enqueue queues all of a message.
func (m *messages) enqueue(queue *fifo[queuedMessage], q queuedMessage) {
	m.partsLeft.forget(q.Entry)
	m.enqueueRest(queue, q)
}

// enqueueRest queues what m.partsLeft has of a message.
func (m *messages) enqueueRest(queue *fifo[queuedMessage], q queuedMessage) {
	if q.route.To == "" {
		m.queued.Add(q.Seq)
	}
	queue.push(q)
	m.wakeBy(q.due)
}

func (m *messages) isQueued(e *catalog.Entry) bool { return m.queued.Has(e.Seq) }

// cancel stops e from being sent.
func (m *messages) cancel(e *catalog.Entry) {
	m.queued.Remove(e.Seq)
	m.partsLeft.forget(e)
}

// cancelFragment stops one fragment of e from being sent.
func (m *messages) cancelFragment(e *catalog.Entry, f wire.Fragment) {
	if count := m.fragments(e); m.isQueued(e) && count == int(f.Count) {
		m.partsLeft.remove(e, count, int(f.Index))
	}
}
