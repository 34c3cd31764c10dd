package web

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// The least contrast that WCAG 2 allows.
const lineContrast, textContrast = 3, 4.5

// contrast is WCAG 2's ratio.
func contrast(a, b color.Color) float64 {
	luminance := func(c color.Color) float64 {
		linear := func(channel uint32) float64 {
			v := float64(channel) / 0xffff
			if v <= 0.04045 {
				return v / 12.92
			}
			return math.Pow((v+0.055)/1.055, 2.4)
		}
		r, g, b, _ := c.RGBA()
		return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b) + 0.05
	}
	return max(luminance(a)/luminance(b), luminance(b)/luminance(a))
}

// strongest is the most that any pixel of an area differs from its first.
func strongest(picture image.Image, area image.Rectangle) (most float64) {
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			most = max(most, contrast(picture.At(x, y), picture.At(area.Min.X, area.Min.Y)))
		}
	}
	return most
}

// inEachTheme checks the page in each theme in turn, beginning with the present one.
func (b browser) inEachTheme(check func(theme string)) {
	for range 3 {
		check(eval[string](b, "document.documentElement.dataset.theme"))
		b.click("#theme")
		b.run(`q("#toast").hidden = true`)
	}
}

// stripes is a map of upright stripes, which run through a palette in each tile.
func stripes(t testing.TB, palette color.Palette) *Tiles {
	tile := image.NewPaletted(image.Rect(0, 0, 256, 256), palette)
	for i := range tile.Pix {
		tile.Pix[i] = uint8(i % 256 * len(palette) / 256)
	}
	var data bytes.Buffer
	require.NoError(t, png.Encode(&data, tile))
	return openMap(t, map[[3]int][]byte{{14, 8554, 10594}: data.Bytes()})
}

func TestPageKeepsTheContrastOfTilesInTheDark(t *testing.T) {
	t.Parallel()
	rgb := func(r, g, b uint8) color.Color { return color.RGBA{r, g, b, 255} }
	for name, m := range map[string]struct{ paper, woods, contour, name color.Color }{
		"light": {rgb(242, 239, 233), rgb(173, 209, 158), rgb(176, 120, 72), rgb(34, 34, 34)},
		"dark":  {rgb(20, 24, 28), rgb(40, 64, 40), rgb(150, 130, 100), rgb(230, 230, 230)},
	} {
		t.Run(name, func(t *testing.T) {
			onEachScreen(t, func(t *testing.T, b browser) {
				palette := color.Palette{m.paper, m.woods, m.contour, m.name, m.paper, m.paper, m.paper, m.paper}
				b.open(newSite(t, "Ana", nil, Config{Tiles: stripes(t, palette)}))
				b.openTab("map")
				b.sees("#credit", "The survey")
				b.look(eval[beacons.Position](b, "%s.unproject({ x: 8554.5 / 2 ** 14, y: 1 - 10594.5 / 2 ** 14 })", geo), 14)
				x, y := b.centre("#surface")
				stripe := func(picture image.Image, i int) color.Color { return picture.At(int(x)-112+32*i, int(y)+40) }
				eventually(t, "the tile is drawn", func() bool { return contrast(stripe(b.screenshot(), 2), m.contour) == 1 })

				b.inEachTheme(func(theme string) {
					if theme == "day" {
						return
					}
					picture := b.screenshot()
					for ground := range 2 {
						assert.GreaterOrEqual(t, contrast(stripe(picture, 2), stripe(picture, ground)), float64(lineContrast), "a contour at %s", theme)
						assert.GreaterOrEqual(t, contrast(stripe(picture, 3), stripe(picture, ground)), textContrast, "a name at %s", theme)
						assert.Less(t, contrast(stripe(picture, ground), color.Black), 1.5, "the ground is dark at %s", theme)
					}
				})
			})
		})
	}
}

