package bench

import (
	"context"
	"encoding/binary"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/mvds/sqlite"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
)

const bodyLen = 200

var (
	group  = mvds.GroupID{1}
	secret = [32]byte{1}
	serial atomic.Uint64
)

// newBody returns a body unlike any other.
func newBody() []byte {
	return binary.BigEndian.AppendUint64(make([]byte, bodyLen-8, bodyLen), serial.Add(1))
}

// member is an mvds node on libp2p, running until the benchmark ends.
type member struct {
	*mvds.Node
	link *libp2p.Transport
}

func onDisk(t testing.TB) mvds.Store {
	store, err := sqlite.Open(filepath.Join(t.TempDir(), "posse.db"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, store.Close()) })
	return store
}

func start(t testing.TB, name transport.PeerID, store mvds.Store, peers ...multiaddr.Multiaddr) member {
	link, err := libp2p.New(libp2p.Config{Secret: secret, Peers: peers})
	require.NoError(t, err)
	node, err := mvds.Open(mvds.Config{Self: name, Groups: []mvds.Group{{ID: group, Open: true}}}, store, link)
	require.NoError(t, err)
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, node.Run(ctx)) })
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	return member{node, link}
}

// pair returns two members on SQLite that have heard each other.
func pair(b *testing.B) (from, to member) {
	from = start(b, "ann", onDisk(b))
	to = start(b, "bob", onDisk(b), from.link.Addrs()...)
	until(b, func() bool { return from.Stats().Peers == 1 && to.Stats().Peers == 1 })
	return from, to
}

// deliver sends n messages, a thousand to a commit, and waits for their acks.
func (m member) deliver(b *testing.B, n int) {
	for bodies := range slices.Chunk(make([][]byte, n), 1000) {
		for i := range bodies {
			bodies[i] = newBody()
		}
		_, err := m.Send(b.Context(), group, bodies...)
		require.NoError(b, err)
	}
	until(b, func() bool { return m.Stats().Pending == 0 })
}

func until(t testing.TB, done func() bool) {
	t.Helper()
	require.Eventually(t, done, 5*time.Minute, 2*time.Millisecond)
}

func timed(f func()) time.Duration {
	began := time.Now()
	f()
	return time.Since(began)
}
