package web

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// importFile chooses a file with a track, and takes the name that the page offers for it.
func (b browser) importFile(name, content string) {
	b.t.Helper()
	b.chooseFile(name, content)
	b.click("#ask-yes")
}

func (b browser) chooseFile(name, content string) {
	b.t.Helper()
	b.openTab("markers")
	b.run(`const chosen = new DataTransfer();
		chosen.items.add(new File([%q], %q));
		q("#import-file").files = chosen.files;
		q("#import-file").dispatchEvent(new Event("change"))`, content, name)
}

// catchDownloads has the page leave each file that it saves in window.saved, and its name in window.savedAs.
func (b browser) catchDownloads() {
	b.t.Helper()
	b.run(`URL.createObjectURL = (file) => (window.saved = file, ""); HTMLAnchorElement.prototype.click = function () { window.savedAs = this.download }`)
}

// gpxTrack runs north from the hut, with a point each 0.001 degrees for each time. An empty time is none.
func gpxTrack(times ...string) string {
	gpx := "<gpx><trk><trkseg>"
	for i, at := range times {
		if at != "" {
			at = "<time>" + at + "</time>"
		}
		gpx += fmt.Sprintf(`<trkpt lat="%f" lon="%f">%s</trkpt>`, north(float64(i)/1000).Lat, hut.Lon, at)
	}
	return gpx + "</trkseg></trk></gpx>"
}

func TestPageDrawsEveryImportedTrack(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		b.open(newSite(t, "Ana", nil, Config{}))
		for name, times := range map[string][]string{
			"Old":     {"2020-05-01T10:00:00Z", "2020-05-01T10:01:00Z", "2020-05-01T10:02:00Z"},
			"Untimed": {"", "", ""},
			"Sparse":  {"2020-05-01T10:00:00Z", "2020-05-01T13:00:00Z", "2020-05-01T16:00:00Z"},
		} {
			b.importFile(name+".gpx", gpxTrack(times...))
			eventually(t, name+" is drawn", func() bool { return b.trailAt(hut) && b.trailAt(north(0.001)) })
			b.inSight(".pin span", name)

			b.clickOn(".row.track button", name)
			b.click(`.row.track [data-act="remove"]`)
			b.click("#ask-yes")
			b.until(`!q(".pin") && !q(".row.track")`)
			eventually(t, name+" is gone", func() bool { return !b.trailAt(hut) })
		}
	})
}

func TestPageShowsAnImportsProgressAndOutcome(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ana.addArea(t, "Meadow", oblong, "Ana") // It stands above the report, which a phone must scroll to.
		f := b.open(ana)
		proceed := make(chan struct{})
		f.meddle("POST /import", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			select {
			case <-proceed:
				site.ServeHTTP(w, r)
			case <-t.Context().Done():
			}
		})
		b.chooseFile("Team & co.gpx", `<gpx><wpt lat="46.5" lon="7.9"><name>Hut</name></wpt><trk><trkseg><trkpt lat="46.5" lon="7.9"/><trkpt lat="46.6" lo`)
		b.inSight("progress", "")
		close(proceed)
		b.click("#ask-yes")
		b.inSight("#import-report", "Team & co: 1 point, 1 of them new; 1 marker.")
		b.sees("#import-report", "cut off")
		b.until(`q("progress").hidden`)

		b.click(".row.track button")
		b.click(`[data-act="rename"]`)
		b.write("#ask-answer", "Dog team")
		b.sees(".pin", "Dog team")

		b.catchDownloads()
		b.openTab("node")
		b.click(`[data-export="csv"]`)
		b.until("window.saved")
		assert.Contains(t, eval[string](b, "window.saved.text()"), "Dog team,,46.5,7.9")

		b.chooseFile("ride.tcx", "<TrainingCenterDatabase/>")
		b.inSight("#import-report", "ride.tcx: this is a TCX file")
	})
}

func TestPageAsksOnlyWhatAFileCallsFor(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		b.open(ana)
		b.chooseFile("plan.json", smallPlan)
		b.sees("#import-report", "plan: 1 marker, 1 area, 1 line.")
		b.sees("#import-report", "Holes in areas, left out: 1.")
		b.inSight(".pin span", "<b>Glove")

		many := "name,lat,lon\n"
		for i := range 40 {
			many += fmt.Sprintf("Well %d,-33.%02d,151.2\n", i, i)
		}
		b.chooseFile("wells.csv", many)
		b.sees("#ask", "wells.csv adds 40 markers. By radio alone")
		assert.Len(t, ana.node.Markers(), 1, "nothing goes before the answer")
		b.click("#ask-yes")
		b.sees("#import-report", "wells: 40 markers.")

		b.chooseFile("teams.csv", twoTeams)
		b.sees("#ask", "keep their names: Dogs, Boat.")
		b.click("#ask-yes")
		b.sees(".row.track", "Dogs")
		b.sees(".row.track", "Boat")
	})
}

func TestPageSavesTheRangeOfTimeTheLogAndTheMap(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		tiles := valley(t)
		ana := newSite(t, "Ana", nil, Config{Tiles: tiles})
		ana.handIn(t, "Old", trk(7.1, 3, longAgo, time.Second))
		require.NoError(t, ana.Mark(t.Context(), "Hut", hut))
		b.open(ana)
		b.catchDownloads()
		save := func(button, name string) string {
			b.openTab("node")
			b.run("window.savedAs = null")
			b.click(button)
			b.until("window.savedAs === %q", name)
			return eval[string](b, "window.saved.text()")
		}
		assert.Contains(t, save(`[data-export="kml"]`, "posse.kml"), "Old")
		assert.Contains(t, save("#save-log", "posse-log.csv"), "Hut")
		assert.Contains(t, save("#save-map", *tiles.about.File), "SQLite format 3")

		b.openTab("markers")
		b.run(`q("#span-choice").value = "1"; q("#span-choice").dispatchEvent(new Event("change"))`)
		lastHour := save(`[data-export="caltopo"]`, "posse.json")
		assert.Contains(t, lastHour, "Hut")
		assert.NotContains(t, lastHour, "Old")
	})
}
