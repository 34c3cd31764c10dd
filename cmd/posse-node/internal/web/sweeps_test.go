package web

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// meadow is 222 m from south to north, and 230 m from west to east.
var meadow = node.Outline{Area: true, Points: []beacons.Position{
	{Lat: 46.584, Lon: 7.96}, {Lat: 46.586, Lon: 7.96}, {Lat: 46.586, Lon: 7.963}, {Lat: 46.584, Lon: 7.963},
}}

var lastYear = time.Now().AddDate(-1, 0, 0).Truncate(time.Hour).UTC()

// crossMeadow imports a walk from west to east, with a point a minute. It is in the meadow from the third to the sixth.
func (s *site) crossMeadow(t *testing.T, name string, lat float64) {
	t.Helper()
	var walk []node.Point
	for i := range 8 {
		at := beacons.Position{Lat: lat, Lon: 7.958 + 0.001*float64(i)}
		walk = append(walk, node.Point{Fix: beacons.Fix{Position: at, Time: lastYear.Add(time.Duration(i) * time.Minute)}})
	}
	_, err := s.node.Import(t.Context(), name, walk)
	require.NoError(t, err)
}

// minutes is the query for a part of that walk.
func minutes(from, to time.Duration) string {
	return api.Scope{Span: api.Span{From: lastYear.Add(from * time.Minute), To: lastYear.Add(to * time.Minute)}}.Query().Encode()
}

func listAt[T any](t *testing.T, s *site, path string) (list []T) {
	t.Helper()
	got := s.call(t, http.MethodGet, path, nil)
	require.Equal(t, http.StatusOK, got.code, got.body)
	require.NoError(t, json.Unmarshal([]byte(got.body), &list))
	return list
}

func TestSweepsFollowEveryChange(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	edit := func(e node.ShapeEdit) {
		_, _, err := ana.node.EditShape(t.Context(), e)
		require.NoError(t, err)
	}
	const strip, disc = 20 / 222.3, math.Pi * 10 * 10 / 222.3 / 229.9
	swept := func(query string, want float64, strips int, why string) {
		t.Helper()
		sweeps := listAt[api.Sweep](t, ana, "/sweeps?"+query)
		require.Len(t, sweeps, 1)
		assert.InDelta(t, want, *sweeps[0].Swept, 0.001, why)
		assert.Len(t, sweeps[0].Strips, strips, why)
	}
	edit(node.ShapeEdit{Name: "Meadow", Outline: &meadow})
	assert.Equal(t, "[]\n", ana.call(t, http.MethodGet, "/sweeps", nil).body)

	ana.crossMeadow(t, "Dogs", 46.5855)
	edit(node.ShapeEdit{Name: "Meadow", Assigned: &[]string{"Ana"}})
	swept("", 0, 0, "another's track")
	ana.crossMeadow(t, "ana", 46.5842)
	swept("", strip, 1, "a file with her name")
	ana.crossMeadow(t, "ana", 46.5845)
	swept("", 2*strip, 2, "and one with a number")
	swept(minutes(0, 3), 2*strip/3+disc, 2, "a third of the way")
	require.Equal(t, http.StatusNoContent, ana.call(t, http.MethodPost, "/fix", strings.NewReader(`{"lat":46.585,"lon":7.961}`)).code)
	swept("", 2*strip+disc, 3, "a fix of her own")

	edit(node.ShapeEdit{Name: "Meadow", Assigned: &[]string{"Dogs"}})
	swept("", strip, 1, "other people")
	edit(node.ShapeEdit{Name: "Meadow", SweepM: new(40.0)})
	swept("", 2*strip, 1, "another width")
	ana.crossMeadow(t, "Dogs", 46.5848)
	swept("", 4*strip, 2, "their second receiver")
	require.NoError(t, ana.RemoveTrack(t.Context(), ana.node.Plan()[0].Assigned[0].ID))
	sweeps, err := Sweeps(t.Context(), ana.node, ana.node.Plan(), api.Span{})
	require.NoError(t, err)
	assert.Zero(t, *sweeps[0].Swept, "a removed track")

	edit(node.ShapeEdit{Name: "Edge", Outline: &node.Outline{Points: meadow.Points[:2]}, Assigned: &[]string{"Ana"}})
	line := listAt[api.Sweep](t, ana, "/sweeps")[0]
	assert.Nil(t, line.Swept)
	assert.Len(t, line.Strips, 2)

	require.NoError(t, ana.node.BeginOperation(t.Context(), "second"))
	assert.Empty(t, listAt[api.Sweep](t, ana, "/sweeps"))
	assert.Equal(t, line, listAt[api.Sweep](t, ana, "/sweeps?operation=first")[0])
}

func TestARangeOfTimeFiltersTrailsAndExports(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ana.crossMeadow(t, "Dogs", 46.5855)
	_, _, err := ana.node.EditShape(t.Context(), node.ShapeEdit{Name: "Meadow", Outline: &meadow})
	require.NoError(t, err)
	require.NoError(t, ana.node.Mark(t.Context(), "Glove", hut))

	trails := listAt[api.Trail](t, ana, "/trails?"+minutes(2, 5))
	require.Len(t, trails, 1)
	require.Len(t, trails[0].Segments, 1)
	require.Len(t, trails[0].Segments[0], 4)
	assert.Equal(t, 7.96, trails[0].Segments[0][0][1])
	assert.InDelta(t, time.Since(lastYear).Seconds()-120, trails[0].Segments[0][0][2], 60)
	assert.Empty(t, listAt[api.Trail](t, ana, "/trails?"+minutes(8, 9)))

	for format, name := range map[string]string{"gpx": ".gpx", "geojson": ".geojson", "csv": ".csv", "kml": ".kml", "caltopo": ".json"} {
		whole := ana.call(t, http.MethodGet, "/export?format="+format, nil)
		part := ana.call(t, http.MethodGet, "/export?format="+format+"&"+minutes(1, 5), nil)
		assert.Equal(t, "attachment; filename=posse"+name, part.header.Get("Content-Disposition"))
		for text, want := range map[string][2]bool{
			"7.958": {true, false}, "7.959": {true, true}, "7.964": {true, false},
			"Glove": {format != "csv", false}, "Meadow": {format != "csv", format != "csv"},
		} {
			assert.Equal(t, want, [2]bool{strings.Contains(whole.body, text), strings.Contains(part.body, text)}, "%s in %s", text, format)
		}
	}
	for _, path := range []string{"/trails?", "/sweeps?", "/export?format=kml&"} {
		assert.Equal(t, http.StatusBadRequest, ana.call(t, http.MethodGet, path+"from=noon", nil).code, path)
		assert.Equal(t, http.StatusBadRequest, ana.call(t, http.MethodGet, path+minutes(2, 1), nil).code, path)
	}
}

func TestSweepingThatTakesTooLongIsGivenUp(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ana.crossMeadow(t, "Team", 46.585)
	ana.addArea(t, "Meadow", meadow.Points, "Team")
	w := httptest.NewRecorder()
	hasty := sweeping(0, func(w http.ResponseWriter, r *http.Request) error { return getSweeps(ana.node, w, r) })
	hasty.ServeHTTP(w, httptest.NewRequest("GET", "/sweeps", nil))
	assert.Equal(t, http.StatusServiceUnavailable, w.Code)
	assert.Contains(t, w.Body.String(), "a shorter range")
	assert.Len(t, listAt[api.Sweep](t, ana, "/sweeps")[0].Strips, 1, "the next request is answered")
}
