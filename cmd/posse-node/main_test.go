package main

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"log"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

const (
	// patience allows for the backoff that follows a run of collisions.
	patience = 4 * time.Minute
	tick     = 50 * time.Millisecond
	// asProgram in the environment makes the test binary posse-node itself.
	asProgram = "POSSE_TEST_AS_PROGRAM"
)

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		main()
	}
	// The tests mostly wait, so a dozen run at once unless -parallel says otherwise.
	if err := flag.Set("test.parallel", "12"); err != nil {
		log.Fatal(err)
	}
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// buffer can be read while a command writes it.
type buffer struct {
	mu sync.Mutex
	b  bytes.Buffer
}

func (b *buffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.b.Write(p)
}

func (b *buffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.b.String()
}

// user types commands for one data directory.
type user struct {
	*testing.T
	dir string
}

func newUser(t *testing.T) user { return user{t, filepath.Join(t.TempDir(), "posse")} }

// job is a command under way.
type job struct {
	out, err  buffer
	interrupt context.CancelFunc
	wait      func() int
}

func (u user) begin(in io.Reader, args ...string) *job {
	ctx, cancel := context.WithCancel(context.Background())
	status := make(chan int, 1)
	j := &job{interrupt: cancel, wait: sync.OnceValue(func() int { return <-status })}
	args = slices.Insert(slices.Clone(args), 1, "--dir", u.dir)
	go func() { status <- execute(ctx, args, console{in: in, out: &j.out, err: &j.err}) }()
	u.Cleanup(func() { j.stop() })
	return j
}

func (j *job) stop() int {
	j.interrupt()
	return j.wait()
}

// do returns the output of a command that must succeed.
func (u user) do(args ...string) string {
	u.Helper()
	j := u.begin(strings.NewReader(""), args...)
	require.Zero(u, j.wait(), "%q: %s%s", args, &j.out, &j.err)
	return strings.TrimSpace(j.out.String())
}

// refused checks that a command fails with one line, which holds want.
func (u user) refused(want string, args ...string) {
	u.Helper()
	j := u.begin(strings.NewReader(""), args...)
	defer time.AfterFunc(patience, j.interrupt).Stop()
	assert.NotZero(u, j.wait(), "%q", args)
	assert.Empty(u, j.out.String(), "%q", args)
	assert.Contains(u, j.err.String(), want, "%q", args)
	assert.Equal(u, 1, strings.Count(j.err.String(), "\n"), "%q: %s", args, &j.err)
}

// serve starts run or relay, and waits for its first line.
func (u user) serve(args ...string) *job {
	u.Helper()
	j := u.begin(nil, args...)
	u.until(func() bool { return strings.Contains(j.out.String()+j.err.String(), "\n") })
	require.Empty(u, j.err.String())
	return j
}

func (u user) run(flags ...string) *job {
	u.Helper()
	return u.serve(append([]string{"run", "--http", "127.0.0.1:0"}, flags...)...)
}

func (u user) until(done func() bool) {
	u.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(tick) {
		require.True(u, time.Now().Before(deadline), "waited in vain")
	}
}

func (u user) write(name, text string) string {
	path := filepath.Join(u.dir, name)
	require.NoError(u, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func ask[T any](u user, args ...string) (answer T) {
	u.Helper()
	require.NoError(u, json.Unmarshal([]byte(u.do(append(args, "--json")...)), &answer))
	return answer
}

func (u user) status() api.Status      { return ask[api.Status](u, "status") }
func (u user) who() []api.Person       { return ask[[]api.Person](u, "who") }
func (u user) messages() []api.Message { return ask[[]api.Message](u, "messages") }

// ann returns a member whose node runs.
func ann(t *testing.T, flags ...string) user {
	u := newUser(t)
	u.do("init", "--name", "Ann")
	u.run(flags...)
	return u
}
