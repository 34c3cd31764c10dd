package phone

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// fakeCrew knows one tracker, a3, and logs what it is told.
type fakeCrew struct {
	friends []Friend
	err     error
	fixes   []beacons.Fix
	calls   []string
}

func (*fakeCrew) Tracker(token string) (string, bool) { return "a3", token == "secret" }

func (c *fakeCrew) Report(_ context.Context, tracker string, fix beacons.Fix) error {
	c.fixes, c.calls = append(c.fixes, fix), append(c.calls, "fix "+tracker)
	return c.err
}

func (c *fakeCrew) Hear(tracker string) error {
	c.calls = append(c.calls, "heard "+tracker)
	return nil
}

func (c *fakeCrew) RaiseSOS(_ context.Context, tracker string, _ beacons.Fix) error {
	c.calls = append(c.calls, "sos "+tracker)
	return nil
}

func (c *fakeCrew) Friends() []Friend { return c.friends }

func (c *fakeCrew) serve(r *http.Request) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	Handler(c).ServeHTTP(w, r)
	return w
}

type request struct{ target, body string }

func (c *fakeCrew) send(r request) *httptest.ResponseRecorder {
	method := http.MethodPost
	if r.body == "" && strings.Contains(r.target, "?") {
		method = http.MethodGet
	}
	return c.serve(httptest.NewRequest(method, r.target, strings.NewReader(r.body)))
}

var (
	urls = NewURLs("http://127.0.0.1:7677/", "secret")
	when = time.Unix(1780000000, 0).UTC()
)

// One fix at 3.6 knots, as each app says it.
const (
	parameters  = "id=someone-else&timestamp=1780000000&lat=46.55&lon=7.98&speed=3.6&bearing=140&altitude=2061&accuracy=6&batt=81"
	traccarJSON = `{"device_id":"x","location":{"timestamp":"2026-05-28T20:26:40.000Z","battery":{"level":0.81},"extras":{},
		"coords":{"latitude":46.55,"longitude":7.98,"accuracy":6,"speed":1.852,"heading":140,"altitude":2061}}}`
	ownTracksJSON = `{"_type":"location","tid":"X","tst":1780000000,"lat":46.55,"lon":7.98,"acc":6,"alt":2061,"vel":6.6672,"cog":140,"batt":81}`
)

func TestEveryFormGivesTheSameFix(t *testing.T) {
	t.Parallel()
	osmAnd := strings.NewReplacer("{0}", "46.55", "{1}", "7.98", "{2}", "1780000000000",
		"{5}", "1.852", "{6}", "140.0", "{11}", "81").Replace(urls.OsmAndTemplate())
	for name, r := range map[string]request{
		"query":       {urls.Traccar + "?" + parameters, ""},
		"slash":       {urls.Traccar + "/?" + parameters, ""},
		"form":        {urls.Traccar, parameters + "\r\n"},
		"other names": {urls.Traccar, strings.NewReplacer("lat=", "location=", "&lon=", ",", "bearing", "heading").Replace(parameters)},
		"JSON":        {urls.Traccar, traccarJSON},
		"OsmAnd":      {osmAnd + "&accuracy=6", ""},
		"OwnTracks":   {urls.OwnTracks, ownTracksJSON},
		"quoted":      {urls.OwnTracks, strings.Replace(ownTracksJSON, "46.55", `"46.55"`, 1)},
	} {
		var c fakeCrew
		w := c.send(r)
		require.Equal(t, http.StatusOK, w.Code, name)
		require.Equal(t, []string{"fix a3"}, c.calls, name)
		f := c.fixes[0]
		assert.Equal(t, when, f.Time, name)
		assert.InDeltaSlice(t, []float64{46.55, 7.98, 1.852, 140, 6, 81},
			[]float64{f.Lat, f.Lon, *f.SpeedMPS, *f.CourseDeg, *f.AccuracyM, *f.BatteryPct}, 1e-9, name)
		if r.target != urls.OwnTracks {
			assert.Empty(t, w.Body.String(), name)
		}
	}
}

