package mvds

import (
	"time"
)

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
