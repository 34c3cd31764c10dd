package web

import (
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

const position = `(await import("/page/position.js"))`

// pickFormat picks a form for positions, such as "utm".
func (b browser) pickFormat(format string) {
	b.t.Helper()
	b.run(`Object.assign(q("#position-format select"), { value: %q }).dispatchEvent(new Event("change"))`, format)
}

func TestPageGridsAgreeWithTheVectors(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	b := program.newBrowser(t, laptop)
	b.open(newSite(t, "Ana", nil, Config{}))
	file, err := os.ReadFile("../grid/testdata/grid.json")
	require.NoError(t, err)
	b.run("window.vectors = %s", file)

	assert.Empty(t, eval[[]string](b, `{
		const { toGrid, fromGrid } = await import("/page/grids/utm.js");
		return [...vectors.cases, ...vectors.neighbour_zone].filter((v) => {
			const north = v.northing - (v.hemisphere === "south" ? 1e7 : 0);
			const there = toGrid(v, v.zone), back = fromGrid({ zone: v.zone, east: v.easting, north });
			const near = Math.hypot(there.east - v.easting, there.north - north) < 0.002;
			return v.zone && !(near && Math.abs(back.lat - v.lat) < 1e-7 && Math.abs(Math.sin((back.lon - v.lon) * Math.PI / 360)) < 1e-9);
		}).map((v) => JSON.stringify(v));
	}`))

	cases := eval[[]struct {
		beacons.Position
		Zone int
		MGRS string
	}](b, "vectors.cases")
	require.Len(t, cases, 200)
	written := map[string][]string{}
	for _, format := range []string{"degrees", "minutes", "utm", "mgrs", "usng"} {
		b.pickFormat(format)
		written[format] = eval[[]string](b, "{ const { coordinates } = %s; return vectors.cases.map(coordinates) }", position)
	}
	for i, v := range cases {
		want := slices.Repeat([]string{written["degrees"][i]}, 3)
		if refs := api.ReferencesOf(v.Position); v.Zone != 0 {
			want = []string{*refs.UTM, v.MGRS, *refs.MGRS}
		}
		assert.Equal(t, want, []string{written["utm"][i], written["mgrs"][i], written["usng"][i]})
		if math.Abs(v.Lat)+math.Abs(v.Lon) < 1e-4 {
			continue // It is written as 0,0, which is no place.
		}
		for _, texts := range written {
			read, err := place.Parse(texts[i], v.Position)
			require.NoError(t, err)
			assert.Less(t, read.DistanceM(v.Position), 1.5, texts[i])
		}
	}
}

// Where a line is labelled, it must be drawn, and the place under it must have that easting or northing.
func TestPageLabelsEachZonesOwnLines(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	b := program.newBrowser(t, laptop)
	b.open(newSite(t, "Ana", nil, Config{}))
	b.pickFormat("utm")
	for zones, at := range map[string]beacons.Position{
		"10S 11S": {Lat: 39.3, Lon: -120}, "1K 60K": {Lat: -16.8, Lon: 180}, "31V 32V": {Lat: 60, Lon: 3},
		"33X 35X": {Lat: 78, Lon: 21}, "31U 32V": {Lat: 56, Lon: 4.5}, "37N": {Lat: 0, Lon: 37.3},
	} {
		for _, zoom := range []float64{10, 13.4, 19} {
			b.look(at, zoom)
			labels := eval[[]struct {
				beacons.Position
				Text, Of    string
				Drawn       bool
				MetresPerPx float64
			}](b, `{
				const view = %s, { unproject, parallelM } = %s, pen = new OffscreenCanvas(view.width, view.height).getContext("2d");
				return %s.positionFormat().grid(pen, view).map(({ text, of, left, top }) => {
					const [x, y] = [left + 4 * (of === "row"), top + 4 * (of === "column")], at = unproject(view.toWorld(x, y));
					return { ...at, text, of, drawn: pen.getImageData(x - 1, y - 1, 3, 3).data.some(Boolean), metresPerPx: parallelM(at.lat) / view.scale };
				});
			}`, camera, geo, position)
			var named []string
			lines := map[string]int{}
			for _, label := range labels {
				var zone string
				var metres [2]float64
				_, err := fmt.Sscan(*api.ReferencesOf(label.Position).UTM, &zone, &metres[0], &metres[1])
				require.NoError(t, err)
				if label.Of == "square" {
					assert.Equal(t, zone, label.Text)
					named = append(named, zone)
					continue
				}
				want, err := strconv.ParseFloat(label.Text[:len(label.Text)-1], 64)
				require.NoError(t, err)
				off := math.Remainder(want-metres[map[string]int{"column": 0, "row": 1}[label.Of]], 1e7)
				assert.Less(t, math.Abs(off), 1+label.MetresPerPx, "%s at zoom %v in %s", label.Text, zoom, zones)
				assert.True(t, label.Drawn, "%s at zoom %v in %s", label.Text, zoom, zones)
				lines[label.Of]++
			}
			slices.Sort(named)
			assert.Equal(t, "["+zones+"]", fmt.Sprint(slices.DeleteFunc(named, func(zone string) bool { return zone == "37M" })), zoom)
			assert.GreaterOrEqual(t, min(lines["row"], lines["column"]), 2, "at zoom %v in %s", zoom, zones)
			assert.Less(t, len(labels), 60)
		}
	}
}

func TestPageKeepsThePickedFormAndDrawsItsGridOverTiles(t *testing.T) {
	const allGreen = `q("#ground").getContext("2d").getImageData(20, 60, 300, 1).data.every((n, i) => n === [0, 200, 0, 255][i %% 4])`
	onEachScreen(t, func(t *testing.T, b browser) {
		ana := newSite(t, "Ana", nil, Config{Tiles: valley(t)})
		require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
		b.open(ana)
		b.until(allGreen)
		b.pickFormat("usng")
		b.reload()
		b.clickOn(".row > button", "Ana")
		b.sees(".row p", *api.ReferencesOf(hut).MGRS)
		b.until(`q("#ground").getContext("2d").getImageData(20, 60, 300, 1).data.some((n, i) => i %% 4 === 1 && n === 200) && !` + allGreen)

		b.openTab("node")
		b.click("#position-format input")
		b.openTab("map")
		b.until(allGreen)
	})
}

// BenchmarkPanGrid compares the mean time between frames with and without the MGRS
// grid: over tiles, and at the edge of a zone, where there are none.
func BenchmarkPanGrid(b *testing.B) {
	tab := newChromium(b).newBrowser(b, laptop)
	tab.open(newSite(b, "Ana", nil, Config{Tiles: valley(b)}))
	mean := func(at beacons.Position) (ms float64) {
		tab.look(at, 14)
		for range b.N {
			frames := eval[[]float64](tab, panScript)
			for _, frame := range frames {
				ms += frame / float64(b.N*len(frames))
			}
		}
		return ms
	}
	edge := beacons.Position{Lat: hut.Lat, Lon: 6}
	plain, plainAtEdge := mean(hut), mean(edge)
	tab.pickFormat("mgrs")
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(plain, "plain-ms")
	b.ReportMetric(mean(hut)/plain, "mgrs/plain")
	b.ReportMetric(mean(edge)/plainAtEdge, "edge/plain")
}
