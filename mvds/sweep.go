package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// repairs is how a lane gets messages to peers that are not known to hold them.
// Retries are timed by peer, not by message: a sweep offers a peer the newest
// of what it lacks, so the cost does not grow with the backlog.
type repairs struct {
	pushed, offered, watched flight
	flying                   seqSet
	alarms                   []*alarm
	sweepAt                  time.Duration
	declared                 bool // we have told the lane how much we hold
	// quietAt is when the backlog now moving on the lane will have paused.
	quietAt time.Duration
}

// backlog returns how many messages p is not known to hold.
func (l *lane) backlog(p *peer) (n int) {
	for _, s := range l.c.shelves {
		if l.carries(s) {
			n += p.lacking(s)
		}
	}
	return n
}

// sweep makes an offer to, or compares with, each peer that is due.
func (l *lane) sweep(floor transport.Priority) {
	if !l.due(l.sweepAt) || floor > transport.Normal {
		return
	}
	var plan offers
	l.sweepAt = Never
	anyDue := slices.ContainsFunc(l.contacts, func(k *contact) bool { return k.armed && k.due <= l.c.now })
	for _, k := range l.contacts {
		// Those who are nearly due come along, to share the frame.
		if k.armed && anyDue && k.due <= l.c.now+2*l.spread() {
			l.sweepPeer(k, floor, &plan)
		}
		if k.armed {
			l.sweepAt = min(l.sweepAt, k.due)
		}
	}
	l.touch(l.sweepAt)
	for _, o := range plan.list {
		l.launch(&l.offered, o.entry, l.cost(o.entry))
		l.repair(o)
	}
}

func (l *lane) sweepPeer(k *contact, floor transport.Priority, plan *offers) {
	now, near, resumed := l.c.now, k.near(l.c.now), k.resumed
	k.resumed = false
	budget := max(window-l.offered.load, window/radioWindow)
	missing, more := l.missing(k, budget)
	if len(missing) == 0 && k.passed > 0 {
		k.passed = 0
		missing, more = l.missing(k, budget)
	}
	if len(missing) == 0 {
		// Whatever is still in flight arms the peer again if it must.
		k.armed, k.more, k.settled = false, false, min(k.settled, l.backlog(k.peer))
		return
	}
	priority := transport.Normal
	if more || len(missing) > fewMessages {
		priority = transport.History
	}
	full := priority == transport.History && l.offered.load >= window/2
	if full || floor > priority || !resumed && now < l.quietAt && l.backlog(k.peer) > fewMessages {
		k.due = max(l.quietAt, now+l.patience()) + l.c.jitter(l.spread())
		k.more = k.more || full && resumed
		return
	}
	if !resumed && !plan.admits(l, missing[0]) {
		k.due = plan.nextRound
		return
	}
	k.tries++
	k.due = now + backoff(l.interval(k), k.tries) + l.c.jitter(l.spread())
	if priority == transport.History && l.compare(k) {
		return
	}
	if k.more = more; more && k.tries > 1 {
		k.passed += len(missing)
	} else {
		k.passed = 0
	}
	far := l.Radio && (k.tries >= farTry || !near && k.tries >= distantFarTry)
	for _, e := range missing {
		plan.add(e, k.name, min(priority, e.priority()), far)
	}
}

// missing returns what we owe a peer and have not in hand already: leads first,
// then the newest, up to a cost. more reports that the cost cut it short.
func (l *lane) missing(k *contact, budget int) (found []*entry, more bool) {
	if !k.present(l.c.now) {
		return nil, false
	}
	var taken seqSet
	skip := k.passed
	take := func(e *entry) bool {
		if !l.flying.has(e.seq) && !l.queued.has(e.seq) && !taken.has(e.seq) && l.owes(k, e) {
			if skip--; skip >= 0 {
				return true
			}
			if more = budget <= 0; more {
				return false
			}
			found, budget = append(found, e), budget-l.cost(e)
		}
		return true
	}
	shelves := slices.DeleteFunc(slices.Clone(l.c.shelves), func(s *shelf) bool { return !l.carries(s) || k.lacking(s) == 0 })
	for _, s := range shelves {
		for _, e := range slices.Backward(s.leads) {
			if !take(e) {
				return found, true
			}
			taken.add(e.seq)
		}
	}
	for _, s := range shelves {
		k.eachLacked(s, take)
	}
	return found, more
}

// offering is one message, and whom to ask about it.
type offering struct {
	*entry
	peers []transport.PeerID
	level transport.Priority
	far   bool
}

// offers gathers one sweep's offerings, so that a message is named once.
type offers struct {
	list  []offering
	place map[*entry]int

	peers     int
	declined  bool
	nextRound time.Duration
}

// admits reports whether one more peer, who lacks e, is part of this sweep. On a
// radio that is one record's worth, and none unless we volunteer.
func (o *offers) admits(l *lane, e *entry) bool {
	if o.peers++; o.peers == 1 {
		o.declined, o.nextRound = !l.volunteers(l.fellows(e)), l.c.now+l.timeout()+l.c.jitter(l.spread())
	}
	return !l.Radio || o.peers <= maxNamed && (!o.declined || e.author == l.c.self)
}

func (o *offers) add(e *entry, name transport.PeerID, level transport.Priority, far bool) {
	if i, ok := o.place[e]; ok && len(o.list[i].peers) < maxNamed {
		old := &o.list[i]
		old.peers, old.level, old.far = append(old.peers, name), max(old.level, level), old.far || far
		return
	}
	if o.place == nil {
		o.place = map[*entry]int{}
	}
	o.place[e], o.list = len(o.list), append(o.list, offering{e, []transport.PeerID{name}, level, far})
}

// repair offers a message again or, in the RFC's batch mode, sends it again.
func (l *lane) repair(o offering) {
	switch {
	case l.Shared:
		l.note(o.level, note{kind: offer, id: o.id, peers: o.peers, far: o.far, due: l.c.now})
	case l.c.cfg.Mode == BatchMode:
		l.enqueue(&l.answers[o.level], send{entry: o.entry, due: l.c.now}, 0)
	default:
		l.note(o.level, note{kind: offer, id: o.id, due: l.c.now})
	}
}
