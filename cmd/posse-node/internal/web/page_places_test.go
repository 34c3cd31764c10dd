package web

import (
	"fmt"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
	"github.com/posse-mesh/posse/node"
)

// newMarker opens the page of someone at the hut, and begins a marker.
func (b browser) newMarker(name string) *site {
	b.t.Helper()
	ana := newSite(b.t, "Ana", nil, Config{})
	require.NoError(b.t, ana.Fix(b.t.Context(), hut, time.Time{}))
	b.open(ana)
	b.openTab("markers")
	b.click("#mark")
	b.enter("#placer-name", name)
	return ana
}

func TestPageSetsMovesAndDeletesAMarker(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := b.newMarker("Glove")
		b.click("#placer .primary")
		b.sees(".row.marker", "46.58500, 7.96100")
		b.click(".row.marker button")
		b.click(`[data-act="move"]`)
		b.write("#placer-at", "46.59N 7.96E")
		b.sees(".row.marker", "46.59000, 7.96000")

		b.click("#mark")
		b.do(chromedp.KeyEvent("\x1b"))
		b.until(`q("#placer").hidden`)
		assert.Equal(t, "mark", eval[string](b, "document.activeElement.id"))

		b.click(`.marker [data-act="remove"]`)
		b.click("#ask-yes")
		b.until(`!q(".pin.marker")`)
		assert.Empty(t, ana.node.Markers())
	})
}

func TestPageKeepsTwoMarkersOfOneName(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := b.newMarker("glove")
		b.choose("#placer-kind", "clue")
		b.click("#placer .primary")
		b.until(`q("#placer").hidden`)
		b.click("#mark")
		b.enter("#placer-name", "glove")
		b.write("#placer-at", "46.59N 7.96E")
		b.clickOn(".row.marker button", "glove (2)")

		b.clickOn(".row.selected button", "Edit")
		b.choose("#marker-kind", "another word")
		b.write("#ask-answer", "Print")
		b.enter("#marker-note", "In the mud")
		b.click("#marker-form .primary")
		b.sees(".row.selected", "glove (2) print")
		said := each(ana.node.Markers(), func(m node.Marker) string { return fmt.Sprintf("%s, %.3f, %s, %s", m.Name, m.Lat, m.Kind, m.Note) })
		assert.Equal(t, []string{"glove, 46.585, clue, ", "glove (2), 46.590, print, In the mud"}, said)
	})
}

func TestPageKeepsTypedCoordinatesWhenTheMapMoves(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := b.newMarker("Glove")
		b.enter("#placer-at", "46.59N 7.96E")
		b.drag()
		require.Equal(t, "46.59N 7.96E", b.value("#placer-at"))
		b.click("#placer .primary")
		b.sees(".row.marker", "46.59000, 7.96000")

		b.click("#mark")
		b.enter("#placer-at", "1, 2")
		b.click("#placer-cross")
		b.look(north(0.002), 16)
		b.write("#placer-name", "Hat")
		b.sees(".row.marker", "46.58700, 7.96100")
		assert.Len(t, ana.node.Markers(), 2)
	})
}

func TestPageSaysATypedPlaceBack(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := b.newMarker("Glove")
		near := place.Text(north(0.005))
		b.enter("#placer-at", "46 35.4 N 7 57.66 E")
		b.inSight("#placer p", near)
		b.enter("#placer-at", "46,55 7,98")
		b.inSight("#placer p", "comma")

		b.write("#placer-at", "6.585, 7.961")
		b.sees("#ask", place.Far(north(-40), []beacons.Position{hut}))
		assert.Empty(t, ana.node.Markers())
		b.click("#ask-yes")
		b.sees("#toast", "Glove is now at 6.58500, 7.96100")

		b.openTab("crew")
		b.click("#people .row > button")
		b.click(`[data-act="place"]`)
		b.write("#placer-at", "46.59, 7.961")
		b.sees("#toast", "Ana is now at 46.59000, 7.96100")
	})
}

func TestPageKeepsTheMarkerFormOffTheCrosshair(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		b.newMarker("Glove")
		// The lesser height is what a keyboard leaves.
		for _, height := range []int64{b.height, 360} {
			b.do(chromedp.EmulateViewport(b.width, height))
			cross := b.box("#crosshair", "")
			x, _ := cross.centre()
			for _, y := range []float64{cross.Y, cross.Y + cross.Height} {
				assert.True(t, eval[bool](b, `q("#surface").contains(document.elementFromPoint(%f, %f))`, x, y), "%d pixels high", height)
			}
			b.inSight("#placer .primary", "Save")
		}
	})
}
