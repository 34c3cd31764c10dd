package web

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
)

// importFile chooses a file, and takes the name that the page offers for it.
func (b browser) importFile(name, content string) {
	b.t.Helper()
	b.openTab("markers")
	b.run(`const chosen = new DataTransfer();
		chosen.items.add(new File([%q], %q));
		q("#import-file").files = chosen.files;
		q("#import-file").dispatchEvent(new Event("change"))`, content, name)
	b.click("#ask-yes")
}

// catchDownloads has the page leave each file that it saves in window.saved.
func (b browser) catchDownloads() {
	b.t.Helper()
	b.run(`URL.createObjectURL = (file) => (window.saved = file, ""); HTMLAnchorElement.prototype.click = () => {}`)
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
		f := b.open(newSite(t, "Ana", nil, Config{}))
		proceed := make(chan struct{})
		f.meddle("POST /import", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
			select {
			case <-proceed:
				site.ServeHTTP(w, r)
			case <-t.Context().Done():
			}
		})
		b.importFile("Team & co.gpx", `<gpx><wpt lat="46.5" lon="7.9"><name>Hut</name></wpt><trk><trkseg><trkpt lat="46.5" lon="7.9"/><trkpt lat="46.6" lo`)
		b.inSight("progress", "")
		close(proceed)
		b.sees("#import-report", "Team & co: 1 point, 1 of them new; 1 marker.")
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

		b.importFile("notes.txt", "hello")
		b.sees("#ask", "notes.txt")
	})
}
