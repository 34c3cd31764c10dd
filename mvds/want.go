package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// wishes are the messages that a lane is asking for.
type wishes struct {
	wish       map[shortID]*wish
	wishList   []*wish // in the order heard of; may hold some already granted
	wishAt     time.Duration
	progressAt time.Duration // when a wish was last granted, even in part
}

type wish struct {
	id      ID
	holders []*peer       // neighbours to ask, in turn
	since   time.Duration // when we last asked, or else heard of it
	due     time.Duration
	tries   int
	limit   interest
	urgent  bool
}

// interest is how many times we ask for a message. Giving up loses nothing,
// since its holders go on offering it.
type interest int

const (
	rumoured interest = 3 // others spoke of it
	offered  interest = 7 // to us
)

const (
	maxHolders = 3
	namedTries = 3 // requests to one holder, before asking whoever hears
	nearTries  = 5 // requests to neighbours, before asking far
)

// want has a message requested. holder may be nil.
func (l *lane) want(id ID, holder *peer, limit interest, urgent bool) {
	name := id.short()
	if l.c.waiting.Contains(name) || l.c.refused.Contains(name) {
		return
	}
	w := l.wish[name]
	if w == nil {
		if l.full(len(l.wishList)) {
			return
		}
		if l.wish == nil {
			l.wish = map[shortID]*wish{}
		}
		w = &wish{id: id, since: l.c.now, due: l.firstAsk(id, limit, urgent)}
		l.wish[name], l.wishList = w, append(l.wishList, w)
	} else if limit == offered && w.limit == rumoured {
		w.due = min(w.due, l.firstAsk(id, limit, urgent))
	} else if limit == offered {
		// The holder has a backoff of its own, and ours need not add to it.
		w.tries, w.due = min(w.tries, int(offered)-1), min(w.due, l.c.now+l.patience())
	}
	if holder != nil && len(w.holders) < maxHolders && !slices.Contains(w.holders, holder) {
		w.holders = append(w.holders, holder)
	}
	w.limit, w.urgent, l.wishAt = max(w.limit, limit), w.urgent || urgent, min(l.wishAt, w.due)
}

// firstAsk leaves time for a message that may be on its way already.
func (l *lane) firstAsk(id ID, limit interest, urgent bool) time.Duration {
	switch {
	case urgent:
		return l.c.now + l.c.jitter(l.turn)
	case limit == rumoured || l.c.assemblies.Contains(id.short()):
		return l.c.now + l.patience() + l.c.jitter(l.spread())
	}
	return l.c.now + l.turn/4
}

func (l *lane) progress() { l.progressAt = l.c.now }

// satisfied ends the wish for a message that has arrived.
func (l *lane) satisfied(id ID) {
	if l.wish[id.short()] == nil {
		return
	}
	if len(l.wish) > fewMessages/2 {
		l.catchingUp()
	}
	delete(l.wish, id.short())
	if l.progress(); len(l.wish) == 0 {
		l.wishList = l.wishList[:0]
	}
	if acks := l.notes[transport.Normal]; l.Radio && len(acks) >= fewMessages/2 {
		// The holder of a backlog cannot hear our acks while it sends, and then
		// waits for them before it offers more.
		for i := range acks {
			if acks[i].due = l.c.now + l.turn/4; len(l.wish) > 0 {
				acks[i].due = l.c.now + l.patience()
			}
		}
	}
}

// postpone holds our request back, since another peer has just made it.
func (l *lane) postpone(id ID) {
	if w := l.wish[id.short()]; w != nil {
		w.due = max(w.due, l.c.now+l.patience())
	}
}

// ask queues the requests that are due.
func (l *lane) ask() {
	if !l.due(l.wishAt) {
		return
	}
	l.wishAt = Never
	patience := l.patience()
	l.wishList = slices.DeleteFunc(l.wishList, func(w *wish) bool {
		name := w.id.short()
		if l.wish[name] != w {
			return true
		}
		// While answers are coming, ours may be in the holder's queue.
		if !w.urgent && l.progressAt > 0 && (w.tries > 0 || l.c.assemblies.Contains(name)) {
			w.due = max(w.due, l.progressAt+patience)
		}
		if w.due <= l.c.now {
			if w.tries >= int(w.limit) {
				delete(l.wish, name)
				return true
			}
			l.request(w)
			w.tries, w.since = w.tries+1, l.c.now
			if w.due = l.c.now + backoff(patience, w.tries); w.urgent {
				w.due = l.c.now + backoff(patience-l.spread(), w.tries)
			}
		}
		l.wishAt = min(l.wishAt, w.due)
		return false
	})
	l.touch(l.wishAt)
}

func (l *lane) request(w *wish) {
	n := note{kind: request, id: w.id, due: l.c.now}
	// Naming a holder saves airtime, but it may be one that cannot hear us.
	tries := namedTries
	if l.Radio && len(l.wish) > fewMessages || slices.ContainsFunc(w.holders, l.deaf) {
		// Long enough to find it deaf, and to reach it by way of others. A backlog
		// costs too much if several holders send it.
		tries = deafRounds + 1
	}
	anyone := w.urgent && l.Radio || w.tries >= tries && l.progressAt <= w.since
	if l.Shared && len(w.holders) > 0 && !anyone {
		p := w.holders[w.tries%len(w.holders)]
		l.asking(l.contact(p))
		n.peers, n.far = []transport.PeerID{p.name}, l.deaf(p)
	} else {
		// The links between us and the holders may work in one direction only.
		n.far = l.Radio && w.tries >= nearTries && l.progressAt <= w.since
	}
	if a, ok := l.c.assemblies.Peek(w.id.short()); ok && l.Radio {
		n.parts = a.missing
	}
	if w.urgent {
		l.note(transport.Urgent, n)
	} else {
		l.note(transport.Normal, n)
	}
}
