package beacons_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/beacons"
)

func TestAScheduleWithRoomToSpare(t *testing.T) {
	var usual beacons.Schedule
	assert.Equal(t, time.Minute, usual.Every())
	assert.Equal(t, 2*time.Minute, usual.Wait(0))
	assert.Less(t, usual.Wait(1000), time.Minute)
	assert.False(t, usual.Stretched())

	asked := beacons.Schedule{Interval: 10 * time.Second}
	assert.Equal(t, 10*time.Second, asked.Wait(0), "an interval that was asked for is kept while still")
}

func TestCrowdsAndLoadStretchASchedule(t *testing.T) {
	assert.True(t, beacons.Schedule{Sources: 200, Turn: time.Second}.Stretched())
	assert.True(t, beacons.Schedule{Load: 2}.Stretched())
	rapid.Check(t, func(t *rapid.T) {
		s := beacons.Schedule{
			Interval: time.Duration(rapid.Int64Range(0, int64(time.Hour)).Draw(t, "interval")),
			Turn:     time.Duration(rapid.Int64Range(0, int64(20*time.Second)).Draw(t, "turn")),
			Sources:  rapid.IntRange(0, 1000).Draw(t, "sources"), Load: rapid.Float64Range(0, 10).Draw(t, "load"),
		}
		require.GreaterOrEqual(t, s.Wait(rapid.Float64Range(0, 1000).Draw(t, "moved")), s.Least())
		busier := s
		busier.Sources, busier.Load = s.Sources+10, s.Load+0.5
		require.GreaterOrEqual(t, busier.Every(), s.Every())
	})
}
