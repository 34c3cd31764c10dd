package exchange

import (
	"math"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
)

func (t *trickle) ackTime() time.Duration {
	wait := t.ackDelay()
	if !t.multihop {
		wait += t.retry // A run of pulls may pause for a round trip.
	}
	return t.now + wait/3 + t.jitter(2*wait/3)
}

func (t *trickle) answerTime() time.Duration {
	return t.now + t.frameAirtime + t.jitter(2*t.answerJitter())
}

// confirmTime leaves acks time to come unasked, and lets the author ask first.
func (t *trickle) confirmTime(o *topic) time.Duration {
	if t.addressed {
		// Little is lost here, so silence is more likely a queue.
		return t.now + t.ackTimeout()<<(2*min(o.asks, maxAsks)) + t.turn()
	}
	wait := pacing.Backoff(t.ackTimeout(), o.asks+1)
	if !o.ours {
		wait *= 2
	}
	return t.now + wait + t.jitter(wait)
}

// turn returns a random wait such that, if all the neighbours wait to say the same, the number
// whose time has come doubles with every two ack timeouts. The first then speaks early and nearly
// alone, and one who is alone does not wait long.
func (t *trickle) turn() time.Duration {
	doublings := math.Log2(1 + t.rand.Float64()*float64(t.neighbours.count()))
	return time.Duration(doublings * float64(2*t.ackTimeout()))
}

// holdersGap is the least time between two holder sets in a neighbourhood. Each
// then gathers the acks of several members.
func (t *trickle) holdersGap() time.Duration { return t.answerJitter() }
