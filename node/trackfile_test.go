package node

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// withSharedImport returns the directory of a stopped member, whose store holds a
// track that has been renamed "Dogs" and one that has been removed.
func withSharedImport(t *testing.T) (dir string, walk []Point) {
	for i := range 1000 {
		walk = append(walk, Point{Fix: fixAt(float64(460_000+i)/1e4, time.Unix(1_433_152_800+int64(i), 0).UTC()), Break: i == 0})
	}
	ana := alone(t)
	id := ana.Status().ID
	require.NoError(t, failure(ana.Import(t.Context(), "Team 2", walk)))
	require.NoError(t, failure(ana.Import(t.Context(), "Mistake", walk[:2])))
	require.NoError(t, ana.RenameTrack(t.Context(), id+"/Team 2", "Dogs"))
	require.NoError(t, ana.RemoveTrack(t.Context(), id+"/Mistake"))
	const profileEditsAndStretches = 5
	eventually(t, "both are shared", func() bool { return ana.Status().Sync.Stored >= profileEditsAndStretches })
	require.Equal(t, walk, points(t, ana, "Dogs"))
	require.NoError(t, ana.Close())
	return ana.cfg.Dir, walk
}

func copyOf(t *testing.T, dir string) string {
	copied := t.TempDir()
	require.NoError(t, os.CopyFS(copied, os.DirFS(dir)))
	return copied
}

func TestDamagedTracksAreSetAsideAndRebuilt(t *testing.T) {
	t.Parallel()
	const page = 4096
	healthy, walk := withSharedImport(t)
	for name, damage := range map[string]func([]byte) []byte{
		"truncated":     func(b []byte) []byte { return b[:len(b)/2] },
		"emptied":       func(b []byte) []byte { return b[:0] },
		"no header":     func(b []byte) []byte { clear(b[:100]); return b },
		"no list":       func(b []byte) []byte { clear(b[page : 3*page]); return b },
		"no last pages": func(b []byte) []byte { clear(b[len(b)/2:]); return b },
	} {
		t.Run(name, func(t *testing.T) {
			dir := copyOf(t, healthy)
			data, err := os.ReadFile(filepath.Join(dir, tracksFile))
			require.NoError(t, err)
			data = damage(data)
			require.NoError(t, os.WriteFile(filepath.Join(dir, tracksFile), data, 0o600))

			n := open(t, Config{Dir: dir, Offline: true})
			all, err := n.Tracks(t.Context())
			require.NoError(t, err)
			require.Len(t, all, 1, "the removed one stays removed")
			for _, err := range n.Points(t.Context(), all[0].ID) {
				if err != nil {
					require.ErrorContains(t, err, "try again")
				}
			}
			assert.Equal(t, walk, points(t, n, "Dogs"))
			require.NoError(t, n.Close())

			aside := filepath.Join(dir, "tracks.db.damaged-1")
			kept, err := os.ReadFile(aside)
			require.NoError(t, err)
			assert.True(t, bytes.Equal(data, kept), "the file is kept as it was")
			for _, warned := range []bool{true, false} {
				n = open(t, Config{Dir: dir, Offline: true})
				assert.Equal(t, warned, strings.Contains(strings.Join(n.Status().Warnings, " "), "set aside as tracks.db.damaged-1"))
				require.NoError(t, n.Close())
				require.NoError(t, os.RemoveAll(aside))
			}
		})
	}
}

func alter(t *testing.T, dir, statement string) {
	db, err := sql.Open("sqlite", filepath.Join(dir, tracksFile))
	require.NoError(t, err)
	require.NoError(t, failure(db.Exec(statement)))
	require.NoError(t, db.Close())
}

func TestARunningNodeMendsItsTracksEachTime(t *testing.T) {
	t.Parallel()
	dir, walk := withSharedImport(t)
	n := start(t, Config{Dir: dir, Offline: true})
	for _, aside := range []string{"tracks.db.damaged-1", "tracks.db.damaged-2"} {
		require.Equal(t, walk, points(t, n, "Dogs"))
		alter(t, dir, `UPDATE sketches SET data = x'01ff'`)
		eventually(t, "the map has the track again", func() bool {
			trails, err := n.Trails(t.Context(), time.Time{}, 10)
			return assert.NoError(t, err) && len(trails) == 1
		})
		assert.FileExists(t, filepath.Join(dir, aside))
	}
	assert.Len(t, n.Status().Warnings, 2)
	require.NoError(t, n.Fix(t.Context(), fixAt(46, now())))
	assert.Len(t, points(t, n, "Ana"), 1)
}

func TestNewerTracksAreNotTakenForDamaged(t *testing.T) {
	t.Parallel()
	dir := join(t, "Ana", "")
	require.NoError(t, open(t, Config{Dir: dir, Offline: true}).Close())
	alter(t, dir, `PRAGMA user_version = 99`)
	require.ErrorContains(t, failure(Open(Config{Dir: dir, Offline: true})), "a newer release")
	assert.NoFileExists(t, filepath.Join(dir, "tracks.db.damaged-1"))
}
