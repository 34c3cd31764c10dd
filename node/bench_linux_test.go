package node

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const historyTexts = 100_000

// BenchmarkPeakMemory reports the most resident memory of a process whose node
// has 100,000 texts and reads them all: first one that has to fetch them from a
// peer, and then the same one restarted.
//
//	go test ./node -run '^$' -bench PeakMemory -benchtime 1x
func BenchmarkPeakMemory(b *testing.B) {
	ana := start(b, Config{Dir: join(b, "Ana", "")})
	for texts := range slices.Chunk(numbered(historyTexts), MaxTexts) {
		send(b, ana, "", texts...)
	}
	for b.Loop() {
		dir := join(b, "Bo", ana.cfg.Dir)
		for _, unit := range []string{"fetching-MB", "restarted-MB"} {
			child := exec.Command(os.Args[0], "-test.run=^TestPeakMemoryProcess$")
			child.Env = append(os.Environ(), "POSSE_BENCH_DIR="+dir, "POSSE_BENCH_PEERS="+strings.Join(ana.Status().Addrs, " "))
			out, err := child.CombinedOutput()
			require.NoError(b, err, "%s", out)
			kB, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(out)[1]))
			require.NoError(b, err)
			b.ReportMetric(float64(kB)*1024/1e6, unit)
		}
	}
}

func TestPeakMemoryProcess(t *testing.T) {
	dir := os.Getenv("POSSE_BENCH_DIR")
	if dir == "" {
		t.Skip("this is the process that BenchmarkPeakMemory measures")
	}
	n := start(t, Config{Dir: dir, Peers: strings.Fields(os.Getenv("POSSE_BENCH_PEERS"))})
	require.Eventually(t, func() bool { return n.Status().Sync.Stored >= historyTexts+2 }, 10*time.Minute, time.Second)
	count := 0
	for _, err := range n.Messages() {
		require.NoError(t, err)
		count++
	}
	require.Equal(t, historyTexts, count)
	status, err := os.ReadFile("/proc/self/status")
	require.NoError(t, err)
	fmt.Printf("%s", status)
}
