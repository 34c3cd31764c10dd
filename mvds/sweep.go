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
	declared                 bool
	// quietAt is when the backlog now moving on the lane will have paused.
	quietAt time.Duration
}

// pursuit is the state of the sweeps for one peer.
type pursuit struct {
	armed   bool
	more    bool // the last sweep left some for the next window
	resumed bool // and that window has opened
	due     time.Duration
	tries   int // sweeps since it last made progress
	// passed is how many were offered in those. Once it is clear that they are
	// not getting through, later sweeps skip them, so as not to starve the rest.
	passed int
	comparison
}

// Sweeps to neighbours go far from this try on, in case a link works in one
// direction only. Those to distant peers do so sooner.
const farTry, distantFarTry = 4, 3

// restart begins afresh with a peer that has appeared.
func (l *lane) restart(k *contact) {
	k.pursuit = pursuit{}
	if l.backlog(k.peer) == 0 {
		return
	}
	l.arm(k, l.firstSweep(k))
	for _, s := range l.c.shelves {
		for _, e := range s.leads {
			if e.class == Urgent && l.carries(s) && l.owes(k, e) {
				l.alarm(e, l.c.jitter(l.spread()))
			}
		}
	}
}

// firstSweep leaves distant peers' acks time to be passed on.
func (l *lane) firstSweep(k *contact) time.Duration {
	if k.near(l.c.now) {
		return l.c.jitter(2 * l.spread())
	}
	return l.timeout() + l.c.jitter(l.timeout())
}

// arm has a peer swept after a wait, or when its backoff ends if that is later.
func (l *lane) arm(k *contact, wait time.Duration) {
	if !k.armed {
		k.armed, k.due = true, max(k.due, l.c.now+wait)
	}
	l.sweepAt = min(l.sweepAt, k.due)
	l.touch(k.due)
}

// pursue arms the peers whose acks for e did not come.
func (l *lane) pursue(e *entry) {
	for _, k := range l.contacts {
		if !k.armed && l.owes(k, e) {
			l.arm(k, l.firstSweep(k))
		}
	}
}

// progressed ends a peer's backoff.
func (l *lane) progressed(k *contact) {
	if k.tries > 0 {
		k.tries, k.passed, k.due = 0, 0, min(k.due, l.c.now+l.timeout())
		l.sweepAt = min(l.sweepAt, k.due)
		l.touch(k.due)
	}
}

// resume goes on with backlogs, now that the window has room.
func (l *lane) resume() {
	for _, k := range l.contacts {
		if k.more {
			k.more, k.resumed, k.due, l.sweepAt = false, true, l.c.now, l.c.now
		}
	}
}

// yield leaves peers to another holder, who has just made them an offer.
func (l *lane) yield(peers ...*peer) {
	for _, p := range peers {
		if k := l.byPeer[p]; k != nil && k.armed {
			k.due, k.more = max(k.due, l.c.now+l.interval(k)+l.c.jitter(l.spread())), false
		}
	}
}

// servedByAnother leaves a peer to the holder that it is asking, whom we may not
// be able to hear. We will miss some of its acks, so we compare again afterwards.
func (l *lane) servedByAnother(k *contact) {
	if k.armed && l.backlog(k.peer) > fewMessages {
		k.due, k.more, k.settled = max(k.due, l.c.now+2*l.timeout()+l.c.jitter(l.timeout())), false, 0
	}
}

// repaired notes that a repair is moving on a shared lane. Backlogs wait for
// it to pause, so that one is served at a time.
func (l *lane) repaired() {
	if l.Shared {
		l.quietAt = max(l.quietAt, l.c.now+l.timeout()+l.linger())
	}
}

// catchingUp notes that a backlog is coming to us. Until we have it all, it
// would be a waste to find out who else holds the part that has come.
func (l *lane) catchingUp() {
	if l.Shared {
		l.quietAt = max(l.quietAt, l.c.now+8*l.timeout())
	}
}

// interval is the least time between two sweeps of a peer.
func (l *lane) interval(k *contact) time.Duration {
	if k.near(l.c.now) {
		return l.timeout()
	}
	return 2 * l.timeout()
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
		left := k.lacking(s)
		s.entries.Reverse(func(e *entry) bool {
			if k.holds.has(e.seq) {
				return true
			}
			left--
			return take(e) && left > 0
		})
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
