package bench

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
)

const dialEnv = "POSSE_BENCH_DIAL"

// BenchmarkMemory reads the peak resident size of a process that receives
// 100,000 messages over libp2p into SQLite, which allocates outside Go's heap.
// The baseline is the same process before the first message.
func BenchmarkMemory(b *testing.B) {
	if addr := os.Getenv(dialEnv); addr != "" {
		start(b, "bob", onDisk(b), multiaddr.StringCast(addr))
		_, _ = io.Copy(io.Discard, os.Stdin) // until the parent has measured us
		return
	}
	const messages = 100_000
	from := start(b, "ann", &mvds.MemoryStore{})
	child := exec.Command(os.Args[0], "-test.run=^$", "-test.bench=^BenchmarkMemory$", "-test.benchtime=1x")
	child.Env = append(os.Environ(), dialEnv+"="+from.link.Addrs()[0].String())
	stdin, err := child.StdinPipe()
	require.NoError(b, err)
	require.NoError(b, child.Start())
	defer func() {
		stdin.Close()
		require.NoError(b, child.Wait())
	}()
	peakMB := func() (kB float64) {
		status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", child.Process.Pid))
		require.NoError(b, err)
		_, line, _ := strings.Cut(string(status), "VmHWM:")
		_, err = fmt.Sscan(line, &kB)
		require.NoError(b, err)
		return kB * 1024 / 1e6
	}

	until(b, func() bool { return from.Stats().Peers == 1 })
	empty := peakMB()
	for b.Loop() {
		from.deliver(b, messages-from.Stats().Stored) // Further rounds add nothing.
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(peakMB(), "peak-MB")
	b.ReportMetric(peakMB()/empty, "x-empty")
}
