package web

import (
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"

	printing "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// ringAt returns some corners on a circle of about 450 m around a place.
func ringAt(centre beacons.Position, corners int) (points [][]float64) {
	for i := range corners {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		points = append(points, []float64{centre.Lat + 0.004*cos, centre.Lon + 0.006*sin})
	}
	return points
}

// openSheet shows the sheet for the shape that has a name, and waits until it can be printed.
func (b browser) openSheet(name string) {
	b.t.Helper()
	shape := fmt.Sprintf(`(await import("/page/state.js")).state.plan.find((s) => s.name === %q)`, name)
	b.until("%s", shape)
	b.run(`await (await import("/page/sheet/sheet.js")).printSheet(%s)`, shape)
}

var pdfPage = regexp.MustCompile(`/Type /Page\b`)

// printsOnOnePage checks both A4 and Letter.
func (b browser) printsOnOnePage() {
	b.t.Helper()
	for paper, inches := range map[string][2]float64{"A4": {8.27, 11.69}, "Letter": {8.5, 11}} {
		pdf, err := chromedp.Call(b.ctx, printing.PrintToPDF, printing.PrintToPDFParams{PaperWidth: inches[0], PaperHeight: inches[1]})
		require.NoError(b.t, err)
		assert.Len(b.t, pdfPage.FindAll(pdf.Data, -1), 1, paper)
	}
	require.True(b.t, eval[bool](b, `Boolean(q(".paper"))`), "it is the sheet that was printed")
	assert.True(b.t, eval[bool](b, `q(".paper").scrollHeight <= q(".paper").clientHeight`), "nothing is off the paper")
}

func TestPagePrintsASheet(t *testing.T) {
	const name, note = `<img src=x onerror="alert(1)">AA`, "<u>Stay</u> below the cliff"
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{Tiles: valley(t)})
		corners := ringAt(hut, 6)
		_, err := ana.EditShape(t.Context(), api.ShapeEdit{
			Name: name, Shape: api.Area, Points: corners, Assigned: &[]string{"Ana"}, Status: new("searching"), SweepM: new(30.0), Note: new(note),
		})
		require.NoError(t, err)
		ana.call(t, "POST", "/markers", strings.NewReader(`{"name": "<u>Glove", "at": "46.586,7.962", "kind": "clue", "note": "<u>red"}`))
		require.NoError(t, ana.Mark(t.Context(), "Station", north(0.1)))
		b.open(ana)
		b.click("#theme")
		b.click("#theme")
		b.until(`document.documentElement.dataset.theme === "night"`)
		b.pickFormat("usng")
		b.openTab("markers")
		b.clickOn(".row > button", name)
		b.clickOn("button", "Print sheet")

		corner := api.ReferencesOf(beacons.Position{Lat: corners[1][0], Lon: corners[1][1]})
		for _, text := range []string{
			name, note, "Status: searching", " ha", "sweep width 30 m", "People Ana", "USNG, datum WGS 84", "© The survey", "Printed ", "Debrief",
			"2 " + (*corner.MGRS)[:11], "M1 <u>Glove · clue · 32T MS 20", "<u>red",
		} {
			b.sees(".paper", text)
		}
		assert.NotContains(t, eval[string](b, `q(".paper").textContent`), "Station")
		assert.Zero(t, eval[int](b, `all("body :is(img, script, u)").length`))
		assert.Equal(t, "rgb(0, 0, 0)", eval[string](b, `getComputedStyle(q(".paper h2")).color`))
		shades := eval[struct{ Coloured, Black, Tiled float64 }](b, `{
			const map = q(".paper canvas"), { data } = map.getContext("2d").getImageData(0, 0, map.width, map.height);
			const shades = { coloured: 0, black: 0, tiled: 0 }, share = 4 / data.length;
			for (let i = 0; i < data.length; i += 4) {
				if (Math.abs(data[i] - data[i + 1]) > 2) shades.coloured += share;
				else if (data[i] < 20) shades.black += share;
				else if (data[i] < 200) shades.tiled += share;
			}
			return shades;
		}`)
		assert.Zero(t, shades.Coloured)
		assert.Greater(t, shades.Black, 0.005, "the outline")
		assert.Greater(t, shades.Tiled, 0.9)
		b.printsOnOnePage()

		b.run(`window.print = () => (window.printed = true)`)
		b.click("#sheet-print")
		b.until("window.printed")
		b.click("#sheet-close")
		b.inSight("nav button", "Crew")
	})
}

func TestPageFitsACrowdedSheetOnOnePage(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	b := program.newBrowser(t, laptop)
	wide := func(bytes int) string { return strings.Repeat("W", bytes) }
	b.open(newSite(t, "Ana", nil, Config{})).pretend(func(s *api.State) {
		shape := api.Shape{ID: "a", Name: wide(64), Shape: api.Line, AssignedIDs: []string{}, Status: "planned", Note: new(wide(300))}
		for i, point := range ringAt(hut, 200) {
			shape.Points, shape.Assigned = append(shape.Points, [2]float64(point)), append(shape.Assigned, wide(64))
			s.Markers = append(s.Markers, api.Marker{ID: fmt.Sprint(i), Name: wide(64), Lat: point[0], Lon: point[1], Note: new(wide(300))})
		}
		s.Markers[150].Kind, s.Markers[150].Note = new("hazard"), nil
		s.Plan = []api.Shape{shape}
	})
	b.pickFormat("minutes")
	b.openSheet(wide(64))
	assert.Regexp(t, `\d+ not listed.*Points: \d+ of 200.*Markers on this map: \d+ of 200`, eval[string](b, `q(".paper").textContent`))
	assert.Contains(t, eval[string](b, `q(".markers").textContent`), "hazard")
	b.printsOnOnePage()
}

func TestPageSoundsAnSOSOverASheet(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{Tiles: valley(t)})
		_, err := ana.EditShape(t.Context(), api.ShapeEdit{Name: "AA", Shape: api.Area, Points: ringAt(hut, 4)})
		require.NoError(t, err)
		b.open(ana).meddle("GET /tiles", unheard)
		b.openSheet("AA")
		b.sees(".paper", "The base map could not be loaded")

		b.run(`const start = OscillatorNode.prototype.start; OscillatorNode.prototype.start = function () { window.sounding = true; start.call(this) }`)
		ana.report(t, "Bea", "lat=46.58&lon=7.96&alarm=sos")
		b.inSight(".alarm h2", "SOS from Bea")
		b.inSight("#sos", "SOS")
		b.until("window.sounding")
		b.inSight("#sheet-print", "Print")
		b.printsOnOnePage()
		b.clickOn(".alarm button", "Show")
		b.until(`!q("#sheet")`)
	})
}
