//go:build unix

package e2e

import (
	"bufio"
	"bytes"
	"context"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// patience is when a wait is given up. It allows for a loaded machine, and for
// the backoff that follows a long run of losses.
const patience = 4 * time.Minute

var binary string

func TestMain(m *testing.M) {
	// The tests mostly wait, so they all run at once unless -parallel says otherwise.
	if err := flag.Set("test.parallel", "32"); err != nil {
		log.Fatal(err)
	}
	dir, err := os.MkdirTemp("", "posse-e2e")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "posse-node")
	m.Run()
}

var build = sync.OnceValue(func() error {
	// go test reuses an old result unless the test itself has looked at what changed.
	for _, dir := range []string{"beacons", "cmd", "internal", "mvds", "node", "transport", "go.mod"} {
		if err := filepath.WalkDir(filepath.Join("../..", dir), func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return err
		}
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -w", "-o", binary, "../../cmd/posse-node")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0") // as it is released, even under the race detector
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w\n%s", err, out)
	}
	return nil
})

func command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, binary, append([]string{name, "--dir", dir}, args...)...)
}

// daemon is a process that runs until it is stopped.
type daemon struct {
	t   *testing.T
	cmd *exec.Cmd
	// greeting is its first line of output, which says that it is ready.
	greeting string
}

// launch starts a daemon, whose log is shown if the test fails.
func launch(t *testing.T, label, dir, name string, args ...string) *daemon {
	t.Helper()
	require.NoError(t, build())
	d := &daemon{t: t, cmd: command(t.Context(), dir, name, args...)}
	var logs bytes.Buffer
	d.cmd.Stderr = &logs
	out, err := d.cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, d.cmd.Start())
	t.Cleanup(func() {
		_ = d.cmd.Wait() // The context has killed it, unless the test did.
		assert.NotContains(t, logs.String(), "panic")
		if t.Failed() {
			t.Logf("log of %s:\n%s", label, &logs)
		}
	})
	defer time.AfterFunc(patience, func() { _ = d.cmd.Process.Kill() }).Stop()
	line, err := bufio.NewReader(out).ReadString('\n')
	require.NoError(t, err, "%s did not start", label)
	d.greeting = strings.TrimSpace(line)
	return d
}

func (d *daemon) stop() {
	d.t.Helper()
	defer time.AfterFunc(patience, func() { _ = d.cmd.Process.Kill() }).Stop()
	require.NoError(d.t, d.cmd.Process.Signal(syscall.SIGTERM))
	require.NoError(d.t, d.cmd.Wait())
}

func (d *daemon) kill() {
	d.t.Helper()
	require.NoError(d.t, d.cmd.Process.Kill())
	require.ErrorContains(d.t, d.cmd.Wait(), "killed")
}

// until looks ever less often, as most looks cost a process.
func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	begin := time.Now()
	for ; !holds(); time.Sleep(min(100*time.Millisecond+time.Since(begin)/4, time.Second)) {
		require.Less(t, time.Since(begin), patience, "gave up waiting until %s", what)
	}
	t.Logf("%.1fs until %s", time.Since(begin).Seconds(), what)
}
