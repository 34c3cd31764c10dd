package web

import (
	"io"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// fromHut is a place some metres east and north of the hut.
func fromHut(eastM, northM float64) beacons.Position {
	const degreeM = 111_195
	return beacons.Position{Lat: hut.Lat + northM/degreeM, Lon: hut.Lon + eastM/degreeM/math.Cos(hut.Lat*math.Pi/180)}
}

var oblong = []beacons.Position{fromHut(0, 0), fromHut(400, 0), fromHut(400, 200), fromHut(0, 200)}

// addArea makes an area, and gives it to some people.
func (s *site) addArea(t testing.TB, name string, corners []beacons.Position, people ...string) api.Shape {
	t.Helper()
	edit := api.ShapeEdit{Name: name, Shape: api.Area, Points: each(corners, func(p beacons.Position) []float64 { return []float64{p.Lat, p.Lon} })}
	if people != nil {
		edit.Assigned = &people
	}
	return s.changeShape(t, edit)
}

func (s *site) changeShape(t testing.TB, edit api.ShapeEdit) api.Shape {
	t.Helper()
	edited, err := s.EditShape(t.Context(), edit)
	require.NoError(t, err)
	return edited.Shape
}

// choose sets a field that has a picker of the browser's own.
func (b browser) choose(selector, value string) {
	b.t.Helper()
	b.sees(selector, "")
	b.run(`Object.assign(q(%q), { value: %q }).dispatchEvent(new Event("change"))`, selector, value)
}

// export returns a file from the Node panel, once downloads are caught.
func (b browser) export(format string) string {
	b.t.Helper()
	b.run("window.saved = null")
	b.click(`[data-export="` + format + `"]`)
	b.until("window.saved")
	return eval[string](b, "window.saved.text()")
}

func TestPageSendsOnlyWhatWasChangedInAShape(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		id := ana.addArea(t, "Meadow", oblong).ID
		f := b.open(ana)
		b.openTab("map")
		b.look(fromHut(200, 100), 16)
		eventually(t, "its outline is drawn", func() bool { return b.trailAt(fromHut(200, 0)) })
		b.press(b.pixel(fromHut(80, 40)))
		b.clickOn(".row.shape.selected button", "Assign")
		b.enter("#shape-name", "Pasture")
		b.enter("#shape-note", strings.Repeat("é", 200))

		ana.changeShape(t, api.ShapeEdit{ID: id, Status: new("searching"), SweepM: new(35.0)})
		b.until(`q(".pin.shape").textContent.includes("searching")`)
		b.click("#shape-form .primary")
		b.inSight("#shape-form .fault", "300")
		assert.Equal(t, "Pasture", b.value("#shape-name"))

		sent := make(chan string, 1)
		f.meddle("POST /plan", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			body, _ := io.ReadAll(r.Body) // If it is cut short, the comparison fails.
			sent <- string(body)
			r.Body = io.NopCloser(strings.NewReader(string(body)))
			site.ServeHTTP(w, r)
		})
		b.enter("#shape-note", "Steep")
		b.click("#shape-form .primary")
		b.sees(".row.shape", "Pasture")
		b.sees(".row.shape .range", "searching")
		assert.JSONEq(t, `{"id": "`+id+`", "name": "Pasture", "note": "Steep"}`, <-sent)

		b.clickOn(".row.shape button", "Delete")
		b.click("#ask-yes")
		b.until(`!q(".pin.shape")`)
		eventually(t, "its outline is gone", func() bool { return !b.trailAt(fromHut(200, 0)) })
	})
}

func TestPageTellsOfEachAssignmentOnce(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ben := newSite(t, "Ben", ana, Config{})
		ben.addArea(t, "Alp", oblong, "Ben")
		b.open(ana)
		id := ben.addArea(t, "Wood", oblong, "Ana").ID
		b.inSight("#assigned", "Ben assigned “Wood” to you.")
		b.reload()
		b.click("#assigned-seen")

		ben.changeShape(t, api.ShapeEdit{ID: id, Status: new("done")})
		b.openTab("markers")
		b.sees(".row.shape .range", "done")
		assert.Equal(t, []string{"Wood", "Alp"}, eval[[]string](b, `all(".row.shape bdi").map((e) => e.textContent)`))
		assert.True(t, eval[bool](b, `q("#assigned").hidden`))

		ben.changeShape(t, api.ShapeEdit{ID: id, Assigned: &[]string{"Ana", "Ben"}})
		b.inSight("#assigned", "to you and Ben.")
	})
}

