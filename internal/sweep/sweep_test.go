package sweep

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/geometry"
)

// ground is an origin, around which places are given in metres.
type ground beacons.Position

var alps, taveuni, svalbard = ground{Lat: 46.5, Lon: 8}, ground{Lat: -16.8, Lon: 179.999}, ground{Lat: 78, Lon: 15}

func (g ground) plane() geometry.Plane {
	return geometry.PlaneAround([]beacons.Position{beacons.Position(g)})
}

// line takes metres east and north in turn.
func (g ground) line(metres ...float64) (line []beacons.Position) {
	degree := g.plane().Point(beacons.Position{Lat: g.Lat + 1, Lon: g.Lon + 1})
	for xy := range slices.Chunk(metres, 2) {
		line = append(line, beacons.Position{Lat: g.Lat + xy[1]/degree.Y, Lon: math.Remainder(g.Lon+xy[0]/degree.X, 360)})
	}
	return line
}

func (g ground) square(side, widthM float64) Shape {
	h := side / 2
	return Shape{Points: g.line(-h, -h, h, -h, h, h, -h, h), Area: true, WidthM: widthM}
}

func tallyOf(s Shape, lines ...[]beacons.Position) *Tally {
	t := New(s)
	for _, line := range lines {
		t.Add(line)
	}
	return t
}

func TestSharesThatAreKnownExactly(t *testing.T) {
	t.Parallel()
	const disc = math.Pi * 10 * 10
	for name, c := range map[string]struct {
		m2    float64
		lines [][]float64
	}{
		"nothing":              {0, [][]float64{{}}},
		"a lone point":         {disc, [][]float64{{3, 4}}},
		"standing still":       {disc, [][]float64{{3, 4, 3, 4, 3, 4}}},
		"a point on a corner":  {disc / 4, [][]float64{{100, 100}}},
		"round ends":           {100*20 + disc, [][]float64{{-50, 0, 50, 0}}},
		"right across":         {200 * 20, [][]float64{{0, -5000, 0, 5000}}},
		"there and back":       {200 * 20, [][]float64{{-200, 0, 200, 0, -200, 0}}},
		"overlapping":          {200 * 25, [][]float64{{-200, 0, 200, 0}, {-200, 5, 200, 5}}},
		"a cross":              {2*200*20 - 20*20, [][]float64{{-200, 0, 200, 0}, {0, -200, 0, 200}}},
		"a diagonal":           {200*200 - (200-10*math.Sqrt2)*(200-10*math.Sqrt2), [][]float64{{-200, -200, 200, 200}}},
		"a turn":               {2*50*20 - 100 + 1.25*disc, [][]float64{{50, 0, 0, 0, 0, 50}}},
		"just outside":         {200 * 4, [][]float64{{-200, 106, 200, 106}}},
		"out of reach":         {0, [][]float64{{-200, 110.1, 200, 110.1}}},
		"along the rows":       {100*20 + disc, [][]float64{{0, 0, 100 * rowTurn.X, 100 * rowTurn.Y}}},
		"away, and back again": {2 * 200 * 20, [][]float64{{-50, -200, -50, 900, 0, 990, 50, 900, 50, -200}}},
	} {
		for _, g := range []ground{alps, taveuni, svalbard} {
			tally := New(g.square(200, 20))
			for _, line := range c.lines {
				tally.Add(g.line(line...))
			}
			assert.InDelta(t, c.m2/200/200, tally.Share(), 0.0005, "%s at %v", name, g)
		}
	}
	assert.Equal(t, 1.0, tallyOf(alps.square(200, 300), alps.line(0, 0)).Share())
	assert.Zero(t, tallyOf(Shape{alps.line(0, 0, 50, 0), false, 20}, alps.line(0, 0, 50, 0)).Share())
}

// Evenly spaced tracks are the ones that evenly spaced rows could miss.
func TestNarrowSweepsOfLargeAreas(t *testing.T) {
	t.Parallel()
	for side, bearings := range map[float64][]float64{300: {0, 30, 31, 32, 45, 90}, 1500: {30, 90}, 20_000: {32}} {
		for _, degrees := range bearings {
			along := turn{X: math.Cos(degrees * math.Pi / 180), Y: math.Sin(degrees * math.Pi / 180)}
			tally, spacing := New(taveuni.square(side, 2)), max(side/100, 5)
			for y := -side; y < side; y += spacing {
				tally.Add(taveuni.line(-side*along.X-y*along.Y, -side*along.Y+y*along.X, side*along.X-y*along.Y, side*along.Y+y*along.X))
			}
			assert.InDelta(t, 2/spacing, tally.Share(), 0.0005, "%v m at %v°", side, degrees)
		}
	}
}

func TestAThinConcaveArea(t *testing.T) {
	t.Parallel()
	banks := Shape{alps.line(0, 0, 5000, 0, 5000, 10, 10, 10, 10, 5000, 0, 5000), true, 2}
	assert.InDelta(t, 0.2, tallyOf(banks, alps.line(5000, 5, 5, 5, 5, 5000), alps.line(20, 20, 3000, 3000)).Share(), 0.001)
}

func TestTheFarSideOfTheWorldSweepsNothing(t *testing.T) {
	t.Parallel()
	tally := tallyOf(alps.square(200, 20), []beacons.Position{{Lat: 46.5, Lon: -172.001}, {Lat: 46.5, Lon: -171.999}})
	assert.Zero(t, tally.Share())
	assert.Empty(t, tally.Strips())
}

// distance is how far p is from the nearest of some lines.
func distance(p geometry.Point, lines ...[]geometry.Point) float64 {
	least := math.Inf(1)
	for _, line := range lines {
		for i, b := range line {
			least = min(least, p.DistanceTo(line[max(i-1, 0)], b))
		}
	}
	return least
}

