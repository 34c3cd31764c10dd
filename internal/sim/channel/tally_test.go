package channel

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTally(t *testing.T) {
	t.Parallel()
	const minute = time.Minute
	var clock Clock
	tally := NewTally(&clock, 2, FieldWindow)
	beacon := func(source int, made time.Duration, arrivals ...time.Duration) {
		clock.At(made, func() { tally.Made(source, made) })
		for _, at := range arrivals {
			clock.At(at, func() {
				tally.Delivered(0, source, made)
				tally.Delivered(1, source, made)
			})
		}
	}
	beacon(0, 8*minute, 9*minute)              // not counted, but fresh for 3 minutes of the window
	beacon(0, 20*minute, 21*minute, 22*minute) // fresh for 4, and delivered once
	beacon(0, 23*minute, 23*minute)            // adds 3
	beacon(0, 22*minute, 24*minute)            // overtaken: delivered, and adds nothing
	beacon(0, 30*minute, 40*minute)            // stale on arrival
	beacon(0, 50*minute)                       // lost
	beacon(1, 68*minute, 68*minute)            // fresh for the last 2
	beacon(1, 69*minute, 74*minute)            // arrives in the tail
	beacon(1, 60*minute, 76*minute)            // arrives too late
	beacon(1, 70*minute, 70*minute)            // made too late
	clock.RunUntil(2 * time.Hour)

	score := tally.Score()
	assert.Equal(t, 8, score.Beacons)
	assert.InDelta(t, 6.0/8, score.Reach, 1e-9)
	assert.InDelta(t, (10.0+2)/120, score.Freshness, 1e-9)
	assert.InDelta(t, 2.0/60, score.WorstSource, 1e-9)
}

func TestEmptyTallyScoresZero(t *testing.T) {
	t.Parallel()
	for members := range 3 {
		assert.Zero(t, NewTally(new(Clock), members, FieldWindow).Score())
	}
}

func TestAgeCountsOnlyTheFixShown(t *testing.T) {
	t.Parallel()
	const minute = time.Minute
	var clock Clock
	tally := NewTally(&clock, 2, FieldWindow)
	clock.At(9*minute, func() { tally.Delivered(1, 0, 8*minute) })   // from 2 to 32 minutes old
	clock.At(40*minute, func() { tally.Delivered(1, 0, 36*minute) }) // from 4 to 34
	clock.At(50*minute, func() { tally.Delivered(1, 0, 20*minute) }) // overtaken
	clock.At(72*minute, func() { tally.Delivered(1, 0, 72*minute) }) // after the window
	clock.RunUntil(2 * time.Hour)
	assert.Equal(t, 18*minute, tally.Score().Age)
}

func TestSeriesFindsTheWorstFiveMinutes(t *testing.T) {
	t.Parallel()
	const minute, gap = time.Minute, 90*time.Second + 500*time.Millisecond
	var clock Clock
	tally := NewTally(&clock, 2, FieldWindow)
	// One of the two pairs is stale in minute 0, and for a gap from minute 80.
	for at := 5 * minute; at < 2*time.Hour; at += minute {
		clock.At(at, func() { tally.Delivered(0, 1, at) })
		if at > 10*minute && (at <= 85*minute || at > 91*minute) {
			clock.At(at, func() { tally.Delivered(1, 0, at) })
		}
	}
	clock.At(90*minute+gap, func() { tally.Delivered(1, 0, 90*minute+gap) })
	clock.RunUntil(100*minute + 30*time.Second)

	series := tally.Series()
	minutes := series.Minutes()
	assert.Len(t, minutes, 90)
	assert.InDeltaSlice(t, []float64{0.5, 1}, minutes[:2], 1e-9)
	assert.InDeltaSlice(t, []float64{1, 0.5, 1 - 30.5/60/2, 1}, minutes[79:83], 1e-9)
	assert.InDelta(t, tally.Score().Freshness, sum(minutes[:60])/60, 1e-9)
	assert.InDelta(t, 1-90.5/300/2, series.Worst(0), 1e-9)
	assert.InDelta(t, 1, series.Worst(82), 1e-9)
}
