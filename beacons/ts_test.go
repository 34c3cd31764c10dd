package beacons_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/beacons"
)

func TestTheOrderIsThatOfIntegersWithinHalfTheRange(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base, offset := beacons.TS(rapid.Uint32().Draw(t, "base")), rapid.Uint32Max(math.MaxInt32)
		a, b := offset.Draw(t, "a"), offset.Draw(t, "b")
		require.Equal(t, a > b, (base + beacons.TS(a)).After(base+beacons.TS(b)))

		opposite := base + 1<<31
		require.False(t, base.After(opposite) || opposite.After(base) || base.After(base))
	})
}

func TestNoClockMakesATSFallBehindAnEarlierOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		made := []beacons.TS{beacons.FirstTS}
		for _, clock := range rapid.SliceOf(rapid.Int64Range(-1e9, 1e10)).Draw(t, "clocks") {
			next := made[len(made)-1].Next(time.Unix(clock, 0))
			for _, earlier := range made {
				require.True(t, next.After(earlier))
			}
			made = append(made, next)
		}
	})
}

func TestNextFollowsOnlyAPlausibleClock(t *testing.T) {
	year := func(y int) time.Time { return time.Date(y, 1, 1, 0, 0, 0, 0, time.UTC) }
	assert.Equal(t, year(2079), beacons.FirstTS.Next(year(2079)).Time())
	assert.Equal(t, noon+60, noon.Next(noon.Time().Add(time.Minute)))
	for _, clock := range []time.Time{{}, year(1970), year(2025), noon.Time(), year(2086)} {
		assert.Equal(t, noon+1, noon.Next(clock), "%v", clock)
	}
}
