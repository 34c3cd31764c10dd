package web

import (
	"fmt"
	"image/color"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

const (
	camera = `(await import("/page/map/camera.js")).camera`
	geo    = `(await import("/page/geo.js"))`
)

// pixel returns where on the screen a place is.
func (b browser) pixel(p beacons.Position) (x, y float64) {
	b.t.Helper()
	surface := b.box("#surface", "")
	at := eval[[2]float64](b, "%s.toScreen(%s.project({ lat: %f, lon: %f }))", camera, geo, p.Lat, p.Lon)
	return surface.X + at[0], surface.Y + at[1]
}

// look centres the map on a place, at a zoom.
func (b browser) look(p beacons.Position, zoom float64) {
	b.t.Helper()
	b.settle()
	// Nothing is awaited between the move and the hold, or an event could fit the crew again.
	b.run(`const { hold } = await import("/page/map/map.js"); Object.assign(%s, %s.project({ lat: %f, lon: %f }), { zoom: %f }); hold()`,
		camera, geo, p.Lat, p.Lon, zoom)
	b.settle()
}

// drag drags the map 100 pixels to the right.
func (b browser) drag() {
	b.t.Helper()
	_, y := b.centre("#surface")
	b.slide(y, []float64{50}, []float64{150})
}

// trailAt says whether a trail is painted within a few pixels of a place.
func (b browser) trailAt(p beacons.Position) bool {
	b.t.Helper()
	x, y := b.pixel(p)
	return eval[bool](b, `{
		const trails = q("#trails"), box = trails.getBoundingClientRect(), pen = new OffscreenCanvas(10, 10).getContext("2d");
		pen.drawImage(trails, box.x - %f + 5, box.y - %f + 5, box.width, box.height);
		return pen.getImageData(0, 0, 10, 10).data.some(Boolean);
	}`, x, y)
}

func TestPageShowsFixesOverTiles(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{Tiles: valley(t)})
		ben := newSite(t, "Ben", ana, Config{})
		fixed := time.Now().Add(-20 * time.Minute).Truncate(time.Second)
		require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
		require.NoError(t, ben.Fix(t.Context(), north(0.004), fixed))
		b.open(ana)
		b.sees(".row.stale", "heard just now fix 20 min old")
		b.sees(".row.stale .range", " m N 0°")
		b.sees(".pin.stale", "20 min")
		for _, row := range ana.exportRows(t) {
			assert.Equal(t, row[0] == "Ben", row[1] == fixed.UTC().Format(time.RFC3339), row)
		}
		b.until(`String(q("#ground").getContext("2d").getImageData(100, 100, 1, 1).data) === "0,200,0,255"`)
		b.sees("#credit", "© The survey")

		b.look(north(0.002), 15)
		require.NoError(t, ben.Fix(t.Context(), north(0.003), time.Now().Add(-time.Minute)))
		require.NoError(t, ben.Fix(t.Context(), north(0.002), time.Time{}))
		_, y := b.pixel(north(0.002))
		b.until(`Math.abs(q(".pin:not(.me)").getBoundingClientRect().y + 22 - %f) < 4 && !q(".pin.stale")`, y)
		eventually(t, "he has a trail", func() bool { return b.trailAt(north(0.0025)) })
	})
}

func TestPageMovesTheMapByFingersAndKeys(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
		b.open(ana)
		x, y := b.centre(".pin.me")
		zoom := eval[float64](b, "%s.zoom", camera)
		b.drag()
		b.until(`Math.abs(q(".pin.me").getBoundingClientRect().x + 22 - %f) < 2`, x+100)
		b.slide(y, []float64{100, 200}, []float64{50, 250})
		b.until("Math.abs(%s.zoom - %f) < 0.01", camera, zoom+1)

		b.run(`q("#surface").focus()`)
		b.do(chromedp.KeyEvent("--"))
		b.until("Math.abs(%s.zoom - %f) < 0.01", camera, zoom-1)
		b.do(chromedp.KeyEvent("F"))
		b.until("%s.zoom === %f", camera, zoom)
	})
}

