package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// outbox holds what a lane has yet to say, by priority.
type outbox struct {
	notes   [priorities][]note
	queries []query
	live    []liveMessage
	spare   []Message // memory for the next frame's list
	// Answers to requests go before first pushes, which wait for the window.
	answers, pushes [priorities]fifo[send]
	// queued has the messages that are to be sent. A send whose message has
	// left this set is cancelled.
	queued      seqSet
	queuedBytes int // of the bodies that pushes have kept
	// parts has, for each queued message that goes in fragments, those left.
	parts map[Seq]partSet
}

// send is a queued message.
type send struct {
	*entry
	body  []byte // nil if it must be read from the store
	kept  int    // its share of queuedBytes
	to    *peer  // who asked for it, if anyone
	due   time.Duration
	far   bool
	offer bool // send only its ID
}

func (e *entry) priority() transport.Priority {
	switch e.class {
	case Urgent:
		return transport.Urgent
	case Bulk:
		return transport.Bulk
	}
	return transport.Normal
}

// distribute decides what each lane does about a newly stored message.
func (c *Core) distribute(o origin, body []byte) {
	e, mine := o.entry, o.lane == nil
	for _, l := range c.lanes {
		if l == o.lane || !l.Shared && !mine && l.contacts[0].holds.has(e.seq) {
			l.ack(e.id, e, !o.fresh && l.deaf(o.sender))
		}
		if !l.carries(e.shelf) {
			continue
		}
		if o.fresh && e.author != nil {
			l.heat(e)
		}
		switch wanted := l.wanted(e); {
		case l == o.lane || l.Radio && !o.fresh:
			// Others are sending it, or it is history: see who has it in a while.
			if wanted {
				l.launch(&l.watched, e, 0)
			}
		case wanted || mine && l.Radio:
			l.push(send{entry: e, body: body, far: l.Shared && o.fresh, offer: c.cfg.Mode == InteractiveMode || !mine && !l.Shared}, mine)
		}
		if e.class == Urgent {
			l.alarm(e, l.firstAlarm(mine))
		}
	}
}

func (l *lane) push(s send, mine bool) {
	q := &l.pushes[s.priority()]
	if l.Radio && s.class != Urgent && l.full(q.len()) {
		l.launch(&l.watched, s.entry, 0)
		return
	}
	if s.due = l.c.now; l.queuedBytes+len(s.body) > maxQueuedBytes {
		s.body = nil
	}
	s.kept = len(s.body)
	l.queuedBytes += s.kept
	if l.Radio && s.class != Urgent {
		// Let acks come by a faster link, and another gateway go first.
		if slices.ContainsFunc(l.contacts, func(k *contact) bool { return l.c.wired(k.peer) }) {
			s.due += l.turn
		}
		if !mine {
			s.due += l.c.jitter(l.turn)
		}
	}
	l.enqueue(q, s, 0)
}

// enqueue adds a send of the given fragments, or of all if none is given.
func (l *lane) enqueue(q *fifo[send], s send, parts partSet) {
	if left, some := l.parts[s.seq]; parts != 0 && (some || !l.queued.has(s.seq)) {
		l.setParts(s.seq, left|parts)
	} else if some {
		delete(l.parts, s.seq)
	}
	l.queued.add(s.seq)
	q.push(s)
	l.touch(s.due)
}

func (l *lane) setParts(seq Seq, parts partSet) {
	if l.parts == nil {
		l.parts = map[Seq]partSet{}
	}
	l.parts[seq] = parts
}

func (l *lane) dequeue(e *entry) {
	l.queued.remove(e.seq)
	if len(l.parts) > 0 {
		delete(l.parts, e.seq)
	}
}
