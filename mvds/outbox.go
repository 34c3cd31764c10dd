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

// note is a claim about one message.
type note struct {
	id    ID
	peers []transport.PeerID
	due   time.Duration
	parts partSet
	kind  claimKind
	far   bool
	own   bool // of an ack: our own is owed, and not only those passed on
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

// spread decides what each lane does about a newly stored message.
func (c *Core) spread(o origin, body []byte) {
	e, mine := o.entry, o.lane == nil
	for _, l := range c.lanes {
		if l == o.lane || !l.Shared && !mine && l.contacts[0].holds.has(e.seq) {
			l.ack(e.id, e, false)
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

// ack owes an ack for a message. e is nil if it was superseded.
func (l *lane) ack(id ID, e *entry, far bool) {
	priority, wait := transport.Normal, l.linger()
	if e != nil && e.class == Urgent {
		priority = transport.Urgent
	}
	if far || e != nil && (e.prompt || e.class == Urgent && l.volunteers(l.neighbours()/2)) {
		wait = l.spread()
	}
	l.note(priority, note{kind: ack, id: id, own: true, far: far, due: l.c.now + wait/3 + l.c.jitter(2*wait/3)})
}

// vouch owes the news that p holds e.
func (l *lane) vouch(e *entry, p *peer) {
	wait := l.linger()
	l.note(transport.Normal, note{kind: ack, id: e.id, peers: []transport.PeerID{p.name}, due: l.c.now + wait/2 + l.c.jitter(wait/2)})
}

// note queues a claim. On a radio, claims about one message are merged.
func (l *lane) note(priority transport.Priority, n note) {
	notes := &l.notes[priority]
	l.touch(n.due)
	for i := 0; l.Radio && i < len(*notes); i++ {
		old := &(*notes)[i]
		if old.id.short() != n.id.short() || old.kind != n.kind || old.far != n.far {
			continue
		}
		switch added := slices.DeleteFunc(slices.Clone(n.peers), func(p transport.PeerID) bool { return slices.Contains(old.peers, p) }); {
		case n.kind == request:
			*old = n
			return
		case len(old.peers)+len(added) <= maxNamed:
			old.peers, old.own, old.due = slices.Concat(old.peers, added), old.own || n.own, min(old.due, n.due)
			return
		}
	}
	if !l.full(len(*notes)) {
		*notes = append(*notes, n)
	}
}

// overheard drops what we were going to pass on about a message, now that
// another has said it.
func (l *lane) overheard(id ID, holders []transport.PeerID) {
	notes := &l.notes[transport.Normal]
	for i := range *notes {
		if n := &(*notes)[i]; n.kind == ack && n.id.short() == id.short() {
			n.peers = slices.DeleteFunc(n.peers, func(p transport.PeerID) bool { return slices.Contains(holders, p) })
		}
	}
	*notes = slices.DeleteFunc(*notes, func(n note) bool { return n.kind == ack && !n.own && len(n.peers) == 0 })
}
