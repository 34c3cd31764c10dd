package web

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var longAgo = time.Date(2015, 6, 1, 10, 0, 0, 0, time.UTC)

// trk is a GPX track that goes north along a meridian. With no step it has no times.
func trk(lon float64, points int, from time.Time, step time.Duration) string {
	text := "<trk><trkseg>"
	for i := range points {
		text += fmt.Sprintf(`<trkpt lat="%.4f" lon="%v">`, 46.5+float64(i)/1e4, lon)
		if step > 0 {
			text += "<time>" + from.Add(time.Duration(i)*step).Format(time.RFC3339) + "</time>"
		}
		text += "</trkpt>"
	}
	return text + "</trkseg></trk>"
}

func wpt(name string, lat float64) string {
	return fmt.Sprintf(`<wpt lat="%v" lon="7.9"><name>%s</name></wpt>`, lat, name)
}

// wire is an answer as a script reads it.
func wire[T any](t *testing.T, got answer) (v T) {
	t.Helper()
	require.Equal(t, http.StatusOK, got.code, got.body)
	require.NoError(t, json.Unmarshal([]byte(got.body), &v))
	return v
}

type listedTrack struct {
	ID, Name       string
	Imported, Ours bool
}

type importResult struct {
	Points, Added, Markers int
	Tracks                 []listedTrack
	Notes                  []string
}

func (s *site) handIn(t *testing.T, as string, parts ...string) importResult {
	t.Helper()
	file := strings.NewReader("<gpx>" + strings.Join(parts, "\n") + "</gpx>")
	return wire[importResult](t, s.call(t, "POST", "/import?as="+url.QueryEscape(as), file))
}

type drawnTrail struct {
	Name     string
	Imported bool
	Segments [][][3]float64
}

// drawn gives the longitude and the length of each line on the map, by name.
func (s *site) drawn(t *testing.T) map[string][]string {
	t.Helper()
	lines := map[string][]string{}
	for _, trail := range wire[[]drawnTrail](t, s.call(t, "GET", "/trails", nil)) {
		for _, segment := range trail.Segments {
			for _, p := range segment {
				require.Equal(t, segment[0][1], p[1], "a line of %s runs between two teams", trail.Name)
			}
			lines[trail.Name] = append(lines[trail.Name], fmt.Sprint(segment[0][1], "×", len(segment)))
		}
	}
	return lines
}

func TestEveryImportIsDrawnAsALine(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ana.handIn(t, "old", trk(7.1, 5, longAgo, time.Second))
	ana.handIn(t, "untimed", trk(7.2, 5, longAgo, 0))
	ana.handIn(t, "sparse", trk(7.3, 5, time.Now().Add(-2*time.Hour), 20*time.Minute))
	ana.handIn(t, "one time", trk(7.4, 40, longAgo, time.Nanosecond))
	paused := trk(7.5, 5, longAgo, time.Second) + trk(7.5, 5, longAgo.Add(time.Hour), time.Second)
	ana.handIn(t, "paused", strings.Replace(paused, "</trkseg></trk><trk><trkseg>", "", 1))
	assert.Equal(t, map[string][]string{
		"old": {"7.1×5"}, "untimed": {"7.2×5"}, "sparse": {"7.3×5"}, "one time": {"7.4×40"}, "paused": {"7.5×5", "7.5×5"},
	}, ana.drawn(t))
	for _, trail := range wire[[]drawnTrail](t, ana.call(t, "GET", "/trails", nil)) {
		assert.True(t, trail.Imported)
		assert.Equal(t, trail.Name == "untimed", trail.Segments[0][0][2] == -1)
	}
	last := map[string]string{}
	for _, row := range ana.exportRows(t) {
		last[row[0]] = row[9]
	}
	assert.Equal(t, map[string]string{"old": "1", "untimed": "1", "sparse": "1", "one time": "1", "paused": "2"}, last, "an export agrees")
}

func TestTracksThatOverlapInTimeStayApart(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	west, east := trk(7.901, 6, longAgo, 10*time.Second), trk(7.902, 6, longAgo.Add(time.Second), 10*time.Second)
	got := ana.handIn(t, "file", west, east)
	ana.handIn(t, "twice", west)
	ana.handIn(t, "twice", east)
	ana.handIn(t, "twice", trk(7.903, 6, longAgo.Add(time.Hour), time.Second))
	assert.Equal(t, map[string][]string{
		"file": {"7.901×6"}, "file (2)": {"7.902×6"}, "twice": {"7.901×6", "7.903×6"}, "twice (2)": {"7.902×6"},
	}, ana.drawn(t))
	require.Len(t, got.Tracks, 2)
	assert.Contains(t, strings.Join(got.Notes, " "), "overlaps in time with another of that name, so it is called “file (2)”")

	assert.Zero(t, ana.handIn(t, "file", east, west).Added)
	longer := ana.handIn(t, "file", trk(7.902, 8, longAgo.Add(time.Second), 10*time.Second))
	assert.Equal(t, 2, longer.Added)
	assert.Equal(t, got.Tracks[1:], longer.Tracks)
}

