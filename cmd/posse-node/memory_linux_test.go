//go:build !race

package main

import (
	"bufio"
	"database/sql"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/tracks"
)

// writeLines writes a file that is too large to make in memory first.
func (u user) writeLines(head string, count int, line func(int) string, tail string) string {
	f, err := os.Create(filepath.Join(u.TempDir(), "large.gpx"))
	require.NoError(u, err)
	w := bufio.NewWriter(f)
	fmt.Fprint(w, head)
	for i := range count {
		fmt.Fprint(w, line(i))
	}
	fmt.Fprint(w, tail)
	require.NoError(u, w.Flush())
	require.NoError(u, f.Close())
	return f.Name()
}

var peakLine = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakMB returns the most memory that a process has had, or 0 if it has ended.
// What wait reports would include the memory of the process that started it.
func peakMB(cmd *exec.Cmd) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	kB := 0
	if m := peakLine.FindSubmatch(status); m != nil {
		kB, _ = strconv.Atoi(string(m[1]))
	}
	return float64(kB) * 1024 / 1e6
}

// importWithin imports a file in a process of its own, and returns what that says.
func (u user) importWithin(limitMB float64, file string) string {
	var said buffer
	cmd := exec.CommandContext(u.Context(), os.Args[0], "import", "--as", "Team", file)
	cmd.Env, cmd.Stdout, cmd.Stderr = []string{asProgram + "=1", "POSSE_DIR=" + u.dir}, &said, &said
	require.NoError(u, cmd.Start())
	ended, peak := make(chan error, 1), 0.0
	go func() { ended <- cmd.Wait() }()
	for ; len(ended) == 0; time.Sleep(5 * time.Millisecond) {
		peak = max(peak, peakMB(cmd))
	}
	u.Logf("import: %.0f MB", peak)
	assert.Less(u, peak, limitMB, "MB for the command")
	return said.String()
}

func TestNestedXMLIsRefusedInLittleMemory(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	nest := strings.Repeat("<a>", 1<<10)
	file := u.writeLines("<gpx>", 21<<10, func(int) string { return nest }, "")
	assert.Contains(t, u.importWithin(100, file), "nested")
	node, _, _ := u.process(nil, "run", "--http", "127.0.0.1:0")
	assert.Contains(t, u.importWithin(100, file), "nested")
	t.Logf("node: %.0f MB", peakMB(node))
	assert.Less(t, peakMB(node), 100.0, "MB for the node")
}

func TestTheLargestImportFitsARaspberryPi(t *testing.T) {
	if testing.Short() {
		t.Skip("it imports half a million points")
	}
	t.Parallel()
	began := time.Date(2026, 5, 1, 0, 0, 0, 0, time.UTC)
	file := newUser(t).writeLines("<gpx><trk><trkseg>\n", tracks.MaxImportPoints, func(i int) string {
		return fmt.Sprintf(`<trkpt lat="%.7f" lon="%.7f"><ele>%d.5</ele><time>%s</time></trkpt>`+"\n",
			46+float64(i)/1e6, 7+float64(i%1000)/1e5, 2000+i%90, began.Add(time.Duration(i)*time.Second).Format(time.RFC3339))
	}, "</trkseg></trk></gpx>")

	for _, state := range []string{"stopped", "running"} {
		t.Run(state, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			u.do("init", "--name", "Ann")
			take := func() { require.Contains(t, u.importWithin(200, file), "500000 points, 500000 new") }
			if state == "stopped" {
				take()
			}
			node, _, _ := u.process(nil, "run", "--http", "127.0.0.1:0")
			if state == "running" {
				take()
			}
			db, err := sql.Open("sqlite", "file:"+filepath.Join(u.dir, "tracks.db")+"?mode=ro&_pragma=busy_timeout(5000)")
			require.NoError(t, err)
			defer db.Close()
			u.until(func() bool {
				var unshared bool
				err := db.QueryRow(`SELECT EXISTS (SELECT 1 FROM points WHERE state = 1) OR EXISTS (SELECT 1 FROM outbox)`).Scan(&unshared)
				return err == nil && !unshared
			})
			u.do("tracks") // It waits for the node to read its own stretches back.
			t.Logf("node: %.0f MB", peakMB(node))
			assert.Less(t, peakMB(node), 200.0, "MB for the node")
		})
	}
}
