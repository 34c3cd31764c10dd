package node

import (
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Every later release must read this. Its key is that of RFC 8032's first test.
const goldenIdentity = `{"version": 1, "name": "Ana", "key": "nWGxne/9WmC6hEr0kuwsxERJxWl7MmkZcDusAxyuf2A=", "invite": "` + goldenCode + `"}`

func withIdentity(t *testing.T, text string) (dir string) {
	dir = t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, identityFile), []byte(text), 0o600))
	return dir
}

func TestGoldenIdentity(t *testing.T) {
	t.Parallel()
	s := open(t, Config{Dir: withIdentity(t, goldenIdentity), Offline: true}).Status()
	assert.Equal(t, "Ana", s.Name)
	assert.Equal(t, "d75a980182b10ab7", s.ID)
}

func TestUnreadableIdentityIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	for text, cause := range map[string]string{
		`{"version": 3, "key": {"kind": "new"}}`: "newer version",
		goldenIdentity[:40]:                      "damaged",
		`{"version": 1, "key": "AAAA"}`:          "damaged",
		"":                                       "damaged",
	} {
		dir := withIdentity(t, text)
		_, err := Open(Config{Dir: dir})
		assert.ErrorContains(t, err, cause)
		assert.ErrorIs(t, Init(dir, "Bo", ""), ErrExists)
	}
}

func TestOneOfManyInitsWins(t *testing.T) {
	t.Parallel()
	dir, winners := filepath.Join(t.TempDir(), "new", "dir"), make(chan string, 4)
	var all sync.WaitGroup
	for _, name := range []string{"Ana", "Bo", "Cy", "Di"} {
		all.Go(func() {
			if Init(dir, name, "") == nil {
				winners <- name
			}
		})
	}
	all.Wait()
	require.Len(t, winners, 1)
	assert.Equal(t, <-winners, open(t, Config{Dir: dir, Offline: true}).Status().Name)
	assert.ErrorIs(t, Init(dir, "Ed", ""), ErrExists)
}

func TestRefusedInitLeavesNothing(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "dir")
	assert.ErrorIs(t, Init(dir, " ", ""), ErrInvalid)
	assert.ErrorIs(t, Init(dir, "Ana", goldenCode[:20]), ErrInvalid)
	_, err := Open(Config{Dir: dir})
	assert.ErrorIs(t, err, ErrNoMember)
	assert.NoDirExists(t, dir)
}

func TestInitAfterACrashInInit(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, identityFile+".new"), []byte(goldenIdentity+goldenIdentity[:30]), 0o600))
	require.NoError(t, Init(dir, "Bo", ""))
	assert.Equal(t, "Bo", open(t, Config{Dir: dir, Offline: true}).Status().Name)
}

func TestInitDoesNotAdoptAnotherMembersStore(t *testing.T) {
	t.Parallel()
	n := alone(t)
	require.NoError(t, n.Close())
	require.NoError(t, os.Remove(filepath.Join(n.cfg.Dir, identityFile)))
	assert.ErrorContains(t, Init(n.cfg.Dir, "Bo", ""), "put that back")
}

func TestDirectoryIsPrivate(t *testing.T) {
	t.Parallel()
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	dir := t.TempDir()
	require.NoError(t, os.Chmod(dir, 0o755))
	require.NoError(t, Init(dir, "Ana", ""))
	require.NoError(t, start(t, Config{Dir: dir, Offline: true}).Fix(t.Context(), fixAt(46, now())))
	files, err := filepath.Glob(filepath.Join(dir, "*"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range append(files, dir) {
		info, err := os.Stat(file)
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, file)
	}
}

func FuzzParseIdentity(f *testing.F) {
	f.Add([]byte(goldenIdentity))
	f.Fuzz(func(t *testing.T, data []byte) {
		if id, err := parseIdentity(data); err == nil {
			require.NotEmpty(t, id.key())
			require.NotEmpty(t, id.Name)
		}
	})
}
