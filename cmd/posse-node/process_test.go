//go:build unix

package main

import (
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func (u user) process(env []string, args ...string) (cmd *exec.Cmd, out, logs *buffer) {
	cmd = exec.CommandContext(u.Context(), os.Args[0], args...)
	cmd.Env = append(env, asProgram+"=1", "POSSE_DIR="+u.dir, "GORACE=atexit_sleep_ms=0")
	out, logs = new(buffer), new(buffer)
	cmd.Stdout, cmd.Stderr = out, logs
	require.NoError(u, cmd.Start())
	u.Cleanup(func() { _ = cmd.Wait() })
	u.until(func() bool { return strings.Contains(out.String(), "\n") })
	return cmd, out, logs
}

func TestSignalsStopTheNodeCleanly(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		cmd, out, logs := u.process(nil, "run", "--http", "127.0.0.1:0", "--radio", u.dir+"/absent")
		assert.Equal(t, u.status().Page+"\n", out.String())
		u.until(func() bool { return strings.Contains(logs.String(), "the port does not exist") })
		u.do("send", "hello")
		follow := u.begin(nil, "messages", "--follow")
		u.until(func() bool { return follow.out.String() != "" })

		require.NoError(t, cmd.Process.Signal(signal))
		assert.NoError(t, cmd.Wait(), logs)
		assert.Equal(t, exitFailed, follow.wait())
		assert.Contains(t, follow.err.String(), "the node has stopped")
		u.refused("no node is running", "status")
	}
}

func TestSignalsStopTheAirCleanly(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		cmd, out, logs := u.process(nil, "air", "--radios", "100")
		require.NoError(t, cmd.Process.Signal(signal))
		assert.NoError(t, cmd.Wait(), logs)
		assert.Regexp(t, `^(companion\+tcp://127\.0\.0\.1:\d+\n){100}$`, out.String())
	}
	assert.NoDirExists(t, u.dir)
}

func TestAKilledNodesTokenStaysHome(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	cmd, _, logs := u.process(nil, "run", "--http", "127.0.0.1:0", "--log-level", "debug")
	page, err := url.Parse(u.status().Page)
	require.NoError(t, err)
	id := u.do("send", "kept")
	require.NoError(t, cmd.Process.Kill())
	require.Error(t, cmd.Wait())

	token, err := os.ReadFile(u.dir + "/token")
	require.NoError(t, err)
	assert.Contains(t, logs.String(), "DEBUG")
	assert.NotContains(t, logs.String(), strings.TrimSpace(string(token)))
	assert.NotContains(t, logs.String(), u.do("invite"))

	var requests atomic.Int32
	if l, err := net.Listen("tcp", page.Host); err == nil { // Or another test has the port.
		defer l.Close()
		go http.Serve(l, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) })) //nolint:errcheck // Close ends it.
	}
	u.refused("no node is running", "who")
	assert.Zero(t, requests.Load())

	u.run()
	assert.Equal(t, id, u.messages()[0].ID)
}

func TestCompletion(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	assert.Equal(t, "complete -C posse-node posse-node", u.do("completion", "bash"))
	cmd, out, _ := u.process([]string{"COMP_LINE=posse-node run --max"})
	require.NoError(t, cmd.Wait())
	assert.Equal(t, "--max-hops\n", out.String())
}

func TestDemoTellsItsStoryAndLeavesNothing(t *testing.T) {
	t.Parallel()
	u, tmp := newUser(t), t.TempDir()
	cmd, out, logs := u.process([]string{"TMPDIR=" + tmp}, "demo")
	t.Cleanup(func() { t.Log("\n", out, logs) })
	u.until(func() bool { return strings.Contains(out.String(), "who --dir") })
	story := out.String()
	assert.Equal(t, 4, strings.Count(story, "Ana sees"))
	assert.Regexp(t, `(?s)\(4 of 4\).*delivered.*out of range.*still waiting for Eli.*Eli has it \(4 of 4\).*delivered`, story)

	_, dir, _ := strings.Cut(story, "who --dir ")
	ben := user{t, strings.TrimSpace(dir)}
	assert.Contains(t, story, ben.status().Page)
	assert.Regexp(t, `(?s)Ana .* ip\n.*Eli .* radio`, ben.do("who"))
	ben.until(func() bool { return strings.Contains(ben.do("mark"), "Red glove") }) // It comes by radio.
	assert.Regexp(t, `(?s)Last seen.*Red glove`, ben.do("mark"))
	assert.Contains(t, ben.do("export"), "Dog team")

	eli := user{t, filepath.Join(filepath.Dir(ben.dir), "Eli")}
	assert.Contains(t, story, eli.status().Page)
	eli.do("sos")
	ben.until(func() bool { return strings.Contains(ben.do("who"), "SOS") })
	ben.do("sos", "--answer", "Eli")
	eli.until(func() bool { return strings.Contains(eli.do("who"), "answered by Ben") })
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.NoError(t, cmd.Wait())

	cmd, _, _ = u.process([]string{"TMPDIR=" + tmp}, "demo", "--for", "1s")
	require.NoError(t, cmd.Wait())
	left, err := os.ReadDir(tmp)
	require.NoError(t, err)
	assert.Empty(t, left)
	assert.NoDirExists(t, u.dir)
}
