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
