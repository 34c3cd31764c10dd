package sqlite

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
)

// survives checks that commits fail while the disk does, change nothing, and
// work again afterwards. fail returns the function that mends the disk.
func survives(t *testing.T, path, cause string, fail func() (mend func())) {
	s := open(t, path)
	old := records(1, 2, 10)
	require.NoError(t, s.Commit(mvds.Batch{Add: old}))

	// The first fails as it commits; the second sooner, on outgrowing the cache.
	var batch mvds.Batch
	for _, n := range []int{4, 50} {
		batch = mvds.Batch{Add: records(3, n, mvds.MaxBody), Drop: []mvds.Seq{1, 2}, State: map[string][]byte{"a": {1}}}
		mend := fail()
		err := s.Commit(batch)
		during := all(t, s)
		mend()
		assert.ErrorContains(t, err, cause)
		assert.Equal(t, old, during)
		state, err := s.State()
		require.NoError(t, err)
		assert.Empty(t, state)
	}

	require.NoError(t, s.Commit(batch))
	require.NoError(t, s.Close())
	assert.Equal(t, batch.Add, all(t, open(t, path)))
}

// The limit is on the whole process, so this test must not be parallel.
func TestUnwritableDisk(t *testing.T) {
	survives(t, tempPath(t), "the disk refused", func() func() {
		var old syscall.Rlimit
		require.NoError(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &old))
		require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100 << 10, Max: old.Max}))
		return func() { require.NoError(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &old)) }
	})
}

// TestFullDisk runs itself again in a mount namespace, and fills a small tmpfs there.
func TestFullDisk(t *testing.T) {
	t.Parallel()
	const env, noMount = "POSSE_TEST_DISK", 77
	dir := os.Getenv(env)
	if dir == "" {
		cmd := exec.Command(os.Args[0], "-test.run=^TestFullDisk$")
		cmd.Env = append(os.Environ(), env+"="+t.TempDir())
		cmd.SysProcAttr = &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == noMount {
			t.Skipf("cannot mount a disk in a namespace here: %v", err)
		}
		require.NoError(t, err, "%s", out)
		return
	}

	if syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=8m") != nil {
		os.Exit(noMount)
	}
	survives(t, filepath.Join(dir, "mvds.db"), "the disk is full", func() func() {
		filler := filepath.Join(dir, "filler")
		require.ErrorIs(t, os.WriteFile(filler, make([]byte, 8<<20), 0o600), syscall.ENOSPC)
		return func() { require.NoError(t, os.Remove(filler)) }
	})
}
