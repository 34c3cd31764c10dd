package libp2p

import (
	"context"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// A bell is a member that rings for each frame, and keeps none.
type bell struct {
	*member
	rung chan struct{}
}

func (b bell) Receive(transport.Frame) { b.rung <- struct{}{} }

func linkedPair(b *testing.B) (*member, bell) {
	from := start(b, Config{Secret: secret}, defaultTiming)
	tr, err := New(Config{Secret: secret, Peers: from.Addrs()})
	require.NoError(b, err)
	to := bell{&member{Transport: tr}, make(chan struct{}, queueLen)}
	background(b, func(ctx context.Context) error { return tr.Run(ctx, to) })
	eventually(b, "linked", func() bool { return from.ups.Load() > 0 })
	return from, to
}

// BenchmarkIdleCrossing sends 200 bytes at a time, from Wake to Receive.
func BenchmarkIdleCrossing(b *testing.B) {
	from, to := linkedPair(b)
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		from.send(transport.Frame{Data: make([]byte, 200)})
		<-to.rung
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}

// BenchmarkFullFrames keeps 1 MiB in flight.
func BenchmarkFullFrames(b *testing.B) {
	from, to := linkedPair(b)
	f := transport.Frame{Data: make([]byte, maxFrame)}
	b.SetBytes(maxFrame)
	from.send(f, f, f)
	for b.Loop() {
		from.send(f)
		<-to.rung
	}
}

// BenchmarkHubRestart times the return of 200 members from one address, with
// the shipped timeouts and limits.
func BenchmarkHubRestart(b *testing.B) {
	const crew = 200
	hub := startHub(b, HubConfig{Key: key(1)}, defaultTiming)
	same := HubConfig{Key: key(1), Listen: hub.node.host.Network().ListenAddresses()}
	for range crew {
		start(b, Config{Secret: secret, Peers: hub.Addrs()}, defaultTiming)
	}
	allBack := func() bool { return len(hub.Status().Neighbours) == crew }
	eventually(b, "all join", allBack)
	for b.Loop() {
		require.NoError(b, hub.Close())
		hub = startHub(b, same, defaultTiming)
		eventually(b, "all return", allBack)
	}
}