func TestTheCrewRenamesAndRemovesAnImport(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ben := newSite(t, "Ben", ana, Config{})
	listed := func(s *site) []listedTrack { return wire[[]listedTrack](t, s.call(t, "GET", "/tracks", nil)) }
	assert.Empty(t, listed(ana))
	walk := trk(7.1, 3, longAgo, time.Second)
	id := ana.handIn(t, "Team 3", walk).Tracks[0].ID
	eventually(t, "Ben has it", func() bool { return len(listed(ben)) == 1 })
	assert.Equal(t, []listedTrack{{id, "Team 3", true, true}}, listed(ana))

	require.NoError(t, ben.RenameTrack(t.Context(), id, "Dogs"))
	assert.Equal(t, []listedTrack{{id, "Dogs", true, false}}, listed(ben))
	eventually(t, "Ana has the name", func() bool { return listed(ana)[0].Name == "Dogs" })
	assert.Zero(t, ana.handIn(t, "Dogs", walk).Added)

	require.NoError(t, ana.RemoveTrack(t.Context(), id))
	eventually(t, "it is gone for Ben", func() bool { return len(listed(ben)) == 0 })
	assert.Empty(t, ben.drawn(t))
	assert.Empty(t, ben.exportRows(t))

	assert.Equal(t, 2, ana.handIn(t, "Team 3", trk(7.1, 2, longAgo, time.Second)).Added)
	eventually(t, "Ben has the new one, and none of the old", func() bool {
		return assert.ObjectsAreEqual(map[string][]string{"Team 3": {"7.1×2"}}, ben.drawn(t))
	})

	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	assert.ErrorContains(t, ana.RemoveTrack(t.Context(), ana.node.Status().ID), "was not imported")
	assert.ErrorContains(t, ana.RenameTrack(t.Context(), id, "Back"), "there is no track")
}

func TestWaypointsBecomeMarkersAndMoveNone(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	require.NoError(t, ana.Mark(t.Context(), "clue", hut))
	long := strings.Repeat("é", 40)
	file := []string{
		wpt("Clue", 46.1), wpt("Clue", 46.2), wpt("Car\n park", 46.3), wpt("", 46.4), wpt(long, 46.5), wpt(long+"x", 46.6),
		`<rte><rtept lat="1" lon="2"/></rte>`, trk(7.1, 3, longAgo, time.Second),
	}
	markers := func() map[string]float64 {
		all, err := ana.Markers(t.Context())
		require.NoError(t, err)
		lats := map[string]float64{}
		for _, m := range all {
			lats[m.Name] = m.Lat
		}
		return lats
	}
	got := ana.handIn(t, "Team 3", file...)
	want := map[string]float64{
		"clue": hut.Lat, "Clue (2)": 46.1, "Clue (3)": 46.2, "Car park": 46.3, "Waypoint": 46.4, long[:64]: 46.5, long[:60] + " (2)": 46.6,
	}
	assert.Equal(t, want, markers())
	assert.Equal(t, 6, got.Markers)
	assert.Contains(t, got.Notes[0], "A line with no name is left out")
	assert.Contains(t, strings.Join(got.Notes, " "), "marked as “Clue (2)”, “Clue (3)”")

	require.NoError(t, ana.Unmark(t.Context(), "clue"))
	delete(want, "clue")
	again := ana.handIn(t, "Team 3", file...)
	assert.Zero(t, again.Markers+again.Added)
	assert.Equal(t, want, markers())
}

func TestHundredsOfWaypointsStayOffTheRadio(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	var many []string
	for i := range 101 {
		many = append(many, wpt(fmt.Sprint("Cache ", i), 46+float64(i)/1000))
	}
	alone, beside := ana.handIn(t, "caches", many...), ana.handIn(t, "walk", append(many, trk(7.1, 3, longAgo, 0))...)
	assert.Equal(t, []int{101, 3}, []int{alone.Points, beside.Points})
	assert.Equal(t, []string{"Waypoints taken as unjoined points without names, since at most 100 in a file become markers: 101."}, alone.Notes)
	assert.Equal(t, []string{"Waypoints left out, since at most 100 in a file become markers: 101."}, beside.Notes)
	assert.Empty(t, ana.node.Markers())

	most := ana.handIn(t, "caches", many[:100]...)
	assert.Len(t, ana.node.Markers(), 100)
	require.Len(t, most.Notes, 1)
	assert.Regexp(t, `^By radio alone, .* may take \d+ minutes`, most.Notes[0])
}
