package web

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
)

func TestAPlaceIsSaidBack(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	const south = `{"lat": -33.5, "lon": -70.25, "text": "33.50000°S 70.25000°W",
		"utm": "19H 383889 6292581", "mgrs": "19H CC 83889 92581", "warning": null}`
	assert.JSONEq(t, south, ana.call(t, "GET", "/place?at=S33+30+W70+15", nil).body)
	assert.JSONEq(t, south, ana.call(t, "GET", "/place?lat=-33.5&lon=-70.25", nil).body)

	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	assert.Contains(t, ana.call(t, "GET", "/place?at=46.55,7.98", nil).body, `"warning":null`)
	assert.Regexp(t, `far from the whole crew.*Did you mean 46.55000°N 7.98000°E`, ana.call(t, "GET", "/place?at=7.98,46.55", nil).body)

	for query, cause := range map[string]string{
		"": "give a place", "lat=46": "give a place", "lat=46&lon=7&at=46.5,7.9": "give a place",
		"lat=46,5&lon=7": "must be a number", "lat=NaN&lon=7": "latitude", "lat=0&lon=0": "no fix",
	} {
		got := ana.call(t, "GET", "/place?"+query, nil)
		assert.Equal(t, http.StatusBadRequest, got.code, query)
		assert.Contains(t, got.body, cause, query)
	}
}

func TestAShortReferenceGoesByTheCrew(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	got := ana.call(t, "GET", "/place?at=218+556", nil)
	assert.Equal(t, http.StatusBadRequest, got.code)
	assert.Contains(t, got.body, "give the zone and the square too")
	assert.Contains(t, ana.call(t, "GET", "/place?at=85,10.5", nil).body, `"utm":null,"mgrs":null`)

	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	assert.Contains(t, ana.call(t, "GET", "/place?at=218+556", nil).body, `"utm":"32T 421850 5155650","mgrs":"32T MS 21850 55650"`)
	ana.call(t, "POST", "/markers", strings.NewReader(`{"name": "Clue", "at": "MS 218 556"}`))
	require.Len(t, ana.node.Markers(), 1)
	assert.Less(t, ana.node.Markers()[0].DistanceM(beacons.Position{Lat: 46.54987, Lon: 7.98058}), 2.0)
}

func TestNoRouteTakesADoubtfulPlace(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	for _, at := range []string{"46.55 - 7.98", "N46 33.5", "46 33.5 N", "46,55", "0046.50N/00032.40E"} {
		for _, got := range []answer{
			ana.call(t, "GET", "/place?at="+url.QueryEscape(at), nil),
			ana.call(t, "POST", "/fix", strings.NewReader(`{"at": "`+at+`"}`)),
			ana.call(t, "POST", "/markers", strings.NewReader(`{"name": "Clue", "at": "`+at+`"}`)),
		} {
			assert.Equal(t, http.StatusBadRequest, got.code, at)
			assert.Contains(t, got.body, at)
		}
	}
	assert.Empty(t, ana.node.Markers())
	assert.Nil(t, ana.node.Who()[0].Fix)
}

func TestAFixedPlaceFarFromEveryoneElseIsAWarning(t *testing.T) {
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	swapped := beacons.Fix{Position: beacons.Position{Lat: hut.Lon, Lon: hut.Lat}}
	source := gps.Status{Kind: "fixed", Connected: true, LastFix: swapped}
	s := &server{Config: Config{Node: ana.node, GPS: func() gps.Status { return source }}}
	require.NoError(t, ana.node.Report(swapped))
	assert.Empty(t, s.fixedPlaceWarnings())

	bea, err := ana.node.AddTracker(t.Context(), "Bea")
	require.NoError(t, err)
	require.NoError(t, ana.node.ReportTracker(t.Context(), bea.ID, beacons.Fix{Position: hut}))
	assert.Regexp(t, `^--gps puts us at 7.96100°N 46.58500°E.*Did you mean 46.58500°N 7.96100°E`, strings.Join(s.fixedPlaceWarnings(), ""))

	source.Kind = "serial"
	assert.Empty(t, s.fixedPlaceWarnings(), "a receiver makes no slips")
}
