package tracks

import (
	"flag"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

var writeGolden = flag.Bool("write-golden", false, "make testdata/format1.db, which must not exist")

// A database written by the first release must stay readable.
func TestFormat1(t *testing.T) {
	t.Parallel()
	const golden = "testdata/format1.db"
	if *writeGolden {
		require.NoFileExists(t, golden)
		db := open(t, golden)
		_, err := take(t, db, "unit", handedIn())
		require.NoError(t, err)
		_, err = db.Cut(t.Context())
		require.NoError(t, err)
		var b Batch
		require.NoError(t, b.Record("own", walker(0)))
		require.NoError(t, b.Hear("peer", walker(time.Minute)))
		require.NoError(t, b.Apply("peer", exampleStretch))
		b.SetCursor(7)
		require.NoError(t, db.Write(t.Context(), &b))
		_, err = db.sql.Exec(`PRAGMA journal_mode = DELETE; PRAGMA page_size = 512; VACUUM; PRAGMA journal_mode = WAL`)
		require.NoError(t, err)
		require.NoError(t, db.Close())
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata")))
	db := open(t, filepath.Join(dir, filepath.Base(golden)))

	cursor, err := db.Cursor(t.Context())
	require.NoError(t, err)
	assert.EqualValues(t, 7, cursor)
	assert.Equal(t, handedIn(), points(t, db, "unit"))
	for _, key := range []string{"unit", "own", "peer"} {
		assert.NotEmpty(t, trail(t, db, key, View{MaxPoints: 10}))
	}
	assert.Equal(t, 2, share(t, db, open(t, "")), "one stretch was waiting, and one point was uncut")
	precise := walker(time.Minute + 500*time.Millisecond)
	record(t, db, "peer", precise)
	assert.Equal(t, append([]beacons.Fix{precise}, exampleFixes...), fixes(t, db, "peer"))
}

func TestOpenRefusesAndLeavesUntouched(t *testing.T) {
	t.Parallel()
	for change, message := range map[string]string{
		`PRAGMA user_version = 2`:   "format 2",
		`PRAGMA application_id = 0`: "not a database of tracks",
	} {
		path := filepath.Join(t.TempDir(), "tracks.db")
		db := open(t, path)
		_, err := db.sql.Exec(change)
		require.NoError(t, err)
		require.NoError(t, db.Close())
		before, err := os.ReadFile(path)
		require.NoError(t, err)

		_, err = Open(path)
		require.ErrorContains(t, err, message)
		after, err := os.ReadFile(path)
		require.NoError(t, err)
		assert.Equal(t, before, after)
	}
}

func TestFilesArePrivateWhateverTheirName(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := filepath.Join(t.TempDir(), "50% of Zoë's #1?.db")
	record(t, open(t, path), "a", walker(0))
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm(), suffix)
	}
}

func TestRelativePathOutlastsAChangeOfDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	db := open(t, "tracks.db")
	record(t, db, "a", walker(0))
	t.Chdir(t.TempDir())
	for _, err := range db.Points(t.Context(), "a") {
		require.NoError(t, err)
		keys, err := db.Keys(t.Context()) // It takes a second connection.
		require.NoError(t, err)
		assert.Equal(t, []string{"a"}, keys)
	}
}
