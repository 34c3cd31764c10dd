//go:build unix

package mvds

import (
	"context"
	"encoding/binary"
	"runtime"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/mvds/internal/pb"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// The benchmarks that need SQLite or libp2p are in internal/bench.

// cpuFor returns the CPU time that the whole process spends while f runs,
// garbage collection included.
func cpuFor(b *testing.B, f func()) time.Duration {
	now := func() time.Duration {
		var use syscall.Rusage
		require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &use))
		return time.Duration(use.Utime.Nano() + use.Stime.Nano())
	}
	runtime.GC()
	began := now()
	f()
	return now() - began
}

func numberedBodies(n int) [][]byte {
	bodies := make([][]byte, n)
	for i := range bodies {
		bodies[i] = make([]byte, 200)
		binary.BigEndian.PutUint64(bodies[i], uint64(i))
	}
	return bodies
}

// untilAcked runs two nodes in memory until the second has acked all that the
// first has in its store, and the bodies, which it sends a thousand at a time.
func untilAcked(b *testing.B, store Store, bodies [][]byte) {
	ctx, stop := context.WithCancel(b.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	network := transport.NewNetwork(transport.NetworkConfig{})
	start := func(name transport.PeerID, store Store) *Node {
		n, err := Open(Config{Self: name, Groups: []Group{{ID: home, Peers: names("ann", "bob")}}}, store, network.Join(name))
		require.NoError(b, err)
		running.Go(func() { assert.NoError(b, n.Run(ctx)) })
		return n
	}
	bob, ann := start("bob", &MemoryStore{}), start("ann", store)
	for some := range slices.Chunk(bodies, 1000) {
		_, err := ann.Send(ctx, home, some...)
		require.NoError(b, err)
	}
	for ann.Stats().Pending > 0 {
		time.Sleep(time.Millisecond)
	}
	require.Equal(b, ann.Stats().Stored, bob.Stats().Stored)
}

// hashAndCode is the least that any MVDS does: each end hashes a message once,
// and it is encoded and decoded once, in frames of 64 KiB. There are no acks.
func hashAndCode(b *testing.B, bodies [][]byte) {
	var sent, received byte
	for some := range slices.Chunk(bodies, 256) {
		messages, out := make([]pb.Message, len(some)), pb.Payload{Messages: make([]*pb.Message, len(some))}
		for i, body := range some {
			m := &messages[i]
			m.GroupId, m.Timestamp, m.Body, out.Messages[i] = home[:], epoch, body, m
			sent += wire.Hash(m.GroupId, m.Timestamp, m.Body)[0]
		}
		data, err := proto.Marshal(&out)
		require.NoError(b, err)
		var in pb.Payload
		require.NoError(b, proto.Unmarshal(data, &in))
		for _, m := range in.Messages {
			received += wire.Hash(m.GroupId, m.Timestamp, m.Body)[0]
		}
	}
	require.Equal(b, sent, received)
}

// BenchmarkCPU sends 200-byte messages between two nodes with memory stores,
// until they are acked.
func BenchmarkCPU(b *testing.B) {
	bodies := numberedBodies(100_000)
	var ours, least time.Duration
	for b.Loop() {
		ours += cpuFor(b, func() { untilAcked(b, &MemoryStore{}, bodies) })
		least += cpuFor(b, func() { hashAndCode(b, bodies) })
	}
	b.ReportMetric(float64(b.N*len(bodies))/ours.Seconds(), "msgs/cpu-s")
	b.ReportMetric(ours.Seconds()/least.Seconds(), "x-hash-and-code")
}

// history returns a store of n messages, a second apart, held by some peers.
func history(b *testing.B, store *MemoryStore, n int, holders ...transport.PeerID) *MemoryStore {
	var batch Batch
	for i, body := range numberedBodies(n) {
		m := Message{home, epoch + int64(i), body}
		batch.Add = append(batch.Add, Record{Seq: Seq(i + 1), ID: m.ID(), Message: m, Holders: holders})
	}
	require.NoError(b, store.Commit(batch))
	return store
}

// BenchmarkBacklog times a node from opening its store until a newcomer has
// acked all of it.
func BenchmarkBacklog(b *testing.B) {
	var wall, cpu [2]time.Duration
	for b.Loop() {
		for i, n := range []int{10_000, 100_000} {
			store := history(b, &MemoryStore{}, n)
			cpu[i] += cpuFor(b, func() {
				began := time.Now()
				untilAcked(b, store, nil)
				wall[i] += time.Since(began)
			})
		}
	}
	b.ReportMetric(wall[1].Seconds()/float64(b.N), "s/100k")
	b.ReportMetric(wall[1].Seconds()/wall[0].Seconds(), "x-time-of-10k")
	b.ReportMetric(cpu[1].Seconds()/cpu[0].Seconds(), "x-cpu-of-10k")
}

// BenchmarkIdle runs two cores that are in step, and only say hello, for a day
// on the virtual clock.
func BenchmarkIdle(b *testing.B) {
	var worlds [2]*world
	for i, n := range []int{100, 100_000} {
		worlds[i] = newWorld(b, topic)
		for _, pair := range [][]transport.PeerID{{"ann", "bob"}, {"bob", "ann"}} {
			m := worlds[i].add(Config{Self: pair[0]})
			history(b, &m.store, n, pair[1])
			m.restart()
		}
		worlds[i].run(time.Hour) // They meet, and exchange digests.
	}
	var cpu [2]time.Duration
	for b.Loop() {
		for i, w := range worlds {
			cpu[i] += cpuFor(b, func() { require.Empty(b, w.run(24*time.Hour)) })
		}
	}
	b.ReportMetric(cpu[1].Seconds()*1000/float64(b.N), "cpu-ms/day")
	b.ReportMetric(cpu[1].Seconds()/cpu[0].Seconds(), "x-cpu-with-100")
}
