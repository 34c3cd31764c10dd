package web

import (
	"database/sql"
	"errors"
	"image/color"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTileRowsAreTurnedToCountFromTheNorth(t *testing.T) {
	t.Parallel()
	northEast := plainTile(t, color.White)
	ana := newSite(t, "Ana", nil, Config{Tiles: openMap(t, map[[3]int][]byte{{1, 1, 1}: northEast})})

	got := ana.call(t, "GET", "/tiles/1/1/0", nil)
	assert.Equal(t, string(northEast), got.body)
	assert.Equal(t, "image/png", got.header.Get("Content-Type"))
	assert.Equal(t, http.StatusNoContent, ana.call(t, "GET", "/tiles/1/1/1", nil).code)
	assert.Contains(t, ana.call(t, "GET", "/map", nil).body, `"attribution":"© The survey","min_zoom":1,"max_zoom":1,"bounds":[0,0,180,85.05`)
}

func TestBoundsComeFromTheMetadataOrElseTheFinestTiles(t *testing.T) {
	t.Parallel()
	tile := plainTile(t, color.White)
	ofTiles := []float64{7.9541, 46.5740, 7.9761, 46.5891}
	for bounds, want := range map[string][]float64{
		"7.96,46.58,7.97,46.585":        {7.96, 46.58, 7.97, 46.585},
		" 7.96, 46.58, 7.97, 46.585":    {7.96, 46.58, 7.97, 46.585},
		"":                              ofTiles,
		"7.96,46.58,7.97":               ofTiles,
		"7.96,NaN,7.97,46.585":          ofTiles,
		"7.96,46.585,7.97,46.58":        ofTiles, // upside down
		"46.58,7.96,46.585,7.97":        ofTiles, // latitude first
		"886000,5873000,887000,5874000": ofTiles, // metres
	} {
		path := mapFile(t, map[[3]int][]byte{{4, 8, 10}: tile, {14, 8554, 10593}: tile})
		db, err := sql.Open("sqlite", path)
		require.NoError(t, err)
		_, err = db.Exec(`INSERT INTO metadata VALUES ('bounds', ?)`, bounds)
		require.NoError(t, errors.Join(err, db.Close()))

		tiles, err := OpenTiles(path)
		require.NoError(t, err)
		assert.InDeltaSlice(t, want, tiles.about.Bounds[:], 1e-4, bounds)
		require.NoError(t, tiles.Close())
	}
}

func TestAnUnusableMapIsNamedWithTheCause(t *testing.T) {
	t.Parallel()
	text := filepath.Join(t.TempDir(), "notes.mbtiles")
	require.NoError(t, os.WriteFile(text, []byte("These are notes, and no database."), 0o600))
	for path, cause := range map[string]string{
		text:            "not an MBTiles file",
		mapFile(t, nil): "no tiles",
		mapFile(t, map[[3]int][]byte{{0, 0, 0}: {0x1f, 0x8b, 8, 0}}): "vector",
	} {
		_, err := OpenTiles(path)
		assert.ErrorContains(t, err, path)
		assert.ErrorContains(t, err, cause)
	}
	_, err := OpenTiles(text + ".absent")
	assert.ErrorIs(t, err, os.ErrNotExist)
}
