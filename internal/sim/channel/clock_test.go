package channel

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestEventsRunByTimeAndThenAsScheduled(t *testing.T) {
	t.Parallel()
	var clock Clock
	var ran string
	note := func(s string) func() { return func() { ran += s } }
	clock.At(2*time.Second, note("c"))
	clock.At(time.Second, func() {
		ran += "a"
		clock.At(0, note("b")) // already past
		clock.After(time.Second, note("d"))
	})
	clock.At(time.Hour, note("e"))

	clock.RunUntil(time.Minute)
	assert.Equal(t, "abcd", ran)
	assert.Equal(t, time.Minute, clock.Now())
	assert.True(t, clock.Step())
	assert.Equal(t, time.Hour, clock.Now())
	assert.False(t, clock.Step())
}

func TestTimerMovesStopsAndRepeats(t *testing.T) {
	t.Parallel()
	var clock Clock
	var fired []time.Duration
	timer := clock.NewTimer(func() { fired = append(fired, clock.Now()) })
	timer.Set(5)
	timer.Set(3)
	clock.RunUntil(10)
	timer.Set(15)
	assert.True(t, timer.Pending())
	timer.Stop()
	timer.Stop()
	clock.RunUntil(20)
	timer.Set(25)
	clock.RunUntil(30)
	assert.Equal(t, []time.Duration{3, 25}, fired)
	assert.False(t, timer.Pending())
}
