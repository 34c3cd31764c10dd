package mail

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

// smallDisk returns a directory on a tmpfs of 4 MiB. To mount that, it runs the test again
// in a namespace; the first run is then given the empty name, and has no more to do.
func smallDisk(t *testing.T) string {
	const variable, cannotMount = "POSSE_TEST_MAIL_DISK", 77
	if dir := os.Getenv(variable); dir != "" {
		if err := syscall.Mount("tmpfs", dir, "tmpfs", 0, "size=4m"); err != nil {
			os.Exit(cannotMount)
		}
		return dir
	}
	inner := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	inner.Env = append(inner.Environ(), variable+"="+t.TempDir())
	asRoot := func(id int) []syscall.SysProcIDMap { return []syscall.SysProcIDMap{{HostID: id, Size: 1}} }
	inner.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags: syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS, UidMappings: asRoot(os.Getuid()), GidMappings: asRoot(os.Getgid()),
	}
	if out, err := inner.CombinedOutput(); inner.ProcessState == nil || inner.ProcessState.ExitCode() == cannotMount {
		t.Skipf("no disk can be mounted here: %v", err)
	} else {
		require.NoError(t, err, "%s", out)
	}
	return ""
}

func TestOnAFullDiskTheLargestCrewMakesRoom(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t)
	if dir == "" {
		return
	}
	s := openServer(t, dir, 1<<30)
	quiet, loud := visit(t, s, "quiet", "a"), visit(t, s, "loud", "a")
	require.True(t, quiet.put(0, 1000).OK)
	for i := range 600 { // That is three times the disk.
		require.True(t, loud.put(i, 20_000).OK)
	}
	for i := range 100 {
		require.True(t, quiet.put(1+i, 1000).OK)
	}
	require.Len(t, quiet.entries(), 101)
	require.Greater(t, s.Bytes("loud"), int64(leastSqueeze)/2)
}

func TestOnADiskThatSomethingElseHasFilledMailIsStillRead(t *testing.T) {
	t.Parallel()
	dir := smallDisk(t)
	if dir == "" {
		return
	}
	s := openServer(t, dir, 1<<30)
	require.True(t, visit(t, s, "crew", "a").put(0, 1000).OK)
	require.NoError(t, s.Close())
	filler := filepath.Join(dir, "filler")
	require.ErrorIs(t, os.WriteFile(filler, make([]byte, 4<<20), 0o600), syscall.ENOSPC)

	v := visit(t, openServer(t, dir, 1<<30), "crew", "a")
	require.False(t, v.put(1, 1000).OK)
	require.Len(t, v.entries(), 1)
	require.NoError(t, os.Remove(filler))
	require.True(t, v.put(1, 1000).OK)
}
