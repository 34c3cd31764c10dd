package lora

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/transport"
)

// airtimeUntil has a station send as many copies of a frame as it may.
func (s *station) airtimeUntil(end time.Duration, f transport.Frame) (airtime time.Duration) {
	for s.now < end {
		s.out = []transport.Frame{f}
		if packet := s.next(end); packet != nil {
			airtime += field.Airtime(len(packet))
		}
	}
	return airtime
}

func TestRestartsOnAFailingDiskGainNoAirtime(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{})
	saved := ann.State(ann.now)
	run := func(length time.Duration, f transport.Frame) time.Duration {
		ann.restart(saved)
		ann.budget.earnUntil = time.Hour
		return ann.airtimeUntil(length, f)
	}
	for _, length := range []time.Duration{5 * time.Second, time.Minute, 10 * time.Minute} {
		share := length / 10
		normal := run(length, near(full))
		assert.LessOrEqual(t, normal, share)
		assert.GreaterOrEqual(t, normal, share-3*time.Second)

		called := run(length, urgent(full))
		assert.Greater(t, called, share, "a call does not wait")
		assert.LessOrEqual(t, called, share+36*time.Second)
	}
}

func TestARestartBehindALeapIsToldToCatchUp(t *testing.T) {
	ann, bob, _ := stations(t)
	saved := ann.State(ann.now)
	ann.leap(time.Unix(0, 0))
	bob.relay(repeated(t, ann.send(far("unsaved"))))

	ann.restart(saved)
	assert.Empty(t, bob.hear(repeated(t, ann.send(far("refused")))))
	ann.hear(bob.rest()...)
	assert.Len(t, bob.hear(repeated(t, ann.send(far("taken")))), 1)
}
