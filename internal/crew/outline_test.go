package crew_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/geometry"
)

// furthestM returns how far the furthest point of one outline lies from another.
func furthestM(from, to crew.Outline) (furthest float64) {
	plane := geometry.PlaneAround(from.Points)
	edge := plane.Points(to.Points)
	if to.Area {
		edge = append(edge, edge[0])
	}
	for _, p := range plane.Points(from.Points) {
		nearest := math.Inf(1)
		for i := 1; i < len(edge); i++ {
			nearest = min(nearest, p.DistanceTo(edge[i-1], edge[i]))
		}
		furthest = max(furthest, nearest)
	}
	return furthest
}

func TestAnOutlineArrivesWithinTenMetresOrIsRefused(t *testing.T) {
	t.Parallel()
	var simplified, refused int
	noise := newRand()
	for _, centre := range []beacons.Position{{Lat: 46, Lon: 8}, {Lat: -75, Lon: 179.999}} {
		for _, roughM := range []float64{0, 3, 8, 60} {
			for i, corners := range []int{3, 40, 400, 1500, 1500} {
				given := ring(centre, corners, func(int) float64 { return 3000 + roughM*noise.Float64() })
				given.Area = i%2 == 0
				fit, err := given.Fit()
				if err != nil {
					refused++
					require.ErrorContains(t, err, "without moving it over 10 m")
					require.Greater(t, roughM, 10.0)
					continue
				}
				got := fit.AsReceived()
				require.Equal(t, given.Area, got.Area)
				require.LessOrEqual(t, furthestM(given, got), min(fit.SimplifiedM+1, 10))
				require.Equal(t, len(got.Points) < corners, fit.SimplifiedM > 0)
				if fit.SimplifiedM > 0 {
					simplified++
					require.Greater(t, corners, 40)
				}
			}
		}
	}
	assert.Positive(t, simplified)
	assert.Positive(t, refused)
}

func outline(area bool, degrees ...float64) crew.Outline {
	o := crew.Outline{Area: area}
	for pair := range slices.Chunk(degrees, 2) {
		o.Points = append(o.Points, beacons.Position{Lat: pair[0], Lon: pair[1]})
	}
	return o
}

func TestTypedCornersComeBackAsTheyWere(t *testing.T) {
	for _, want := range []crew.Outline{
		outline(true, 46.55012, 7.98034, 46.56, 7.98, 46.56, 7.99),
		outline(false, -90, 180, 90, -180),
	} {
		given := want
		given.Points = slices.Insert(slices.Clone(want.Points), 1, want.Points[0])
		if want.Area {
			given.Points = append(given.Points, want.Points[0])
		}
		fit, err := given.Fit()
		require.NoError(t, err)
		assert.Equal(t, want, fit.AsReceived(), "less the repeats")
	}
	fit, err := outline(false, 1.000007, 179.000007, 90, 180).Fit()
	require.NoError(t, err)
	assert.Equal(t, outline(false, 1.000007, 179.000007, 89.999997, 179.999997), fit.AsReceived())
}

func TestWhatIsNoOutlineIsRefusedWithTheCause(t *testing.T) {
	for cause, o := range map[string]crew.Outline{
		"needs 3 different corners": outline(true, 46, 8, 46.1, 8, 46, 8),
		"needs 2 different points":  outline(false, 46, 8, 46.0000001, 8),
		"and this has 0":            {},
		"point 2: latitude":         outline(false, 46, 8, math.NaN(), 8),
		"crosses itself":            outline(true, 46, 8, 46.1, 8.1, 46.1, 8, 46, 8.1),
		"enclose no ground":         outline(true, 46, 8, 46.1, 8, 46.2, 8),
		"the limit is 20000":        {Points: make([]beacons.Position, 20_001)},
	} {
		_, err := o.Fit()
		assert.ErrorContains(t, err, cause)
	}
}
