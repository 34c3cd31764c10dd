package grid

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

type vector struct {
	Lat, Lon, Easting, Northing float64
	Zone                        int
	Hemisphere, MGRS, Text      string

	MGRSCentre [2]float64 `json:"mgrs_centre"`
	Centre     [2]float64
	SouthWest  [2]float64 `json:"south_west"`
	SquareM    float64    `json:"square_m"`
	AsBand     [2]float64 `json:"as_band"`
	AsSouth    [2]float64 `json:"as_south"`
}

func (v vector) position() beacons.Position { return beacons.Position{Lat: v.Lat, Lon: v.Lon} }

// vectors returns one part of the file, which gives its source and method.
func vectors(t *testing.T, part string) (all []vector) {
	t.Helper()
	file, err := os.ReadFile("testdata/grid.json")
	require.NoError(t, err)
	var parts map[string]json.RawMessage
	require.NoError(t, json.Unmarshal(file, &parts))
	require.NoError(t, json.Unmarshal(parts[part], &all))
	require.NotEmpty(t, all)
	return all
}

func at(p [2]float64) beacons.Position { return beacons.Position{Lat: p[0], Lon: p[1]} }

// isAt returns a check of what a parser gives, to 1e-7 degrees.
func isAt(t *testing.T, want beacons.Position, text string) func(beacons.Position, error) {
	return func(got beacons.Position, err error) {
		t.Helper()
		require.NoError(t, err, text)
		assert.InDelta(t, want.Lat, got.Lat, 1e-7, text)
		assert.InDelta(t, 0, math.Remainder(want.Lon-got.Lon, 360), 1e-7, text)
	}
}

func TestProjection(t *testing.T) {
	t.Parallel()
	for _, v := range append(vectors(t, "cases"), vectors(t, "neighbour_zone")...) {
		if v.Zone == 0 {
			continue
		}
		text := fmt.Sprintf("%d %s %.3f %.3f", v.Zone, strings.ToUpper(v.Hemisphere), v.Easting, v.Northing)
		got := project(v.position(), v.Zone)
		assert.InDelta(t, v.Easting, got.eastM, 0.002, text)
		assert.InDelta(t, v.Northing, math.Mod(got.northM+falseNorthingM, falseNorthingM), 0.002, text)
		isAt(t, v.position(), text)(ParseUTM(text))
	}
}

func TestReferences(t *testing.T) {
	t.Parallel()
	for _, v := range vectors(t, "cases") {
		utm, badUTM := UTM(v.position())
		mgrs, badMGRS := MGRS(v.position())
		if v.Zone == 0 {
			_, unread := ParseMGRS(v.MGRS)
			assert.Equal(t, []error{ErrPolar, ErrPolar, ErrPolar}, []error{badUTM, badMGRS, unread}, v.MGRS)
			continue
		}
		assert.Equal(t, fmt.Sprintf("%d%s %d %d", v.Zone, v.MGRS[2:3], int(v.Easting), int(v.Northing)), utm)
		assert.Equal(t, v.MGRS, strings.ReplaceAll(mgrs, " ", ""))
		isAt(t, at(v.MGRSCentre), v.MGRS)(ParseMGRS(v.MGRS))
		for _, text := range []string{mgrs, mgrs[4:], mgrs[7:]} {
			isAt(t, at(v.MGRSCentre), mgrs)(ParseMGRS(text, v.position()))
		}
	}
}

func TestACoarseReferenceIsTheCentreOfItsSquare(t *testing.T) {
	t.Parallel()
	for _, v := range vectors(t, "short_mgrs") {
		centre, err := ParseMGRS(v.MGRS)
		isAt(t, at(v.Centre), v.MGRS)(centre, err)
		isAt(t, at(v.SouthWest), v.MGRS)(project(centre, zoneOf(centre)).moved(-v.SquareM/2, -v.SquareM/2).position(), nil)
	}
}

