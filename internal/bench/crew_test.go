package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// BenchmarkCrew has 50 members, with memory stores, send one message each at the
// same time. They have converged when each knows that all hold everything. Each
// dials up to three others. The baseline is the bodies that a member must receive.
func BenchmarkCrew(b *testing.B) {
	const size = 50
	var crew []member
	luck := rand.New(rand.NewPCG(1, 1))
	for i := range size {
		var peers []multiaddr.Multiaddr
		for _, j := range luck.Perm(i)[:min(i, 3)] {
			peers = append(peers, crew[j].link.Addrs()...)
		}
		crew = append(crew, start(b, transport.PeerID(fmt.Sprintf("m%02d", i)), &mvds.MemoryStore{}, peers...))
	}
	all := func(holds func(mvds.Stats) bool) func() bool {
		return func() bool { return !slices.ContainsFunc(crew, func(m member) bool { return !holds(m.Stats()) }) }
	}
	traffic := func() (bytes, frames uint64) {
		for _, m := range crew {
			status := m.link.Status()
			bytes, frames = bytes+status.BytesIn, frames+status.FramesOut
		}
		return bytes, frames
	}
	until(b, all(func(s mvds.Stats) bool { return s.Peers == size-1 }))
	// Let the hellos of joining die away.
	for last := uint64(0); ; time.Sleep(2 * time.Second) {
		_, frames := traffic()
		if frames == last {
			break
		}
		last = frames
	}

	bytesBefore, framesBefore := traffic()
	var held time.Duration
	total := 0
	for b.Loop() {
		total += size
		held += timed(func() {
			for _, m := range crew {
				_, err := m.Send(b.Context(), group, newBody())
				require.NoError(b, err)
			}
			until(b, all(func(s mvds.Stats) bool { return s.Stored == total }))
		})
		until(b, all(func(s mvds.Stats) bool { return s.Pending == 0 }))
	}
	bytes, frames := traffic()
	perMember := float64(bytes-bytesBefore) / float64(total)
	b.ReportMetric(held.Seconds()/float64(b.N), "s-to-hold")
	b.ReportMetric(float64(frames-framesBefore)/float64(total), "frames-out/member")
	b.ReportMetric(perMember, "bytes-in/member")
	b.ReportMetric(perMember/((size-1)*bodyLen), "x-bodies")
}
