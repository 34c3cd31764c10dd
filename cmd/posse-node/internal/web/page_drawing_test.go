package web

import (
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// pull drags from one place to another, by finger or by mouse.
func (b browser) pull(from, to beacons.Position) {
	b.t.Helper()
	x0, y0 := b.pixel(from)
	x1, y1 := b.pixel(to)
	if now := time.Now(); b.touch {
		b.fingers("touchStart", now.Add(-time.Second), y0, x0)
		b.fingers("touchMove", now.Add(-time.Second/2), y1, x1)
		b.fingers("touchEnd", now, y1)
	} else {
		held := func(p *input.DispatchMouseEventParams) { p.Buttons = 1 }
		b.do(chromedp.MouseEvent(chromedp.MousePressed, x0, y0, chromedp.ButtonLeft, chromedp.ClickCount(1)),
			chromedp.MouseEvent(chromedp.MouseMoved, x1, y1, chromedp.ButtonLeft, held),
			chromedp.MouseEvent(chromedp.MouseReleased, x1, y1, chromedp.ButtonLeft, chromedp.ClickCount(1)))
	}
	b.settle()
}

// savesOutline presses Save, and checks that the site's only shape then has some corners, to within a few pixels.
func (b browser) savesOutline(s *site, corners ...beacons.Position) {
	b.t.Helper()
	b.click("#placer .primary")
	b.until(`q("#placer").hidden`)
	plan := s.node.Plan()
	require.Len(b.t, plan, 1)
	require.Len(b.t, plan[0].Points, len(corners))
	for i, p := range plan[0].Points {
		assert.InDeltaSlice(b.t, []float64{corners[i].Lat, corners[i].Lon}, []float64{p.Lat, p.Lon}, 0.00006, "corner %d", i)
	}
}

func TestPageMovesInsertsAndRemovesCorners(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		ana.addArea(t, "Meadow", oblong)
		b.open(ana)
		b.openTab("markers")
		b.clickOn(".row.shape button", "Meadow")
		b.clickOn(".row.shape button", "Move corners")
		b.look(fromHut(200, 100), 16)

		b.pull(oblong[2], fromHut(400, 280))
		b.pull(fromHut(200, 0), fromHut(200, -90))
		b.press(b.pixel(oblong[3]))
		b.click("#corner-remove")
		b.pull(oblong[0], fromHut(60, 60))
		b.click("#corner-undo")
		b.pull(fromHut(0, -120), fromHut(30, -120)) // This one pans.

		b.click("#placer-cancel")
		b.clickOn("#ask button", "Back")
		b.savesOutline(ana, oblong[0], fromHut(200, -90), oblong[1], fromHut(400, 280))
	})
}

func TestPageKeepsADrawingThatIsRefused(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		b.open(ana)
		b.openTab("markers")
		b.click("#new-area")
		b.look(fromHut(200, 100), 16)
		b.click("#placer .primary")
		b.inSight("#placer-fault", "needs 3 more corners")
		for _, i := range []int{0, 1, 3, 2} {
			b.press(b.pixel(oblong[i]))
		}
		b.click("#placer .primary")
		b.inSight("#placer-fault", "cross")

		b.click("#corner-undo")
		b.savesOutline(ana, oblong[0], oblong[1], oblong[3])
		b.inSight(".row.shape.selected .title", "Area")
	})
}

func TestPageDrawsALineByKeysAndTypedPlaces(t *testing.T) {
	b := newChromium(t).newBrowser(t, laptop)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	b.open(ana)
	b.openTab("markers")
	b.click("#new-line")
	for _, p := range []beacons.Position{hut, fromHut(100, 0), fromHut(200, 100)} {
		b.look(p, 16)
		b.do(chromedp.KeyEvent("\r"))
	}
	b.do(chromedp.KeyEvent("\b"), chromedp.KeyEvent("znn"))
	b.look(fromHut(100, -50), 16)
	b.do(chromedp.KeyEvent("mn"))

	b.write("#placer-at", "somewhere")
	b.sees("#placer-warning", "somewhere")
	b.write("#placer-at", "46.59N 7.961E")
	b.until(`!q("#placer.typed")`)
	b.savesOutline(ana, hut, fromHut(100, -50), fromHut(200, 100), north(0.005))
	b.sees(".row.shape.line", "m long")
}

func TestPageSaysThatAnOutlineWasSimplified(t *testing.T) {
	b := newChromium(t).newBrowser(t, laptop)
	t.Parallel()
	b.open(newSite(t, "Ana", nil, Config{}))
	b.openTab("markers")
	b.click("#new-line")
	b.look(hut, 18)
	b.run(`for (let i = 0; i < 400; i++) {
		%s.pan(-50, i %% 2 ? 8 : -8);
		q("#surface").dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
	}`, camera)
	b.click("#placer .primary")
	b.inSight("#edited", "of its 400 points")
}
