package bench

import (
	"iter"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	golibp2p "github.com/libp2p/go-libp2p"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// gossip is the baseline: two hosts on plain gossipsub, which signs and checks
// each publish. It stores nothing and acks nothing.
type gossip struct {
	topic *pubsub.Topic
	heard *pubsub.Subscription
}

// inFlight is how many publishes may be on their way. Pubsub drops what its
// queues cannot hold, so they are made longer than this.
const inFlight = 1024

func newGossip(b *testing.B) gossip {
	join := func() (host.Host, gossip) {
		h, err := golibp2p.New(golibp2p.ListenAddrStrings("/ip4/127.0.0.1/tcp/0"))
		require.NoError(b, err)
		b.Cleanup(func() { assert.NoError(b, h.Close()) })
		ps, err := pubsub.NewGossipSub(b.Context(), h, pubsub.WithFloodPublish(true),
			pubsub.WithPeerOutboundQueueSize(2*inFlight), pubsub.WithValidateQueueSize(2*inFlight))
		require.NoError(b, err)
		topic, err := ps.Join("baseline")
		require.NoError(b, err)
		return h, gossip{topic: topic}
	}
	sender, from := join()
	receiver, to := join()
	heard, err := to.topic.Subscribe(pubsub.WithBufferSize(2 * inFlight))
	require.NoError(b, err)
	require.NoError(b, sender.Connect(b.Context(), *host.InfoFromHost(receiver)))
	until(b, func() bool { return len(from.topic.ListPeers()) == 1 })
	return gossip{from.topic, heard}
}

// deliver publishes n bodies, signing on every core, and waits until they arrive.
func (g gossip) deliver(b *testing.B, n int) {
	turns := make(chan struct{}, inFlight)
	var publishers sync.WaitGroup
	for range min(n, runtime.GOMAXPROCS(0)) {
		publishers.Go(func() {
			for range turns {
				assert.NoError(b, g.topic.Publish(b.Context(), newBody()))
			}
		})
	}
	for i := range n + inFlight {
		if i >= inFlight {
			_, err := g.heard.Next(b.Context())
			require.NoError(b, err)
		}
		if i < n {
			turns <- struct{}{}
		}
	}
	close(turns)
	publishers.Wait()
}

// BenchmarkThroughput counts a message when it is on both disks and acked.
func BenchmarkThroughput(b *testing.B) {
	const messages, publishes = 50_000, 10_000
	from, to := pair(b)
	raw := newGossip(b)
	var ours, theirs time.Duration
	for b.Loop() {
		ours += timed(func() { from.deliver(b, messages) })
		theirs += timed(func() { raw.deliver(b, publishes) })
	}
	require.Equal(b, b.N*messages, to.Stats().Stored)
	rate, rawRate := float64(b.N*messages)/ours.Seconds(), float64(b.N*publishes)/theirs.Seconds()
	b.ReportMetric(rate, "acked/s")
	b.ReportMetric(rawRate, "gossipsub/s")
	b.ReportMetric(rate/rawRate, "x-gossipsub")
}

// BenchmarkLatency times one message on an idle link, from Send until the other
// end reads it from its store. That includes a commit at each end.
func BenchmarkLatency(b *testing.B) {
	const samples, pause = 100, 10 * time.Millisecond
	from, to := pair(b)
	raw := newGossip(b)
	next, stop := iter.Pull2(to.Follow(b.Context(), 0))
	defer stop()
	var ours, theirs []time.Duration
	for b.Loop() {
		for range samples {
			time.Sleep(pause)
			ours = append(ours, timed(func() {
				_, err := from.Send(b.Context(), group, newBody())
				require.NoError(b, err)
				_, err, _ = next()
				require.NoError(b, err)
			}))
			time.Sleep(pause)
			theirs = append(theirs, timed(func() { raw.deliver(b, 1) }))
		}
	}
	median := func(times []time.Duration) float64 {
		slices.Sort(times)
		return times[len(times)/2].Seconds() * 1000
	}
	b.ReportMetric(median(ours), "median-ms")
	b.ReportMetric(median(ours)/median(theirs), "x-gossipsub")
}
