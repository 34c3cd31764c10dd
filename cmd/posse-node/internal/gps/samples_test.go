package gps

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// sample reads one of the real files that are kept beside the repository.
func sample(t *testing.T, name string) string {
	t.Helper()
	const dir = "../../../../../shared/samples"
	if _, err := os.Stat(dir); err != nil {
		t.Skipf("third-party sample files are not part of the repository: %v", err)
	}
	data, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(data)
}

type referencePoint struct {
	Lat, Lon           float64
	Ele, AltMSL, Speed *float64
	Time               time.Time
	Name               string
}

type reference struct {
	Count       int
	First, Last referencePoint
}

type manifestEntry struct {
	File     string
	GPSBabel struct {
		reference
		Trkpt, Rtept, Wpt reference
	}
	Gpxpy struct {
		Segments [][]int `json:"segment_sizes"`
	}
	RMC  struct{ A int } `json:"rmc_status_counts"`
	GPSD struct {
		reference
		File  string
		Times int `json:"distinct_fix_times"`
	} `json:"gpsd_reference"`
}

func (want referencePoint) check(t *testing.T, got beacons.Fix) {
	t.Helper()
	assert.InDeltaSlice(t, []float64{want.Lat, want.Lon}, []float64{got.Lat, got.Lon}, 1e-6)
	assert.Equal(t, want.Time, got.Time)
	if want.AltMSL != nil {
		want.Ele = want.AltMSL
	}
	if want.Ele == nil {
		assert.Nil(t, got.AltitudeM)
	} else if assert.NotNil(t, got.AltitudeM) {
		assert.InDelta(t, *want.Ele, *got.AltitudeM, 0.001)
	}
	if want.Speed != nil && assert.NotNil(t, got.SpeedMPS) {
		assert.InDelta(t, *want.Speed, *got.SpeedMPS, 0.001)
	}
}

func TestSamples(t *testing.T) {
	t.Parallel()
	var manifest struct{ Samples []manifestEntry }
	require.NoError(t, json.Unmarshal([]byte(sample(t, "manifest.json")), &manifest))
	require.NotEmpty(t, manifest.Samples)
	for _, entry := range manifest.Samples {
		t.Run(entry.File, func(t *testing.T) {
			track, err := read(sample(t, entry.File))
			require.NoError(t, err)
			assert.Zero(t, track.Skipped)
			if strings.HasPrefix(entry.File, "gpx/") {
				entry.checkGPX(t, recording{track})
			} else {
				entry.checkGPSD(t)
				entry.checkNMEA(t, slices.Collect(track.Points))
			}
		})
	}
}

func (e manifestEntry) checkGPX(t *testing.T, track recording) {
	ref := e.GPSBabel
	require.Len(t, track.Markers, ref.Wpt.Count)
	if n := ref.Wpt.Count; n > 0 {
		ref.Wpt.First.check(t, track.Markers[0].Fix)
		assert.Equal(t, ref.Wpt.Last.Name, track.Markers[n-1].Name)
	}
	kinds := []reference{ref.Trkpt, ref.Rtept, ref.Wpt}
	want := kinds[slices.IndexFunc(kinds, func(r reference) bool { return r.Count > 0 })]
	switch e.File {
	case "gpx/osmand-empty-ele.gpx": // GPSBabel makes 0 of it
		want.First.Ele, want.Last.Ele = nil, nil
	case "gpx/derived-latin1-bytes.gpx":
		assert.Equal(t, "Schärding", track.Markers[11].Name)
	}
	points := track.way()
	require.Len(t, points, want.Count)
	want.First.check(t, points[0].Fix)
	want.Last.check(t, points[want.Count-1].Fix)

	next := 0
	for _, size := range slices.Concat(e.Gpxpy.Segments...) {
		for i, p := range points[next : next+size] {
			assert.Equal(t, i == 0, p.Break)
		}
		next += size
	}
}

func (e manifestEntry) checkNMEA(t *testing.T, points []tracks.Point) {
	require.Len(t, points, e.RMC.A)
	first, last := e.GPSBabel.First, e.GPSBabel.Last
	switch e.File {
	case "nmea/sl869.nmea": // GPSBabel drops a point
		first, last = e.GPSD.First, e.GPSD.Last
	case "nmea/april6_2019.nmea": // GPSBabel says 2099; an import keeps the receiver's 1999
		first.Time, last.Time = first.Time.AddDate(-100, 0, 0), last.Time.AddDate(-100, 0, 0)
	case "nmea/neo-m8n.nmea":
		// GPSBabel starts from a sentence with no RMC, and both references end
		// at the last position but one. gpsd dates it a rollover late.
		assert.Equal(t, first.Time.Add(time.Second), points[0].Time)
		assert.Equal(t, last.Time, points[len(points)-1].Time)
		e.GPSD.Last.Time = e.GPSD.Last.Time.Add(-rollover)
		e.GPSD.Last.check(t, points[len(points)-2].Fix)
		return
	}
	first.check(t, points[0].Fix)
	last.check(t, points[len(points)-1].Fix)
}

func (e manifestEntry) checkGPSD(t *testing.T) {
	var g gpsd
	for line := range strings.Lines(sample(t, e.GPSD.File)) {
		require.NoError(t, g.decode(line))
	}
	g.flush()
	fixes := g.take()
	require.Len(t, fixes, e.GPSD.Times)
	e.GPSD.Last.check(t, fixes[len(fixes)-1])
}

func TestRealRolloverLive(t *testing.T) {
	t.Parallel()
	clock := time.Date(2019, 4, 7, 0, 3, 0, 0, time.UTC)
	reports, status := hear(t, &nmea{}, clock, sample(t, "nmea/april6_2019.nmea"))
	require.Len(t, reports, 2)
	assert.Equal(t, time.Date(2019, 4, 7, 0, 2, 31, 420e6, time.UTC), reports[1].Time)
	assert.InDelta(t, 48.483341667, reports[1].Lat, 1e-6)
	assert.True(t, status.WrongDate)
}