func TestTimes(t *testing.T) {
	t.Parallel()
	for text, want := range map[value]time.Time{
		"1780000000.25": when.Add(250 * time.Millisecond), "1780000000250": when.Add(250 * time.Millisecond),
		"2026-05-28 20:26:40": when, "2026-05-28T22:26:40+02:00": when, "2026-05-28T22:26:40 0200": when,
		"2200000000": time.Unix(2200000000, 0).UTC(), "": {},
	} {
		got, err := text.time()
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
}

func TestUnknownDetailStaysUnknown(t *testing.T) {
	t.Parallel()
	for _, r := range []request{
		{urls.Traccar + "?lat=0&lon=32.5&speed=&batt=NaN", ""},
		{urls.Traccar + "?id=a3&lat=0&lon=32.5&accuracy=0.0&bearing=0.0&altitude=0.0", ""},
		{urls.OwnTracks, `{"_type":"location","lat":0,"lon":32.5,"acc":0,"alt":0,"vel":0,"cog":0}`},
		{urls.OsmAnd + "?lat=0&lon=32.5&altitude=0.0&speed=0.0&bearing=0.0&batt={11}", ""},
		{urls.Traccar, `{"location":{"coords":{"latitude":0,"longitude":32.5,"speed":-1,"heading":-1,"accuracy":-1,"altitude":null},"battery":{"level":-1}}}`},
	} {
		var c fakeCrew
		c.send(r)
		assert.Equal(t, []beacons.Fix{{Position: beacons.Position{Lon: 32.5}}}, c.fixes, r)
	}
}

func TestATrueZeroIsKept(t *testing.T) {
	t.Parallel()
	var c fakeCrew
	c.send(request{urls.Traccar, "id=a3&lat=1&lon=2&speed=0.0&bearing=0.0"})
	c.send(request{urls.Traccar, "lat=1&lon=2&speed=2&bearing=0&altitude=0"})
	c.send(request{urls.Traccar, "lat=1&lon=2&speed=2&bearing=360"})
	north := beacons.Detail{SpeedMPS: new(2 * knot), CourseDeg: new(0.0)}
	assert.Equal(t, beacons.Detail{SpeedMPS: new(0.0)}, c.fixes[0].Detail, "standing still is a speed, and has no course")
	assert.Equal(t, north, c.fixes[2].Detail)
	north.AltitudeM = new(0.0)
	assert.Equal(t, north, c.fixes[1].Detail)
}

func TestAHeightKnownToBeAboveTheEllipsoidIsLeftOut(t *testing.T) {
	t.Parallel()
	ownTracks := func(more string) request {
		return request{urls.OwnTracks, strings.Replace(ownTracksJSON, "{", "{"+more, 1)}
	}
	for name, c := range map[string]struct {
		request
		want *float64
	}{
		"Traccar Client 10":        {request{urls.Traccar, parameters}, new(2061.0)},
		"Traccar Client 9":         {request{urls.Traccar, traccarJSON}, new(2061.0)},
		"OsmAnd":                   {request{urls.OsmAnd + "?lat=1&lon=2&altitude=2061", ""}, new(2061.0)},
		"a script":                 {request{urls.Traccar + "?lat=1&lon=2&altitude=2061", ""}, new(2061.0)},
		"OwnTracks on Android":     {ownTracks(`"created_at":1780000000,"_id":"5f0c1a2b",`), nil},
		"the same, older":          {ownTracks(`"created_at":1780000000,`), nil},
		"OwnTracks on iOS":         {ownTracks(""), new(2061.0)},
		"the same, late, by timer": {ownTracks(`"created_at":1780000009,"t":"t",`), new(2061.0)},
		"the same, with pressure":  {ownTracks(`"created_at":1780000009,"p":79.2,`), new(2061.0)},
	} {
		var crew fakeCrew
		crew.send(c.request)
		require.Len(t, crew.fixes, 1, name)
		assert.Equal(t, c.want, crew.fixes[0].AltitudeM, name)
	}
}

func TestReportsWithNoFreshPositionAreOnlySignsOfLife(t *testing.T) {
	t.Parallel()
	for r, reply := range map[request]string{
		{urls.Traccar + "?id=a3&batt=5", ""}:                                  "",
		{urls.Traccar + "?lat=0&lon=0", ""}:                                   "",
		{urls.OsmAnd + "?lat=91&lon=1", ""}:                                   "",
		{urls.Traccar, parameters + "&valid=false"}:                           "",
		{urls.Traccar, `{"location":{"event":"heartbeat"}}`}:                  "",
		{urls.OwnTracks, ""}:                                                  "[]\n",
		{urls.OwnTracks, `{"_type":"waypoint","lat":1,"lon":2,"tst":3}`}:      "[]\n",
		{urls.OwnTracks, strings.Replace(ownTracksJSON, "{", `{"t":"p",`, 1)}: "[]\n",
	} {
		var c fakeCrew
		w := c.send(r)
		assert.Equal(t, http.StatusOK, w.Code, r)
		assert.Equal(t, reply, w.Body.String(), r)
		assert.Equal(t, []string{"heard a3"}, c.calls, r)
	}
}

func TestSOS(t *testing.T) {
	t.Parallel()
	with, without := []string{"fix a3", "sos a3"}, []string{"heard a3", "sos a3"}
	for body, want := range map[string][]string{
		parameters + "&alarm=sos":                                with,
		strings.Replace(traccarJSON, "{}", `{"alarm":"sos"}`, 1): with,
		`{"location":{"alarm":"sos"}}`:                           without,
		"alarm=sos&lat=0&lon=0":                                  without,
		"alarm=sos&lat=garbled&lon=1":                            without,
		"alarm=lowBattery":                                       {"heard a3"},
	} {
		var c fakeCrew
		c.send(request{urls.Traccar, body})
		assert.Equal(t, want, c.calls, body)
	}

	c := fakeCrew{err: errors.New("disk full")}
	assert.Equal(t, http.StatusServiceUnavailable, c.send(request{urls.Traccar, parameters + "&alarm=sos"}).Code)
	assert.Equal(t, with, c.calls)
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	c := fakeCrew{friends: []Friend{{"b", "Bea", beacons.Fix{Position: beacons.Position{Lat: 1}, Time: when}}}}
	for r, want := range map[request]string{
		{NewURLs("", "guess").OwnTracks, ownTracksJSON}:       "401 unknown tracker",
		{"/t/secret/messages", parameters}:                    "404",
		{urls.Traccar, "lat=46,55&lon=7,98"}:                  `400 latitude "46,55"`,
		{urls.Traccar, "lat=1&lon=2&timestamp=noon"}:          `400 time "noon"`,
		{urls.Traccar, traccarJSON[:40]}:                      "400 bad JSON",
		{urls.OwnTracks, strings.Repeat(" ", MaxBodyBytes+1)}: "413 the body is over the limit of 64 KiB",
	} {
		w := c.send(r)
		assert.Contains(t, fmt.Sprint(w.Code, " ", w.Body), want)
		assert.NotContains(t, w.Body.String(), "Bea")
	}
	chunked := io.MultiReader(strings.NewReader(parameters + strings.Repeat("&", MaxBodyBytes)))
	assert.Equal(t, http.StatusRequestEntityTooLarge, c.serve(httptest.NewRequest(http.MethodPost, urls.Traccar, chunked)).Code)
	assert.Empty(t, c.fixes)
}

func TestFriendsHaveFixTimesAndDistinctInitials(t *testing.T) {
	t.Parallel()
	fix := beacons.Fix{Position: beacons.Position{Lat: 1, Lon: 2}, Time: when}
	moving := fix
	moving.SpeedMPS, moving.CourseDeg, moving.AltitudeM = new(1.1), new(359.7), new(2061.0)
	c := fakeCrew{friends: []Friend{{"c", "Éva Roth", fix}, {"b", "Éva Roth", moving}, {"a3", "Me", fix}, {ID: "d", Name: "No fix"}}}
	assert.JSONEq(t, `[
		{"_type":"card","tid":"ÉR","topic":"owntracks/posse/62","name":"Éva Roth"},
		{"_type":"location","tid":"ÉR","topic":"owntracks/posse/62","tst":1780000000,"lat":1,"lon":2,"vel":4,"cog":0,"alt":2061},
		{"_type":"card","tid":"É2","topic":"owntracks/posse/63","name":"Éva Roth"},
		{"_type":"location","tid":"É2","topic":"owntracks/posse/63","tst":1780000000,"lat":1,"lon":2}]`,
		c.send(request{urls.OwnTracks, ownTracksJSON}).Body.String())
}

func TestSetupLinks(t *testing.T) {
	t.Parallel()
	const name = "Ann & Bo?"
	link, err := url.Parse(urls.TraccarSetup(name))
	require.NoError(t, err)
	assert.Equal(t, "127.0.0.1:7677/t/secret/traccar", link.Host+link.Path)
	assert.Equal(t, url.Values{
		"id": {name}, "accuracy": {"high"}, "interval": {"30"}, "distance": {"0"}, "stop_detection": {"false"}, "buffer": {"true"},
	}, link.Query())

	link, err = url.Parse(urls.OwnTracksSetup(name))
	require.NoError(t, err)
	assert.Equal(t, "owntracks/config", link.Scheme+link.Path)
	config, err := base64.StdEncoding.DecodeString(link.Query().Get("inline"))
	require.NoError(t, err)
	assert.JSONEq(t, `{"_type":"configuration","mode":3,"monitoring":2,"tid":"AB","extendedData":true,
		"locatorInterval":30,"moveModeLocatorInterval":30,"locatorDisplacement":50,
		"url":"http://127.0.0.1:7677/t/secret/owntracks"}`, string(config))
}

func FuzzRequests(f *testing.F) {
	for _, body := range []string{parameters, traccarJSON, ownTracksJSON} {
		f.Add(body)
	}
	f.Fuzz(func(t *testing.T, body string) {
		var c fakeCrew
		for _, target := range []string{urls.Traccar, urls.OsmAnd, urls.OwnTracks} {
			c.send(request{target, body})
		}
		for _, fix := range c.fixes {
			require.NoError(t, fix.Validate())
			_, err := json.Marshal(fix) // refuses NaN, and years beyond 9999
			require.NoError(t, err)
		}
	})
}
