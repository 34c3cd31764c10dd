//go:build unix

package e2e

import (
	"bufio"
	"context"
	"flag"
	"log"
	"os"
	"os/exec"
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

// program is the path of a posse-node.
type program string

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
	buildDir = dir
	m.Run()
}

func (p program) command(ctx context.Context, dir, name string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, string(p), append([]string{name, "--dir", dir}, args...)...)
}

// daemon is a process that runs until it is stopped.
type daemon struct {
	t   testing.TB
	cmd *exec.Cmd
	// greeting is its first line of output, which says that it is ready.
	greeting string
	log      logBuffer
}

// logBuffer can be read while a daemon writes it.
type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logBuffer) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (p program) launch(t testing.TB, label, dir, name string, args ...string) *daemon {
	t.Helper()
	return launch(t, label, p.command(t.Context(), dir, name, args...))
}

// launch starts a daemon, whose log is shown if the test fails.
func launch(t testing.TB, label string, cmd *exec.Cmd) *daemon {
	t.Helper()
	d := &daemon{t: t, cmd: cmd}
	d.cmd.Stderr = &d.log
	out, err := d.cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, d.cmd.Start())
	t.Cleanup(func() {
		_ = d.cmd.Wait() // The context has killed it, unless the test did.
		assert.NotContains(t, d.log.String(), "panic")
		if t.Failed() {
			t.Logf("log of %s:\n%s", label, &d.log)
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
func until(t testing.TB, what string, holds func() bool) {
	t.Helper()
	begin := time.Now()
	for ; !holds(); time.Sleep(min(200*time.Millisecond+time.Since(begin)/2, 3*time.Second)) {
		require.Less(t, time.Since(begin), patience, "gave up waiting until %s", what)
	}
	t.Logf("%.1fs until %s", time.Since(begin).Seconds(), what)
}