func TestTheLetterS(t *testing.T) {
	t.Parallel()
	for _, v := range vectors(t, "letter_s") {
		north, south := at(v.AsBand), at(v.AsSouth)
		isAt(t, south, v.Text)(ParseUTM(v.Text, south))
		if bandOf(north.Lat).String() != "S" {
			isAt(t, south, v.Text)(ParseUTM(v.Text))
			continue
		}
		isAt(t, north, v.Text)(ParseUTM(v.Text, north))
		_, err := ParseUTM(v.Text)
		var both *AmbiguousError
		require.ErrorAs(t, err, &both)
		isAt(t, north, both.North)(ParseUTM(both.North, south))
		isAt(t, south, both.South)(ParseUTM(both.South, north))
	}
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	causes := []string{"same number of digits", "no zone 61", "no band I", "no square LO", "no square AA", "no square LM"}
	for i, v := range vectors(t, "refused") {
		_, err := ParseMGRS(v.Text)
		assert.ErrorContains(t, err, causes[i], v.Text)
	}
	for text, cause := range map[string]string{
		"32T 5155670 421815": "easting comes first", "32T 421815 515567": "not in band T", "32T 421815 51556700": "at most",
		"0T 421815 5155670": "no zone 0", "32O 421815 5155670": "no band O", "33N 500000 9500000": "polar", "33S 500000 500000": "polar",
		"32T 4218155155670": "want UTM", strings.Repeat("1", MaxBytes+1): "too long",
	} {
		_, err := ParseUTM(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

// Each place is within 10 km of the crew. Half of the crews are at the edge of a zone.
func TestAShortReferenceIsTheNearestToTheCrew(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	otherZone, otherSquare := 0, 0
	for i := range 4000 {
		crew := beacons.Position{Lat: random.Float64()*162 - 79, Lon: random.Float64()*360 - 180}
		if i%2 == 0 {
			crew.Lon = 3 * math.Round(crew.Lon/3)
		}
		from := project(crew, zoneOf(crew))
		meant := from.moved(random.Float64()*14000-7000, random.Float64()*14000-7000).position()
		full, err := MGRS(meant)
		require.NoError(t, err)

		got, err := ParseMGRS(full[4:], beacons.Position{Lat: -crew.Lat, Lon: crew.Lon / 2}, crew)
		require.NoError(t, err, full)
		if got.DistanceM(crew) < reachM {
			require.Less(t, got.DistanceM(meant), 1.0, full)
		}
		// Across the edge of a zone, the same digits can come again within a few kilometres.
		got, err = ParseMGRS(full[7:], crew)
		require.NoError(t, err, full)
		require.Less(t, got.DistanceM(crew), 1.01*meant.DistanceM(crew)+1, full)
		again, _ := MGRS(got)
		require.Equal(t, full[7:], again[7:])

		if zoneOf(meant) != from.zone {
			otherZone++
		} else if full[4:6] != from.square() {
			otherSquare++
		}
	}
	assert.Greater(t, min(otherZone, otherSquare), 100)
}

func FuzzWrite(f *testing.F) {
	f.Add(46.55, 7.98)
	f.Add(-1e-12, 180.0)
	f.Add(-5e-324, -5e-324)
	f.Fuzz(func(t *testing.T, lat, lon float64) {
		p := beacons.Position{Lat: lat, Lon: lon}
		utm, err := UTM(p)
		if err != nil || p.Validate() != nil {
			return
		}
		corner, err := ParseUTM(utm, p)
		require.NoError(t, err, utm)
		require.Less(t, p.DistanceM(corner), 1.5, utm)
		mgrs, _ := MGRS(p)
		centre, err := ParseMGRS(mgrs)
		require.NoError(t, err, mgrs)
		require.Less(t, p.DistanceM(centre), 0.75, mgrs)
	})
}

func FuzzParse(f *testing.F) {
	for _, text := range []string{"11S 0384410ME 4048901MN", "11SLA8440948901", "LA 844 489", "844 489", "ZBA1577643401"} {
		f.Add(text, 36.5, -118.3)
	}
	f.Fuzz(func(t *testing.T, text string, lat, lon float64) {
		crew := beacons.Position{Lat: lat, Lon: lon}
		if crew.Validate() != nil {
			return
		}
		for _, parse := range []func(string, ...beacons.Position) (beacons.Position, error){ParseUTM, ParseMGRS} {
			if p, err := parse(text, crew); err == nil {
				require.NoError(t, p.Validate())
			}
		}
	})
}
