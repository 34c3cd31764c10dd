package sim

import (
	"math"
	"slices"
	"time"
)

// Never is the time taken by what did not happen, or does not apply.
const Never = time.Duration(math.MaxInt64)

// message is a text, a profile or a call, and when each member came to hold it.
type message struct {
	author int
	sent   time.Duration
	heldAt []time.Duration // by member
	// confirmed reports whether the author knows that all hold it. It is nil if
	// the protocol cannot tell.
	confirmed func() bool
}

func newMessage(members, author int, sent time.Duration) *message {
	m := &message{author: author, sent: sent, heldAt: slices.Repeat([]time.Duration{Never}, members)}
	m.heldAt[author] = sent
	return m
}

func (m *message) hold(member int, now time.Duration) { m.heldAt[member] = min(m.heldAt[member], now) }

// took returns the time from its sending until every member held it.
func (m *message) took() time.Duration {
	if m == nil {
		return Never
	}
	return since(m.sent, slices.Max(m.heldAt))
}

func since(start, at time.Duration) time.Duration {
	if at == Never {
		return Never
	}
	return at - start
}

// ledger has all the messages of a workload, those still to be sent included.
type ledger struct {
	messages []*message
	// settled is how many, from the first, all hold and their authors know it.
	settled     int
	confirmedAt time.Duration
}

// settle reports whether every message is confirmed. It looks no further than the
// first that is not, so it is cheap to ask often.
func (l *ledger) settle(now time.Duration) bool {
	for ; l.settled < len(l.messages); l.settled++ {
		if m := l.messages[l.settled]; m.took() == Never || m.confirmed == nil || !m.confirmed() {
			return false
		}
		l.confirmedAt = now
	}
	return true
}

// spreadAt returns when every member held every message.
func (l *ledger) spreadAt() (at time.Duration) {
	for _, m := range l.messages {
		at = max(at, slices.Max(m.heldAt))
	}
	return at
}

// heldWithin returns the share of (message, other member) held within a time of
// the message's sending.
func (l *ledger) heldWithin(limit time.Duration) float64 {
	held, pairs := 0, 0
	for _, m := range l.messages {
		for member, at := range m.heldAt {
			if member == m.author {
				continue
			}
			if pairs++; at != Never && at-m.sent <= limit {
				held++
			}
		}
	}
	return float64(held) / float64(pairs)
}
