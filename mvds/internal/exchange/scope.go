package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
)

// scope is embedded in a session and in its parts. It gives them their link,
// their audience, and the waits that follow from the two.
type scope struct {
	*link
	neighbours *neighbours
}

func (s scope) timing() pacing.Timing {
	return pacing.Timing{Rules: s.rules, Retry: s.retry, FrameAirtime: s.frameAirtime, Beat: s.beat, Neighbours: s.neighbours.count(), Load: s.load}
}

func (s scope) answerJitter() time.Duration { return s.timing().AnswerJitter() }
func (s scope) ackDelay() time.Duration     { return s.timing().AckDelay() }
func (s scope) replyTimeout() time.Duration { return s.timing().ReplyTimeout() }
func (s scope) ackTimeout() time.Duration   { return s.timing().AckTimeout() }

// stagger returns a random wait that keeps neighbours from acting together.
func (s scope) stagger() time.Duration { return s.jitter(s.answerJitter()) }
