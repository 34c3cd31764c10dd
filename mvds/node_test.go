package mvds_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
	"github.com/posse-mesh/posse/transport/lora"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

var (
	group = mvds.GroupID{1}
	trio  = []transport.PeerID{"ann", "bob", "cat"}
)

func config(self transport.PeerID) mvds.Config {
	return mvds.Config{Self: self, Groups: []mvds.Group{{ID: group, Open: true, Home: true}}}
}

func start(t *testing.T, cfg mvds.Config, store mvds.Store, links ...transport.Transport) (n *mvds.Node, stop func()) {
	n, err := mvds.Open(cfg, store, links...)
	require.NoError(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, n.Run(ctx)) })
	stop = func() {
		cancel()
		running.Wait()
	}
	t.Cleanup(stop)
	return n, stop
}

func send(t *testing.T, n *mvds.Node, body string) mvds.ID {
	ids, err := n.Send(t.Context(), group, []byte(body))
	require.NoError(t, err)
	return ids[0]
}

// read waits for count messages beyond a cursor.
func read(t *testing.T, n *mvds.Node, after mvds.Seq, count int) (bodies []string, cursor mvds.Seq) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	for r, err := range n.Follow(ctx, after) {
		require.NoError(t, err, "after %d of %d messages", len(bodies), count)
		if bodies, cursor = append(bodies, string(r.Body)), r.Seq; len(bodies) == count {
			break
		}
	}
	return bodies, cursor
}

// syncOver has three nodes each send a short and a long message, and waits
// until all have them, and their authors know it.
func syncOver(t *testing.T, link func(transport.PeerID) transport.Transport) {
	var nodes []*mvds.Node
	var want []string
	authors := map[mvds.ID]*mvds.Node{}
	for _, name := range trio {
		cfg := config(name)
		cfg.Groups[0].Peers, cfg.Retry = trio, 50*time.Millisecond
		n, _ := start(t, cfg, &mvds.MemoryStore{}, link(name))
		for _, body := range []string{string(name), strings.Repeat(string(name), 100)} {
			authors[send(t, n, body)], want = n, append(want, body)
		}
		nodes = append(nodes, n)
	}
	for _, n := range nodes {
		got, _ := read(t, n, 0, len(want))
		assert.ElementsMatch(t, want, got)
	}
	for id, n := range authors {
		require.Eventually(t, func() bool { return len(n.Holders(id)) == 2 }, 2*time.Minute, 10*time.Millisecond)
		assert.Equal(t, len(want), n.Stats().Stored)
	}
}

func TestNodesSyncInMemory(t *testing.T) {
	t.Parallel()
	for _, shared := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			syncOver(t, transport.NewNetwork(transport.NetworkConfig{Shared: shared, Loss: 0.3, Duplicate: 0.3}).Join)
		})
	}
}

func TestNodesSyncOverLoRa(t *testing.T) {
	t.Parallel()
	channel := air.New(air.Config{RangeM: 1, Instant: true})
	t.Cleanup(channel.Close)
	settings := meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}
	syncOver(t, func(name transport.PeerID) transport.Transport {
		r, err := channel.AddRadio(string(name), air.Place{})
		require.NoError(t, err)
		link, err := lora.New(lora.Config{Radio: radio.Config{Where: r.Addr(), Settings: settings}, Logger: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		return link
	})
}

func TestNodesSyncOverLibp2p(t *testing.T) {
	t.Parallel()
	cfg := libp2p.Config{Secret: [32]byte{1}}
	syncOver(t, func(transport.PeerID) transport.Transport {
		link, err := libp2p.New(cfg)
		require.NoError(t, err)
		cfg.Peers = link.Addrs() // The next dials this one: they form a line.
		return link
	})
}

func TestDefect18EqualBodiesInOneSecondAreTwoMessages(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := transport.NewNetwork(transport.NetworkConfig{})
		ann, _ := start(t, config("ann"), &mvds.MemoryStore{}, network.Join("ann"))
		bob, _ := start(t, config("bob"), &mvds.MemoryStore{}, network.Join("bob"))
		assert.NotEqual(t, send(t, ann, "ok"), send(t, ann, "ok"))
		_, err := ann.Send(t.Context(), group, slices.Repeat([][]byte{[]byte("ok")}, 1000)...)
		require.NoError(t, err)
		read(t, bob, 0, 1002)
	})
}

func TestACursorOutlivesARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &mvds.MemoryStore{}
		ann, stop := start(t, config("ann"), store)
		send(t, ann, "one")
		_, cursor := read(t, ann, 0, 1)
		send(t, ann, "two")
		stop()

		_, err := ann.Send(t.Context(), group, []byte("too late"))
		assert.ErrorIs(t, err, mvds.ErrStopped)
		var seen []string
		for r, err := range ann.Follow(t.Context(), cursor) {
			seen = append(seen, fmt.Sprintf("%s %v", r.Body, err))
		}
		assert.Equal(t, []string{"two <nil>", " mvds: stopped"}, seen)

		ann, _ = start(t, config("ann"), store)
		send(t, ann, "three")
		got, _ := read(t, ann, cursor, 2)
		assert.Equal(t, []string{"two", "three"}, got)
	})
}

func TestACancelledReaderIsNotGivenTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, _ := start(t, config("ann"), &mvds.MemoryStore{})
		send(t, ann, "one")
		send(t, ann, "two")
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var seen []string
		for r, err := range ann.Follow(ctx, 0) {
			seen = append(seen, fmt.Sprintf("%s %v", r.Body, err))
			cancel()
		}
		assert.Equal(t, []string{"one <nil>", " context canceled"}, seen)
	})
}

// fullDisk is a store whose commits fail while it is full.
type fullDisk struct {
	mvds.MemoryStore
	full atomic.Bool
}

var errFull = errors.New("disk full")

func (d *fullDisk) Commit(b mvds.Batch) error {
	if d.full.Load() {
		return errFull
	}
	return d.MemoryStore.Commit(b)
}

func TestANodeRidesOutAFullDisk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network, disk := transport.NewNetwork(transport.NetworkConfig{}), &fullDisk{}
		disk.full.Store(true)
		ann, _ := start(t, config("ann"), &mvds.MemoryStore{}, network.Join("ann"))
		bob, _ := start(t, config("bob"), disk, network.Join("bob"))

		id := send(t, ann, "kept for bob")
		_, err := bob.Send(t.Context(), group, []byte("never saved"))
		assert.ErrorIs(t, err, errFull)
		time.Sleep(time.Minute)
		assert.ErrorIs(t, bob.Err(), errFull)
		assert.Empty(t, ann.Holders(id))

		disk.full.Store(false)
		time.Sleep(10 * time.Minute)
		assert.NoError(t, bob.Err())
		assert.Equal(t, []transport.PeerID{"bob"}, ann.Holders(id))
		assert.Equal(t, 1, ann.Stats().Stored)
	})
}

func TestSendKeepsWhatCameBeforeARefusal(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ann, _ := start(t, config("ann"), &mvds.MemoryStore{})
		ids, err := ann.Send(t.Context(), group, []byte("fine"), make([]byte, mvds.MaxBody+1), []byte("after"))
		assert.ErrorContains(t, err, "over the limit")
		assert.Len(t, ids, 1)
		assert.Equal(t, 1, ann.Stats().Stored)
	})
}

func TestLiveMessagesComeOnTheirOwnChannel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := transport.NewNetwork(transport.NetworkConfig{Shared: true})
		join := func(name transport.PeerID) *mvds.Node {
			cfg := config(name)
			cfg.Policy = func(mvds.Message) (mvds.Verdict, error) { return mvds.Verdict{Class: mvds.Live}, nil }
			n, _ := start(t, cfg, &mvds.MemoryStore{}, network.Join(name))
			return n
		}
		ann, bob := join("ann"), join("bob")
		synctest.Wait()
		send(t, ann, "typing")
		assert.Equal(t, "typing", string((<-bob.Live()).Body))
		assert.Zero(t, bob.Stats().Stored)
	})
}
