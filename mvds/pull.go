package mvds

import (
	"slices"

	"github.com/posse-mesh/posse/transport"
)

// sendOrder differs from the order of giving up in one place: a live message
// is small and soon stale, so it goes before normal ones while there is room.
var sendOrder = [...]transport.Priority{transport.Urgent, transport.Live, transport.Normal, transport.History, transport.Bulk}

// Pull implements [Machine]. A lane's timers run only here, so a link that is
// down costs nothing.
func (c *Core) Pull(id LinkID, room transport.Room) (transport.Frame, bool) {
	k := c.links[id]
	k.turn, k.wakeAt = room.Turn, Never
	room.Max = min(room.Max, k.MaxFrame)
	for range k.lanes {
		k.rota = (k.rota + 1) % len(k.lanes)
		l := k.lanes[k.rota]
		if f, ok := l.pull(room); ok {
			f.From, f.To, f.Every, l.spokeAt = c.self.name, l.to, k.beat, c.now
			return f, true
		}
	}
	return transport.Frame{}, false
}

func (l *lane) pull(room transport.Room) (transport.Frame, bool) {
	l.land()
	l.ring()
	l.sweep(room.Floor)
	l.ask()

	if l.hello == asking {
		return l.greeting()
	}
	p := packer{codec: l.codec, room: room.Max, riding: room.Riding, payload: payload{messages: l.spare[:0]}}
	for _, p.level = range sendOrder {
		switch {
		case p.level == transport.History && p.level < room.Floor && room.Floor <= transport.Normal:
			// We offered these while there was room, and the peer is waiting.
			l.packSends(&p, &l.answers[p.level], false)
		case p.level < room.Floor:
		case p.level == transport.Live:
			if !p.used {
				if f, ok := l.brief(); ok {
					return f, true
				}
			}
			l.packLive(&p, false)
		default:
			l.packNotes(&p, false)
			l.packQueries(&p)
			l.packSends(&p, &l.answers[p.level], false)
			l.packSends(&p, &l.pushes[p.level], true)
		}
	}
	if l.Shared && (p.used || room.Riding) {
		for p.level = transport.Urgent; p.level >= max(room.Floor, transport.Normal); p.level-- {
			l.packNotes(&p, true)
		}
		if p.level = transport.Live; l.Radio && p.level >= room.Floor {
			l.packLive(&p, true)
		}
	}
	switch {
	case p.used:
		data := l.codec.encode(&p.payload)
		l.hello, l.spare = silent, p.messages
		clear(l.spare)
		return transport.Frame{Data: data, Priority: max(p.priority, room.Floor), Far: p.far}, true
	case room.Floor <= transport.Live && !room.Riding:
		return l.greeting()
	}
	return transport.Frame{}, false
}

// packNotes adds the claims that are due or, if early, the acks that are
// waiting for a ride.
func (l *lane) packNotes(p *packer, early bool) {
	l.notes[p.level] = slices.DeleteFunc(l.notes[p.level], func(n note) bool {
		if n.kind == request && l.wish[n.id.short()] == nil {
			return true
		}
		return (early && n.kind == ack || l.due(n.due)) && (p.note(n) || !l.fits(n))
	})
}

// fits reports whether a frame could ever hold a note.
func (l *lane) fits(n note) bool {
	head, each := l.codec.claimSize(claim{peers: n.peers})
	return head+each <= l.MaxFrame
}

func (l *lane) packSends(p *packer, q *fifo[send], push bool) {
	flight := &l.pushed
	if p.level == transport.Bulk {
		flight = &l.offered
	}
	for s := q.first(); s != nil; s = q.first() {
		if l.queued.has(s.seq) && l.needed(s) {
			blocked := push && p.level != transport.Urgent && flight.load >= window
			if blocked || !l.due(s.due) || !l.packSend(p, s) {
				return
			}
			if push {
				l.launch(flight, s.entry, l.cost(s.entry))
			} else {
				l.launch(&l.watched, s.entry, 0)
				l.repaired()
			}
		}
		l.dequeue(s.entry)
		l.queuedBytes -= s.kept
		q.pop()
	}
}

// needed reports whether a queued message is still worth sending.
func (l *lane) needed(s *send) bool {
	switch {
	case !s.stored:
		return false
	case s.to != nil:
		return !s.to.holds.has(s.seq) || l.wanted(s.entry)
	}
	return l.wanted(s.entry) || !l.c.anyHolder(s.entry)
}

// packSend adds as much of a message as fits, and reports whether it is done
// with. One that cannot be sent now is left to a later repair.
func (l *lane) packSend(p *packer, s *send) bool {
	if s.offer {
		return p.note(note{kind: offer, id: s.id, far: s.far})
	}
	if s.body == nil {
		r, err := l.c.env.Get(s.seq)
		if err != nil {
			return true
		}
		s.body = r.Body
	}
	m := Message{s.shelf.group.ID, s.timestamp, s.body}
	if !l.Radio || fragmentCount(m) == 0 {
		if p.message(m, s.far) {
			return true
		}
		tooLarge := l.codec.messageSize(m) > l.MaxFrame
		if tooLarge {
			l.c.stats.Overflow++
		}
		return tooLarge
	}
	left := allParts(fragmentCount(m))
	if some, ok := l.parts[s.seq]; ok {
		left &= some
	}
	for left != 0 && p.fragment(cut(m, s.id, left.first()), s.far) {
		left &= left - 1
	}
	l.setParts(s.seq, left)
	return left == 0
}
