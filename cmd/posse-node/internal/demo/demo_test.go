package demo

import (
	"bytes"
	"image/png"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/node"
)

func TestAllDayEachWalkerKeepsToASectorAndHearsOnlyTheNext(t *testing.T) {
	apartM := func(a, b air.Place) float64 { return math.Hypot(a.EastM-b.EastM, a.NorthM-b.NorthM) }
	for elapsed := time.Duration(0); elapsed < 24*time.Hour; elapsed += 7 * time.Second {
		var line []air.Place
		for i := range morningPasses {
			at, s := walkerAt(i, elapsed), sectorOf(i)
			inside := math.Floor(lanesAt(at)) == s.west && s.south(at.EastM) < at.NorthM && at.NorthM < s.north(at.EastM)
			require.True(t, inside, "walker %d after %s", i, elapsed)
			for j, other := range line {
				require.True(t, (j == i-1) == (apartM(at, other) < rangeM), "walkers %d and %d after %s", j, i, elapsed)
			}
			line = append(line, at)
		}
		line[3].EastM += strayM
		require.Greater(t, apartM(line[2], line[3]), rangeM+10.0, "the story waits for this")
	}
}

func TestTheFarthestWalkerBeginsWithTheWholeSearch(t *testing.T) {
	c, err := Open(t.Context(), t.TempDir())
	require.NoError(t, err)
	defer c.Close()
	eli := c.stray()

	statuses := map[node.Progress]int{}
	for _, shape := range eli.Plan() {
		statuses[shape.Status]++
	}
	assert.Equal(t, map[node.Progress]int{node.Planned: 1, node.Searching: 4, node.Done: 1}, statuses)
	assert.Equal(t, "D", eli.Plan()[0].Name, "his own comes first")
	assert.Len(t, eli.Markers(), 3)
	trails, err := eli.Trails(t.Context(), time.Time{}, 1000)
	require.NoError(t, err)
	walked := map[string]bool{}
	for _, trail := range trails {
		walked[trail.Name] = len(trail.Segments) == 1 && len(trail.Segments[0]) > 10
	}
	assert.Equal(t, map[string]bool{"Ben": true, "Cho": true, "Dev": true, "Eli": true, dogTeam: true}, walked)
}

func TestTheRiverIsDrawnWhereTheSearchTakesItToBe(t *testing.T) {
	river := position(air.Place{EastM: 200, NorthM: riverAt(200)})
	for id := range (tile.Bounds{West: river.Lon, South: river.Lat, East: river.Lon + 1e-9, North: river.Lat + 1e-9}).Tiles(17) {
		data, err := Map{}.Tile(t.Context(), id)
		require.NoError(t, err)
		picture, err := png.Decode(bytes.NewReader(data))
		require.NoError(t, err)
		b := id.Bounds()
		red, green, blue, _ := picture.At(int(tilePx*(river.Lon-b.West)/(b.East-b.West)), int(tilePx*(b.North-river.Lat)/(b.North-b.South))).RGBA()
		assert.InDeltaSlice(t, water[:], []uint32{red >> 8, green >> 8, blue >> 8}, 1)
	}
	elsewhere, err := Map{}.Tile(t.Context(), tile.ID{Z: 17})
	assert.NoError(t, err)
	assert.Nil(t, elsewhere)
}