func TestPageKeepsThePlansMarkupAsText(t *testing.T) {
	const name, note = `<img src=x onerror=alert(1)>`, `</textarea><script>hello</script>`
	b := newChromium(t).newBrowser(t, phoneScreen)
	t.Parallel()
	ana := newSite(t, "<u>Ana", nil, Config{})
	ana.changeShape(t, api.ShapeEdit{ID: ana.addArea(t, name, oblong, "<u>Ana").ID, Note: new(note)})
	_, err := ana.NewMarker(t.Context(), api.Mark{Name: "Hat", Place: api.Place{At: "46.585, 7.96"}, Kind: new("constructor"), Note: new(note)})
	require.NoError(t, err)
	b.open(ana)
	b.sees("#assigned", "<u>Ana assigned “"+name)
	b.sees(".pin.shape", name)
	b.openTab("markers")
	b.clickOn(".row.marker button", "Hat constructor")
	b.sees(".row.marker.selected", note)
	b.clickOn(".row.shape button", name)
	b.sees(".row.shape p", note)
	b.clickOn(".row.shape button", "Assign")
	b.sees("#searchers", "<u>Ana")
	assert.Equal(t, note, b.value("#shape-note"))
	assert.True(t, eval[bool](b, `all("aside > section, nav, #notices").every((e) => e.scrollWidth <= e.clientWidth)`), "all of it fits")
	b.clickOn("#shape-form button", "Cancel")
	b.click("#open-record")
	b.sees("#entries", name)
	assert.Zero(t, eval[int](b, `all("body :is(img, script, u)").length`))
}

func TestPageHoldsAllButPeopleAndThePlanToARangeOfTime(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ana.addArea(t, "Meadow", oblong, "Ana")
		// She crossed it five hours ago in the south, and has just crossed it in the north.
		for _, walk := range []struct {
			ago    time.Duration
			northM float64
		}{{5 * time.Hour, 50}, {10 * time.Minute, 150}} {
			for i := range 5 {
				require.NoError(t, ana.Fix(t.Context(), fromHut(100*float64(i), walk.northM), time.Now().Add(time.Duration(i)*time.Minute-walk.ago)))
			}
		}
		require.NoError(t, ana.Mark(t.Context(), "Glove", hut))
		_, err := ana.node.EditMarker(t.Context(), node.MarkerEdit{Name: "Shaft", At: new(fromHut(300, 100)), Kind: new("hazard")})
		require.NoError(t, err)
		b.open(ana)
		b.click("#assigned-seen")
		b.openTab("markers")
		shows := func(share string, south, north bool) {
			t.Helper()
			b.until(`/ %s%% swept/.test(q(".row.shape").textContent)`, share)
			b.look(fromHut(200, 100), 16)
			eventually(t, "those walks are drawn", func() bool { return b.trailAt(fromHut(60, 50)) == south && b.trailAt(fromHut(60, 150)) == north })
		}
		shows("(19|20)", true, true)

		b.choose("#span-choice", "3")
		b.inSight("#span", "Showing only the last 3 hours.")
		shows("(9|10)", false, true)
		b.sees(".pin", "Glove")

		b.choose("#span-choice", "typed")
		b.choose("#span-to", time.Now().Add(-4*time.Hour).Format("2006-01-02T15:04"))
		shows("(9|10)", true, false)
		b.until(`all(".pin.marker").length === 1 && all(".row.marker").length === 1 && q('.pin[data-kind="hazard"]') && q(".pin.me") && q(".pin.shape")`)
		b.click("#open-record")
		b.sees("#record-empty", "Nothing was logged")
		b.catchDownloads()
		b.openTab("node")
		assert.NotContains(t, b.export("gpx"), "Glove")
		assert.Contains(t, b.export("gpx"), "Shaft")

		b.click("#span-clear")
		assert.Contains(t, b.export("gpx"), "Glove")

		b.openTab("markers")
		b.choose("#span-choice", "1")
		b.click("#new-line")
		preview, err := ana.PreviewOperation(t.Context(), "Second")
		require.NoError(t, err)
		require.NoError(t, ana.BeginOperation(t.Context(), api.HandOver{Name: "Second", Recipients: preview.Recipients}))
		b.until(`q("#span").hidden && q("#placer").hidden && !q(".pin.shape") && !q(".row.shape")`)
		eventually(t, "the strips are gone", func() bool { return !b.trailAt(fromHut(60, 150)) })
	})
}
