package mbtiles

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

const picture = "\xff\xd8\xff and so on"

// written returns a closed file with one tile, and one that is absent.
func written(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "a 100% map?.mbtiles")
	w, err := OpenWriter(path, "survey")
	require.NoError(t, err)
	require.NoError(t, w.Put(tile.ID{Z: 2, X: 3}, []byte(picture)))
	require.NoError(t, w.Put(tile.ID{Z: 1}, nil))
	require.NoError(t, w.Close())
	return path
}

func TestWhatIsWrittenIsReadAndKnown(t *testing.T) {
	path := written(t)
	beside, err := os.ReadDir(filepath.Dir(path))
	require.NoError(t, err)
	assert.Len(t, beside, 1)

	r, err := Open(path)
	require.NoError(t, err)
	data, err := r.Tile(t.Context(), tile.ID{Z: 2, X: 3})
	require.NoError(t, err)
	assert.Equal(t, picture, string(data))
	assert.Equal(t, tile.About{MinZoom: 2, MaxZoom: 2, Bounds: tile.ID{Z: 2, X: 3}.Bounds()}, r.About())
	assert.Equal(t, "jpg", metadata(r.db, "format"))
	require.NoError(t, r.Close())

	w, err := OpenWriter(path, "survey")
	require.NoError(t, err)
	defer w.Close()
	known, err := w.Known()
	require.NoError(t, err)
	assert.Equal(t, map[tile.ID]bool{{Z: 2, X: 3}: true, {Z: 1}: false}, known)

	_, err = OpenWriter(path, "survey")
	assert.ErrorContains(t, err, "another program is using it")
}

func TestAFileThatIsNotTheWritersOwnIsLeftAsItWas(t *testing.T) {
	notes, foreign := filepath.Join(t.TempDir(), "notes"), written(t)
	require.NoError(t, os.WriteFile(notes, []byte("Notes"), 0o600))
	db, err := connect(foreign, "")
	require.NoError(t, err)
	_, err = db.Exec("PRAGMA user_version = 0")
	require.NoError(t, err)
	require.NoError(t, db.Close())

	for path, cause := range map[string]string{notes: "not a map that posse", foreign: "not a map that posse", written(t): "another source"} {
		before, err := os.ReadFile(path)
		require.NoError(t, err)
		_, err = OpenWriter(path, "other")
		assert.ErrorContains(t, err, cause)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, before, after)
	}
	_, err = OpenWriter(t.TempDir(), "survey")
	assert.ErrorContains(t, err, "not a file")
}

func FuzzOpen(f *testing.F) {
	whole, err := os.ReadFile(written(f))
	require.NoError(f, err)
	f.Add(uint16(100), []byte{1})
	f.Add(uint16(4*4096-30), []byte{0xff, 0xff})
	f.Fuzz(func(t *testing.T, at uint16, damage []byte) {
		file, path := append([]byte(nil), whole...), filepath.Join(t.TempDir(), "map")
		copy(file[int(at)%len(file):], damage)
		require.NoError(t, os.WriteFile(path, file, 0o600))
		if r, err := Open(path); err == nil {
			defer r.Close()
			require.NoError(t, r.About().CheckZooms())
			data, err := r.Tile(t.Context(), tile.ID{Z: 2, X: 3})
			require.True(t, err != nil || data == nil || tile.IsImage(data))
		}
	})
}
