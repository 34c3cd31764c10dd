package web

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Ana runs a search from a laptop, and Ben walks it with a phone on another node.
func TestPagePlansRunsAndClosesASearchAcrossTwoNodes(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	ben := newSite(t, "Ben", ana, Config{})
	base, field := program.newBrowser(t, laptop), program.newBrowser(t, phoneScreen)

	// The plan is an area of 400 by 200 m, with a start point.
	base.open(ana)
	base.openTab("markers")
	base.click("#new-area")
	base.look(fromHut(200, 100), 17)
	for _, corner := range oblong {
		base.press(base.pixel(corner))
	}
	base.write("#placer-name", "Meadow")
	base.sees(".row.shape.selected", "not assigned")
	base.sees(".pin.shape", "Meadow planned")

	base.click("#mark")
	base.enter("#placer-name", "Last seen")
	base.choose("#placer-kind", "start")
	base.write("#placer-at", "46.585, 7.961")
	base.sees(`.pin[data-kind="start"]`, "Last seen")

	base.clickOn(".row.shape.selected button", "Assign")
	base.clickOn("#searchers label", "Ben")
	base.enter("#shape-sweep", "50")
	base.enter("#shape-note", "Mind the stream")
	base.click("#shape-form .primary")
	base.sees(".row.shape", "0% swept at 50 m")
	base.until(`q("#assigned").hidden`)

	// Ben's page was closed when the assignment came.
	eventually(t, "Ben has it", func() bool { return len(ben.node.Plan()) == 1 && len(ben.node.Plan()[0].Assigned) == 1 })
	field.open(ben)
	field.openTab("chat")
	field.inSight("#assigned", "Ana assigned “Meadow” to you.")
	field.click("#assigned-show")
	field.inSight(".pin.shape.selected span", "Meadow")
	field.click("#assigned-seen")
	field.sees("#our-shapes", "Mind the stream")
	field.clickOn(".steps button", "Searching")
	base.sees(".pin.shape", "Meadow searching")

	// He walks the length of it once, which sweeps a quarter.
	start := time.Now().Add(-10 * time.Minute)
	for i := range 9 {
		require.NoError(t, ben.Fix(t.Context(), fromHut(50*float64(i), 50), start.Add(time.Duration(i)*time.Minute)))
	}
	field.click("#mark")
	field.enter("#placer-name", "Glove")
	field.choose("#placer-kind", "clue")
	field.enter("#placer-note", "Red, left hand")
	field.look(fromHut(300, 60), 17)
	field.click("#placer .primary")
	field.clickOn(".steps button", "Done")
	field.sees(`.steps [aria-pressed="true"]`, "Done")
	field.reload()
	field.until(`q("#assigned").hidden`)

	base.sees(".pin.shape", "Meadow done")
	base.until(`/2[45]%% swept at 50 m/.test(q(".row.shape").textContent)`)
	base.sees(".row.shape", "A painted strip is not proof")
	base.look(fromHut(200, 100), 17)
	base.clickOn(".row.marker button", "Glove")
	base.sees(`.row.selected[data-kind="clue"]`, "Red, left hand")
	base.look(fromHut(200, 100), 18)
	eventually(t, "the strip is 50 m wide", func() bool {
		return base.trailAt(fromHut(120, 28)) && base.trailAt(fromHut(120, 72)) && !base.trailAt(fromHut(120, 21)) && !base.trailAt(fromHut(120, 79))
	})

	base.click("#open-record")
	base.sees("#entries li", "done")
	assert.Regexp(t, `(?s)Meadow.*Last seen.*Ana.* to .*Ben.*searching.*Glove.*done`, eval[string](base, `q("#entries").textContent`))

	base.catchDownloads()
	base.openTab("node")
	for _, format := range []string{"gpx", "geojson", "kml", "caltopo"} {
		file := base.export(format)
		for _, word := range []string{"Meadow", "Last seen", "Red, left hand", "Ben"} {
			assert.Contains(t, file, word, format)
		}
	}
}
