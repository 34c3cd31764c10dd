package export

import (
	"bytes"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/gpx"
	"github.com/posse-mesh/posse/internal/tracks"
)

var ten = time.Date(2026, 5, 28, 10, 0, 0, 0, time.UTC)

func at(lat, lon float64, t time.Time) tracks.Point {
	return tracks.Point{Fix: beacons.Fix{Position: beacons.Position{Lat: lat, Lon: lon}, Time: t}}
}

func track(name string, points ...tracks.Point) Track {
	return Track{ID: "t", Name: name, Points: func(yield func(tracks.Point, error) bool) {
		for _, p := range points {
			if !yield(p, nil) {
				return
			}
		}
	}}
}

const markup = `=1+1, "<b>Zoë</b>" & ]]>`

// day has a walk with a gap before its third point, and a handed-in track with no times.
func day() (walk, handedIn []tracks.Point) {
	walk = []tracks.Point{
		at(46.5501234, -0.0000001, ten), at(46.5502, 0.0001, ten.Add(1250*time.Millisecond)), at(46.56, 0.01, ten.Add(time.Hour)),
	}
	walk[0].AltitudeM = new(-2.5)
	return walk, []tracks.Point{at(1, 2, time.Time{}), at(1, 3, time.Time{})}
}

func write(t *testing.T, f Format) string {
	t.Helper()
	walk, handedIn := day()
	walk[1].BatteryPct = new(81.0)
	var out strings.Builder
	require.NoError(t, Write(&out, f, Search{
		Tracks:  []Track{track(markup, walk...), track("no points"), track("unit", handedIn...)},
		Markers: []Marker{{ID: "m", Name: markup, Position: beacons.Position{Lat: 3, Lon: 4}, Time: ten}},
	}))
	return out.String()
}

func assertGPXHoldsTheDay(t *testing.T, file string) {
	t.Helper()
	walk, handedIn := day()
	walk[0].Break, walk[2].Break, handedIn[0].Break = true, true, true
	got, err := gpx.Read(strings.NewReader(file))
	require.NoError(t, err)
	assert.Equal(t, slices.Concat(walk, handedIn), slices.Collect(got.Points))
	assert.Equal(t, []content.Marker{{Name: markup, Fix: at(3, 4, ten).Fix}}, got.Markers)
}

func TestGPXReadsBack(t *testing.T) {
	t.Parallel()
	gpx := write(t, GPX)
	assertGPXHoldsTheDay(t, gpx)
	assert.Contains(t, gpx, `lon="-0.0000001"`)
	assert.NotContains(t, gpx, "no points")
}

func TestGPSBabelReadsTheSamePoints(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("gpsbabel"); err != nil {
		t.Skip("gpsbabel is not installed")
	}
	cmd := exec.CommandContext(t.Context(), "gpsbabel", "-i", "gpx", "-f", "-", "-o", "gpx", "-F", "-")
	cmd.Stdin = strings.NewReader(write(t, GPX))
	rewritten, err := cmd.Output()
	require.NoError(t, err)
	assertGPXHoldsTheDay(t, string(rewritten))
}

func TestGeoJSON(t *testing.T) {
	t.Parallel()
	const name = quotedMarkup
	assert.JSONEq(t, `{"type":"FeatureCollection","features":[
		{"type":"Feature","geometry":{"type":"Point","coordinates":[4,3]},
		 "properties":{"kind":"marker","id":"m","marker_kind":null,"note":null,"name":`+name+`,"time":"2026-05-28T10:00:00Z"}},
		{"type":"Feature","geometry":{"type":"LineString","coordinates":[[-0.0000001,46.5501234],[0.0001,46.5502]]},
		 "properties":{"kind":"track","id":"t","name":`+name+`,"segment":1,"times":["2026-05-28T10:00:00Z","2026-05-28T10:00:01.25Z"],"altitudes_m":[-2.5,null]}},
		{"type":"Feature","geometry":{"type":"Point","coordinates":[0.01,46.56]},
		 "properties":{"kind":"track","id":"t","name":`+name+`,"segment":2,"times":["2026-05-28T11:00:00Z"],"altitudes_m":[null]}},
		{"type":"Feature","geometry":{"type":"LineString","coordinates":[[2,1],[3,1]]},
		 "properties":{"kind":"track","id":"t","name":"unit","segment":1,"times":[null,null],"altitudes_m":[null,null]}}]}`, write(t, GeoJSON))

	var empty strings.Builder
	require.NoError(t, Write(&empty, GeoJSON, Search{}))
	assert.JSONEq(t, `{"type":"FeatureCollection","features":[]}`, empty.String())
}

func TestCSV(t *testing.T) {
	t.Parallel()
	assert.Equal(t, strings.ReplaceAll(`name,time,lat,lon,altitude_m,speed_mps,course_deg,accuracy_m,battery_pct,segment
"'=1+1, ""<b>Zoë</b>"" & ]]>",2026-05-28T10:00:00Z,46.5501234,-0.0000001,-2.5,,,,,1
"'=1+1, ""<b>Zoë</b>"" & ]]>",2026-05-28T10:00:01.25Z,46.5502,0.0001,,,,,81,1
"'=1+1, ""<b>Zoë</b>"" & ]]>",2026-05-28T11:00:00Z,46.56,0.01,,,,,,2
unit,,1,2,,,,,,1
unit,,1,3,,,,,,1
`, "\n", "\r\n"), write(t, CSV))
	for name, want := range map[string]string{"+1": "'+1", "-1": "'-1", "\t@a": "' @a", "a-1": "a-1", "\x1b[2J": " [2J"} {
		assert.Equal(t, want, plainText(name))
	}
}

func TestErrorsEndTheStream(t *testing.T) {
	t.Parallel()
	broken := errors.New("broken")
	unreadable := Track{Name: "a", Points: func(yield func(tracks.Point, error) bool) { yield(tracks.Point{}, broken) }}
	endless := Track{Name: "a", Points: func(yield func(tracks.Point, error) bool) {
		for yield(at(1, 2, ten), nil) {
		}
	}}
	reader, gone := io.Pipe()
	reader.CloseWithError(broken)
	for f := range formats {
		assert.NotEmpty(t, f.ContentType())
		assert.ErrorIs(t, Write(io.Discard, f, Search{Tracks: []Track{unreadable}}), broken)
		assert.ErrorIs(t, Write(gone, f, Search{Tracks: []Track{endless}}), broken)
	}
	assert.ErrorContains(t, Write(new(bytes.Buffer), "shp", Search{}), `"shp": want gpx`)
}
