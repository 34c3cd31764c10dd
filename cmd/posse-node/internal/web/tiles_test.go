package web

import (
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
