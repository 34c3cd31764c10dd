package sqlite

import (
	"database/sql"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

var update = flag.Bool("update", false, "write the golden database of the current format")

// TestGolden reads a database that format 1 wrote. Every release must.
// To write it again: go test ./mvds/sqlite -run TestGolden -update
func TestGolden(t *testing.T) {
	t.Parallel()
	text := mvds.Message{Group: mvds.GroupID{1, 2, 3}, Timestamp: 1_800_000_000, Body: []byte("meet at the hut")}
	marker := mvds.Message{Group: text.Group, Timestamp: -1, Body: []byte{0, 0xff}}
	want := []mvds.Record{
		{Seq: 1, ID: text.ID(), Message: text, Verdict: mvds.Verdict{Prompt: true, Author: "ana"}, Holders: []transport.PeerID{"ana", "\x00\x01\x02"}},
		{Seq: 5, ID: marker.ID(), Message: marker, Verdict: mvds.Verdict{Class: mvds.Urgent, Key: "hut", Version: 1<<63 + 1, First: true}},
	}
	wantState := map[string][]byte{"cursor": {5}}

	if *update {
		s := open(t, tempPath(t))
		require.NoError(t, s.Commit(mvds.Batch{Add: want, State: wantState}))
		require.NoError(t, s.Close())
		copyFile(t, s.path, fmt.Sprintf("testdata/format%d.db", format.Version))
	}

	path := tempPath(t)
	copyFile(t, "testdata/format1.db", path)
	s := open(t, path)
	assert.Equal(t, want, all(t, s))
	state, err := s.State()
	require.NoError(t, err)
	assert.Equal(t, wantState, state)
	assert.NoError(t, s.Commit(mvds.Batch{Add: records(6, 1, 10)}))
}

func copyFile(t *testing.T, from, to string) {
	t.Helper()
	data, err := os.ReadFile(from)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(to, data, 0o600))
}

// crashed returns the path of what a crash of s would leave behind.
func crashed(t *testing.T, s *Store) string {
	path := tempPath(t)
	copyFile(t, s.path, path)
	copyFile(t, s.path+"-wal", path+"-wal")
	return path
}

func TestCommitSurvivesACrash(t *testing.T) {
	t.Parallel()
	s := open(t, tempPath(t))
	want := records(1, 3, 10)
	require.NoError(t, s.Commit(mvds.Batch{Add: want}))
	assert.Equal(t, want, all(t, open(t, crashed(t, s))))
}

func TestSettings(t *testing.T) {
	t.Parallel()
	s := open(t, tempPath(t))
	var journal string
	var synchronous, fullfsync int
	require.NoError(t, s.writer.QueryRow(`SELECT * FROM pragma_journal_mode, pragma_synchronous, pragma_fullfsync`).Scan(&journal, &synchronous, &fullfsync))
	assert.Equal(t, "wal", journal)
	assert.Equal(t, 2, synchronous, "FULL")
	assert.Equal(t, 1, fullfsync, "macOS needs it")
}

func TestFilesArePrivate(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no file modes")
	}
	path := filepath.Join(t.TempDir(), "odd name ?#%41 é.db")
	open(t, path)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		info, err := os.Stat(path + suffix)
		require.NoError(t, err)
		assert.Equal(t, os.FileMode(0o600), info.Mode(), suffix)
	}
}

func TestRefusedUntouched(t *testing.T) {
	t.Parallel()
	newer := func(t *testing.T) *Store {
		s := open(t, tempPath(t))
		_, err := s.writer.Exec(`PRAGMA user_version = 2`)
		require.NoError(t, err)
		return s
	}
	for name, c := range map[string]struct {
		file func(*testing.T) string
		want string
	}{
		"newer": {func(t *testing.T) string {
			s := newer(t)
			require.NoError(t, s.Close())
			return s.path
		}, "a newer release wrote it, in format 2"},
		"newer, in the log alone": {func(t *testing.T) string { return crashed(t, newer(t)) }, "a newer release"},
		"another program's": {func(t *testing.T) string {
			path := tempPath(t)
			db, err := sql.Open("sqlite", path)
			require.NoError(t, err)
			defer db.Close()
			_, err = db.Exec(`CREATE TABLE tiles (data)`)
			require.NoError(t, err)
			return path
		}, "not an mvds database"},
		"not SQLite": {func(t *testing.T) string {
			path := tempPath(t)
			require.NoError(t, os.WriteFile(path, []byte("shopping: rope, tea\n"), 0o600))
			return path
		}, "not an mvds database"},
	} {
		t.Run(name, func(t *testing.T) {
			path := c.file(t)
			contents := func() [2][]byte {
				db, _ := os.ReadFile(path)
				log, _ := os.ReadFile(path + "-wal")
				return [2][]byte{db, log}
			}
			before := contents()
			_, err := Open(path)
			assert.ErrorContains(t, err, c.want)
			assert.ErrorContains(t, err, path)
			assert.Equal(t, before, contents())
		})
	}
}

func TestMissingDirectory(t *testing.T) {
	t.Parallel()
	_, err := Open(filepath.Join(t.TempDir(), "nowhere", "mvds.db"))
	assert.ErrorIs(t, err, os.ErrNotExist)
}
