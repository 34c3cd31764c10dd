package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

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
