package geometry

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

func places(degrees ...float64) (all []beacons.Position) {
	for pair := range slices.Chunk(degrees, 2) {
		all = append(all, beacons.Position{Lat: pair[0], Lon: pair[1]})
	}
	return all
}

// cellM2 is the exact area on the ellipsoid between two parallels, over a width in degrees.
func cellM2(south, north, width float64) float64 {
	e := math.Sqrt(eccentricity2)
	fromEquator := func(lat float64) float64 {
		sin := math.Sin(lat * radians)
		return sin/(1-eccentricity2*sin*sin) + math.Atanh(e*sin)/e
	}
	return equatorRadiusM * equatorRadiusM * (1 - eccentricity2) / 2 * width * radians * (fromEquator(north) - fromEquator(south))
}

func TestAreasAreThoseOfTheEllipsoid(t *testing.T) {
	for _, south := range []float64{-60, 0, 46.5, 79} {
		for _, west := range []float64{8, 179.9} {
			north, east := south+0.5, wrap(west+0.5)
			ring := places(south, west, south, east, north, east, north, west)
			assert.InEpsilon(t, cellM2(south, north, 0.5), AreaM2(ring), 0.001)
			slices.Reverse(ring)
			assert.InEpsilon(t, cellM2(south, north, 0.5), AreaM2(ring), 0.001)
		}
	}
	assert.Zero(t, AreaM2(nil))
}

func TestLengthsAreThoseOfTheEllipsoid(t *testing.T) {
	assert.InDelta(t, 111_319.5, LengthM(places(0, 179.5, 0, -179.5)), 1, "a degree of the equator")
	var meridian []beacons.Position
	for lat := range 91 {
		meridian = append(meridian, beacons.Position{Lat: float64(lat), Lon: 8})
	}
	assert.InDelta(t, 10_001_966, LengthM(meridian), 10)
}

func TestOnlyEdgesThatCrossAreACrossing(t *testing.T) {
	first, second, crosses := Crossing(places(0, 0, 1, 1, 1, 0, 0, 1))
	assert.Equal(t, []int{0, 2}, []int{first, second})
	assert.True(t, crosses)
	for _, ring := range [][]beacons.Position{
		places(0, 0, 0, 2, 1, 1, 2, 2, 2, 0),       // concave
		places(0, 0, 0, 2, 1, 1, 2, 2, 2, 0, 1, 1), // touching itself
	} {
		_, _, crosses = Crossing(ring)
		assert.False(t, crosses, ring)
	}
}

func FuzzSimplify(f *testing.F) {
	f.Add([]byte{0, 0, 10, 1, 20, 0, 20, 30, 0, 0}, uint8(20))
	f.Add([]byte{5, 5, 5, 5, 5, 5}, uint8(0))
	f.Fuzz(func(t *testing.T, steps []byte, toleranceM uint8) {
		var line []beacons.Position
		for i := 1; i < min(len(steps), 400); i += 2 {
			line = append(line, beacons.Position{Lat: 46 + float64(steps[i-1])/1e4, Lon: wrap(179.99 + float64(steps[i])/1e4)})
		}
		kept, offM := Simplify(line, float64(toleranceM))
		require.LessOrEqual(t, offM, float64(toleranceM))
		if len(line) < 2 {
			return
		}
		require.Equal(t, line[0], kept[0])
		require.Equal(t, line[len(line)-1], kept[len(kept)-1])
		plane := PlaneAround(line)
		for _, p := range plane.Points(line) {
			nearest := math.Inf(1)
			for i := 1; i < len(kept); i++ {
				nearest = min(nearest, p.DistanceTo(plane.Point(kept[i-1]), plane.Point(kept[i])))
			}
			require.LessOrEqual(t, nearest, offM+1e-6)
		}
	})
}

func TestSimplifyDropsOnlyWhatTheToleranceAllows(t *testing.T) {
	line := places(0, 8, 0.00005, 8.001, 0, 8.002, 0.001, 8.002)
	kept, offM := Simplify(line, 6)
	assert.Equal(t, slices.Delete(slices.Clone(line), 1, 2), kept)
	assert.InDelta(t, 5.5, offM, 0.1)
	kept, _ = Simplify(line, 5)
	assert.Equal(t, line, kept)
	kept, _ = SimplifyTo(line, 5, 3)
	assert.Nil(t, kept)
}