func TestPageKeepsTheContrastOfItsOwnLinesAndText(t *testing.T) {
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{})
		// Eight people have every colour, and each has an old trail to the east.
		const apart = 0.0006
		for i := range 8 {
			start := time.Now().Add(-10 * time.Hour).Unix()
			at := func(step int64) string {
				return fmt.Sprintf("lat=%f&lon=%f&timestamp=%d", north(apart*float64(i)).Lat, hut.Lon+0.002*float64(step), start+120*step)
			}
			if i == 0 {
				for step := range int64(2) {
					require.NoError(t, ana.Fix(t.Context(), beacons.Position{Lat: hut.Lat, Lon: hut.Lon + 0.002*float64(step)}, time.Unix(start+120*step, 0)))
				}
				continue
			}
			fetch(t, "POST", ana.report(t, fmt.Sprint("P", i), at(0)).Traccar+"?"+at(1), nil)
		}
		ana.send(t, "", "hello")
		ana.addArea(t, "Meadow", []beacons.Position{fromHut(-100, -20), fromHut(-20, -20), fromHut(-20, 30), fromHut(-100, 30)}, "Ana")
		ana.changeShape(t, api.ShapeEdit{Name: "Meadow", Status: new("searching")})
		_, err := ana.NewMarker(t.Context(), api.Mark{Name: "Glove", Place: api.Place{At: "46.586, 7.962"}, Kind: new("clue")})
		require.NoError(t, err)
		b.open(ana)
		b.sees("#assigned", "Meadow")
		b.openTab("map")
		b.look(north(4*apart), 16)
		b.run(`q("#pins").style.opacity = 0`)
		trail := func(i int) beacons.Position {
			return beacons.Position{Lat: north(apart * float64(i)).Lat, Lon: hut.Lon + 0.0007}
		}
		eventually(t, "the trails are drawn", func() bool { return b.trailAt(trail(0)) && b.trailAt(trail(7)) })
		across := func(p beacons.Position) image.Rectangle {
			x, y := b.pixel(p)
			return image.Rect(int(x), int(y)-6, int(x)+1, int(y)+6)
		}
		grid, trails := across(beacons.Position{Lat: 46.586, Lon: hut.Lon - 0.0007}), make([]image.Rectangle, 8)
		for i := range trails {
			trails[i] = across(trail(i))
		}
		trails = append(trails, across(fromHut(-60, 30))) // the area's side

		b.inEachTheme(func(theme string) {
			b.openTab("map")
			eventually(t, "each line stands out at "+theme, func() bool {
				picture := b.screenshot()
				return !slices.ContainsFunc(trails, func(area image.Rectangle) bool { return strongest(picture, area) < lineContrast })
			})
			assert.GreaterOrEqual(t, strongest(b.screenshot(), grid), float64(lineContrast), "the grid at %s", theme)

			for _, tab := range []string{"crew", "chat", "markers", "node"} {
				b.openTab(tab)
				for _, text := range eval[[]colouredText](b, colouredTexts) {
					assert.GreaterOrEqual(t, contrast(text.Ink.rgb(), text.Paper.rgb()), textContrast, "%q at %s", text.Text, theme)
				}
			}
		})
	})
}

type (
	channels     [3]uint8
	colouredText struct {
		Text       string
		Ink, Paper channels
	}
)

func (c channels) rgb() color.Color { return color.RGBA{c[0], c[1], c[2], 255} }

// colouredTexts lists each visible text, and the grid's labels.
const colouredTexts = `{
	const pen = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
	const mix = (...layers) => {
		for (pen.fillStyle of layers) pen.fillRect(0, 0, 1, 1);
		return [...pen.getImageData(0, 0, 1, 1).data.slice(0, 3)];
	};
	const behind = (e) => (e ? [...behind(e.parentElement), getComputedStyle(e).backgroundColor] : []);
	const { colour } = await import("/page/theme.js");
	return all("body *")
		.filter((e) => e.checkVisibility() && [...e.childNodes].some((n) => n.nodeType === Node.TEXT_NODE && n.data.trim()))
		.map((e) => ({ Text: e.textContent, Ink: mix(getComputedStyle(e).color), Paper: mix(...behind(e)) }))
		.concat({ Text: "the grid's labels", Ink: mix(colour("faint")), Paper: mix(colour("ground")) });
}`