func TestPageKeepsATapOnAPinFromThePanelThatItOpens(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		for i := range 8 {
			ana.report(t, fmt.Sprint("Phone ", i), fmt.Sprintf("lat=%f&lon=%f", north(float64(i)/1000).Lat, hut.Lon))
		}
		b.open(ana)
		b.openTab("map")
		b.sees(".pin", "Phone 7")
		b.run(`q("aside").addEventListener("click", () => (window.stray = true))`)
		x, y := b.pixel(hut)
		moment := time.Now()
		for _, delay := range []time.Duration{0, 300 * time.Millisecond} {
			b.tap(x, y, moment.Add(delay))
			require.False(t, eval[bool](b, "Boolean(window.stray)"))
			b.inSight(".row.selected .title", "Phone 0")
			b.inSight(".pin.selected span", "Phone 0")
		}
	})
}

func TestPagePicksThePinThatIsClickedInACrowd(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		const step = 0.0002 // 14 pixels
		for i, name := range []string{"A", "B", "C", "D"} {
			require.NoError(t, ana.Mark(t.Context(), name, north(step*float64(min(i, 2)))))
		}
		b.open(ana)
		b.sees(".pin", "D")
		b.look(north(step), 16)
		pick := func(x, y float64) string {
			b.press(x, y)
			return eval[string](b, `q(".pin.selected bdi")?.textContent ?? ""`)
		}
		assert.Equal(t, "A", pick(b.pixel(north(0))))
		assert.Equal(t, "B", pick(b.pixel(north(step))))
		assert.Equal(t, "A", pick(b.pixel(north(-step))), "a near miss")
		assert.Empty(t, pick(b.pixel(north(-4*step))))
		assert.ElementsMatch(t, []string{"C", "D"}, []string{pick(b.pixel(north(2 * step))), pick(b.pixel(north(2 * step)))})
	})
}

func TestPageDrawsAPoorFixAsACircle(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		bea := ana.report(t, "Bea", fmt.Sprintf("lat=46.55&lon=7.98&accuracy=6&timestamp=%d", time.Now().Unix()-12))
		b.open(ana)
		b.sees(".pin", "Bea")
		mast := beacons.Position{Lat: 46.56, Lon: 7.99}
		b.look(mast, 12)
		shade := func(metres float64) color.Color {
			x, y := b.pixel(beacons.Position{Lat: mast.Lat - metres/111_195, Lon: mast.Lon})
			return b.screenshot().At(int(x), int(y))
		}
		inside, outside := shade(1850), shade(2150)
		fetch(t, "POST", bea.Traccar+"?lat=46.56&lon=7.99&accuracy=2000", nil)
		eventually(t, "the circle reaches 2 km", func() bool { return shade(1850) != inside })
		assert.Equal(t, outside, shade(2150))
		b.sees(".pin", "±2.0 km")
		b.sees(".row .ages", "±2.0 km")
	})
}

func TestPagePaintsTheGroundThatAPanUncovers(t *testing.T) {
	b := newChromium(t).newBrowser(t, laptop)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ana.addArea(t, "Alp", []beacons.Position{hut, fromHut(3000, 0), fromHut(3000, 3000)})
	ana.changeShape(t, api.ShapeEdit{Name: "Alp", Status: new("searching")})
	b.open(ana).meddle("GET /trails", unheard) // An answer would have all of it painted afresh.
	for _, m := range []float64{0, 500, 1000, 1500, 1000, 500} {
		b.look(fromHut(m, m), 16)
		eventually(t, "the side is where it belongs", func() bool {
			return b.trailAt(fromHut(m+400, m+400)) && b.trailAt(fromHut(m+20, m+20)) && !b.trailAt(fromHut(m+400, m+360))
		})
	}
}
