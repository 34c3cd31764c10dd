package web

import (
	"database/sql"
	"errors"
	"fmt"
	"image/color"
	"mime"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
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

func TestTheMapFileIsServedWholeOrInRanges(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "Höhe;x=1 100%.mbtiles")
	require.NoError(t, os.Rename(mapFile(t, map[[3]int][]byte{{1, 1, 1}: plainTile(t, color.White)}), path))
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	tiles, err := OpenTiles(path)
	require.NoError(t, err)
	t.Cleanup(func() { tiles.Close() })
	ana := newSite(t, "Ana", nil, Config{Tiles: tiles})

	assert.Contains(t, ana.call(t, "GET", "/map", nil).body, fmt.Sprintf(`"file":"Höhe;x=1 100%%.mbtiles","bytes":%d`, len(content)))
	whole := ana.call(t, "GET", "/map/file", nil)
	assert.Equal(t, string(content), whole.body)
	_, params, err := mime.ParseMediaType(whole.header.Get("Content-Disposition"))
	require.NoError(t, err)
	assert.Equal(t, map[string]string{"filename": filepath.Base(path)}, params)

	rest := ana.call(t, "GET", "/map/file", nil, "Range", "bytes=100-", "If-Range", whole.header.Get("Last-Modified"))
	assert.Equal(t, http.StatusPartialContent, rest.code)
	assert.Equal(t, string(content[100:]), rest.body)
	assert.Equal(t, http.StatusUnauthorized, fetch(t, "GET", ana.Base+api.Prefix+"/map/file", nil).code)
	assert.Equal(t, http.StatusNotFound, newSite(t, "Ben", nil, Config{}).call(t, "GET", "/map/file", nil).code)
	assert.Equal(t, "a_b__c_.._é.pmtiles", portableName("a\"b\r\nc\\..\u202eé.pmtiles"))
}

// deadlineRecorder notes the most that was written under one deadline.
type deadlineRecorder struct {
	*httptest.ResponseRecorder
	since, most int
}

func (r *deadlineRecorder) SetWriteDeadline(time.Time) error { r.since = 0; return nil }

func (r *deadlineRecorder) Write(p []byte) (int, error) {
	r.since += len(p)
	r.most = max(r.most, r.since)
	return r.ResponseRecorder.Write(p)
}

func TestALargeMapFileRenewsItsDeadlineAsItGoes(t *testing.T) {
	t.Parallel()
	tiles := openMap(t, map[[3]int][]byte{{0, 0, 0}: append(plainTile(t, color.White), make([]byte, 2<<20)...)})
	s, w := &server{Config: Config{Tiles: tiles}}, &deadlineRecorder{ResponseRecorder: httptest.NewRecorder()}
	withDeadlines(route(s.getMapFile)).ServeHTTP(w, httptest.NewRequest("GET", "/", nil))
	assert.EqualValues(t, *tiles.about.Bytes, w.Body.Len())
	assert.LessOrEqual(t, w.most, 64<<10)
}
