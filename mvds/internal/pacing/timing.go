package pacing

import (
	"math"
	"time"
)

// Never is a time that does not come.
const Never = time.Duration(math.MaxInt64)

// Timing is the state of a link that its waits depend on.
type Timing struct {
	Rules        Rules
	Retry        time.Duration // the least wait for a reply
	FrameAirtime time.Duration // how long a full frame occupies the medium
	Beat         time.Duration // how often peers are expected to speak
	Neighbours   int
	Load         float64 // above 1, the medium is fuller than it can bear
}

// AnswerJitter is the time over which neighbours scatter their answers, so that
// the rest can hear the first.
func (t Timing) AnswerJitter() time.Duration {
	const ipSlot = 5 * time.Millisecond
	others := time.Duration(max(t.Neighbours-1, 0))
	switch t.Rules {
	case Radio:
		return t.FrameAirtime + others*t.FrameAirtime/2
	case Shared:
		return others * ipSlot
	}
	return 0
}

// AckDelay is how long an ack may wait for other traffic to share a frame with.
func (t Timing) AckDelay() time.Duration {
	// More radio neighbours than this cannot afford a packet for each ack, so
	// their acks wait long enough for the next beat's packet.
	const crowd = 16
	switch {
	case t.Rules != Radio:
		return 4 * t.AnswerJitter() // Every frame is checked by every neighbour.
	case t.Neighbours > crowd:
		return max(2*t.AnswerJitter(), 2*t.Beat)
	}
	return max(2*t.AnswerJitter(), min(t.Beat/2, 20*t.FrameAirtime))
}

// ReplyTimeout is how long we wait for a prompt reply. An ack may take AckDelay longer.
func (t Timing) ReplyTimeout() time.Duration { return t.Retry + t.AnswerJitter() + 3*t.FrameAirtime }

// AckTimeout is how long we wait for an ack.
func (t Timing) AckTimeout() time.Duration { return t.ReplyTimeout() + t.AckDelay() }

// Backoff doubles a wait with every second unanswered try, up to 64 times.
// Loss alone often takes a few tries, and should not cost much time.
func Backoff(wait time.Duration, tries int) time.Duration {
	return wait << min(max(tries-1, 0)/2, 6)
}

// Frames returns the airtime of a number of full frames.
func (t Timing) Frames(n float64) time.Duration { return time.Duration(n * float64(t.FrameAirtime)) }