// encloses counts the edges of a closed ring that pass north of p.
func encloses(ring []geometry.Point, p geometry.Point) (odd bool) {
	for i, b := range ring[1:] {
		if a := ring[i]; (a.X < p.X) != (b.X < p.X) && a.Y+(b.Y-a.Y)*(p.X-a.X)/(b.X-a.X) > p.Y {
			odd = !odd
		}
	}
	return odd
}

// slowShare looks at one point in each square metre around an origin.
func slowShare(random *rand.Rand, ring, track []geometry.Point, widthM float64) float64 {
	var inside, swept float64
	for i := range 300 * 300 {
		if p := (geometry.Point{X: float64(i/300-150) + random.Float64(), Y: float64(i%300-150) + random.Float64()}); encloses(ring, p) {
			if inside++; distance(p, track) <= widthM/2 {
				swept++
			}
		}
	}
	return swept / inside
}

func TestAgainstASlowTwin(t *testing.T) {
	t.Parallel()
	for seed, widthM := range []float64{2, 7, 20, 60} {
		random, g := rand.New(rand.NewPCG(uint64(seed), 0)), []ground{alps, taveuni}[seed%2]
		star := Shape{Area: true, WidthM: widthM}
		for angle := 0.0; angle < 6; angle += 0.7 {
			r := 40 + 110*random.Float64()
			star.Points = append(star.Points, g.line(r*math.Cos(angle), r*math.Sin(angle))...)
		}
		var track []beacons.Position
		for x, y := 0.0, 0.0; len(track) < 30; x, y = 0.9*x+50*random.NormFloat64(), 0.9*y+50*random.NormFloat64() {
			track = append(track, g.line(x, y)...)
		}
		want := slowShare(random, g.plane().Points(append(star.Points, star.Points[0])), g.plane().Points(track), widthM)
		assert.InDelta(t, want, tallyOf(star, track).Share(), 0.003, "seed %d", seed)
	}
}

func TestStripsAreSimplifiedAndCut(t *testing.T) {
	t.Parallel()
	var wobbly []beacons.Position
	for x := -500.0; x <= 500; x += 5 {
		wobbly = append(wobbly, taveuni.line(x, 0.01*math.Sin(x))...)
	}
	u := taveuni.line(-300, 100, -300, -100, 300, -100, 300, 100)
	for name, c := range map[string]struct {
		shape Shape
		want  [][]float64
	}{
		"an area":          {taveuni.square(200, 20), [][]float64{{-135, 0, 135, 0}}},
		"a line":           {Shape{u, false, 20}, [][]float64{{-335, 0, -265, 0}, {265, 0, 335, 0}}},
		"the same, closed": {Shape{u, true, 20}, [][]float64{{-335, 0, 335, 0}}},
	} {
		strips := tallyOf(c.shape, wobbly, taveuni.line(0, 200)).Strips()
		require.Len(t, strips, len(c.want), name)
		for i, strip := range strips {
			var got []float64
			for _, p := range taveuni.plane().Points(strip) {
				got = append(got, p.X, p.Y)
			}
			assert.InDeltaSlice(t, c.want[i], got, 0.1, name)
		}
	}
}

func TestACloneCarriesOnByItself(t *testing.T) {
	t.Parallel()
	tally := tallyOf(alps.square(200, 20), alps.line(0, 0, 50, 0, 50, 50), alps.line(-50, -50))
	share, strips, clone := tally.Share(), tally.Strips(), tally.Clone()
	clone.Add(alps.line(50, 50, 0, 50))
	assert.Equal(t, share, tally.Share())
	assert.Equal(t, strips, tally.Strips())
	tally.Add(alps.line(50, 50, 90, 90))
	assert.Greater(t, clone.Share(), share)
	assert.Equal(t, [][]beacons.Position{alps.line(0, 0, 50, 0, 50, 50, 0, 50), alps.line(-50, -50)}, clone.Strips())
}

// FuzzTally takes any outline, even one that crosses itself, and any track.
func FuzzTally(f *testing.F) {
	f.Add([]byte{0, 0, 90, 0, 90, 90, 40, 10}, []byte{5, 5, 200, 100, 200, 100, 30, 4}, uint16(19), uint8(3), true)
	f.Add([]byte{1, 1}, []byte{1, 1}, uint16(0), uint8(0), false)
	f.Fuzz(func(t *testing.T, corners, steps []byte, width uint16, scale uint8, area bool) {
		line := func(data []byte) (line []beacons.Position) {
			for xy := range slices.Chunk(data[:min(len(data), 60)&^1], 2) {
				line = append(line, taveuni.line(float64(xy[0])*float64(scale), float64(xy[1])*float64(scale))...)
			}
			return line
		}
		s, track := Shape{line(corners), area, float64(1 + width%1000)}, line(steps)
		if len(s.Points) == 0 {
			return
		}
		tally := tallyOf(s, track)
		share := tally.Share()
		require.True(t, share >= 0 && share <= 1, share)
		var strips [][]geometry.Point
		for _, strip := range tally.Strips() {
			strips = append(strips, tally.plane.Points(strip))
		}
		walked, slack := tally.plane.Points(track), 1.01*tolerance*s.WidthM
		for _, p := range slices.Concat(strips...) {
			require.LessOrEqual(t, distance(p, walked), slack, "a strip leaves the track")
		}
		for _, p := range walked {
			if distance(p, tally.outline) < s.WidthM/2-slack {
				require.LessOrEqual(t, distance(p, strips...), slack, "the track has no strip")
			}
		}
		tally.Add(track)
		require.InDelta(t, share, tally.Share(), 1e-9, "ground counts once")
	})
}
