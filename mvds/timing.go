package mvds

import (
	"time"
)

// Timing. All of it is tuning: peers need not agree on it.

// crowd is how many neighbours on a radio can no longer afford a packet for each
// ack. Theirs wait for a ride for as long as it takes.
const crowd = 16

// volunteers reports whether we do a chore that many neighbours could do. Only
// a few do it each time, or they would drown each other.
func (l *lane) volunteers(among int) bool {
	const few = 6
	return !l.Radio || among <= few || l.c.env.Rand.IntN(among) < few
}

// fellows returns how many neighbours are known to hold e.
func (l *lane) fellows(e *entry) (n int) {
	for _, k := range l.contacts {
		if k.holds.has(e.seq) && k.near(l.c.now) {
			n++
		}
	}
	return n
}

// spread is the time over which neighbours scatter their answers, so that the
// first can be heard by the rest.
func (l *lane) spread() time.Duration {
	const ipSlot = 5 * time.Millisecond
	others := time.Duration(max(l.neighbours()-1, 0))
	switch {
	case l.Radio:
		return l.turn + others*l.turn/2
	case l.Shared:
		return others * ipSlot
	}
	return 0
}

// linger is how long an ack may wait for other traffic to ride on.
func (l *lane) linger() time.Duration {
	switch {
	case !l.Radio:
		return 4 * l.spread() // Every frame is checked by every neighbour.
	case l.neighbours() > crowd:
		return max(2*l.spread(), 2*l.beat)
	}
	return max(2*l.spread(), min(l.beat/2, 20*l.turn))
}

// patience is how long we wait for an answer that does not linger.
func (l *lane) patience() time.Duration { return l.c.cfg.Retry + l.spread() + 3*l.turn }

// timeout is how long we wait for an ack.
func (l *lane) timeout() time.Duration { return l.patience() + l.linger() }

// backoff doubles a wait with every second unanswered try, up to a limit.
// Loss alone often takes a few tries, and should not cost much time.
func backoff(wait time.Duration, tries int) time.Duration {
	return wait << min(max(tries-1, 0)/2, 6)
}
