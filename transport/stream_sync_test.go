package transport_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// A backlog is messages that must cross a 9600-baud line.
type backlog struct {
	messages, size int
	bothWays       bool
	stored         bool // they are from before the nodes' start, so they are compared and not pushed
	mode           mvds.Mode
	noise          float64
	link           transport.StreamConfig
}

// sync returns the bytes on the line, in both directions, for each byte of body, and
// how long it took until every message was acked.
func (c backlog) sync(t *testing.T) (cost float64, took time.Duration) {
	synctest.Test(t, func(t *testing.T) {
		group := mvds.Group{ID: mvds.GroupID{1}, Peers: []transport.PeerID{"a", "b"}}
		start := func(self transport.PeerID, store mvds.Store, links ...transport.Transport) (*mvds.Node, func()) {
			n, err := mvds.Open(mvds.Config{Self: self, Groups: []mvds.Group{group}, Mode: c.mode}, store, links...)
			require.NoError(t, err)
			ctx, cancel := context.WithCancel(t.Context())
			var running sync.WaitGroup
			running.Go(func() { _ = n.Run(ctx) })
			return n, func() { cancel(); running.Wait() }
		}
		luck := rand.NewChaCha8([32]byte{})
		fill := func(n *mvds.Node) []mvds.ID {
			bodies := make([][]byte, c.messages)
			for i := range bodies {
				bodies[i] = make([]byte, c.size)
				_, _ = luck.Read(bodies[i])
			}
			ids, err := n.Send(t.Context(), group.ID, bodies...)
			require.NoError(t, err)
			return ids
		}

		wires := [2]*wire{newWire(t.Context(), 9600, c.noise, 1), newWire(t.Context(), 9600, c.noise, 2)}
		var nodes [2]*mvds.Node
		var sent [2][]mvds.ID
		began := time.Now()
		for i, self := range group.Peers {
			store, sends := &mvds.MemoryStore{}, i == 0 || c.bothWays
			if sends && c.stored {
				n, stop := start(self, store)
				sent[i] = fill(n)
				stop()
			}
			link := c.link
			link.Peer, link.Open = group.Peers[1-i], opener(wires[i], wires[1-i])
			n, stop := start(self, store, transport.Stream(link))
			defer stop()
			if nodes[i] = n; sends && !c.stored {
				sent[i] = fill(n)
			}
		}
		for i, n := range nodes {
			for _, id := range sent[i] {
				for !slices.Contains(n.Holders(id), group.Peers[1-i]) {
					require.Less(t, time.Since(began), 3*time.Hour)
					time.Sleep(100 * time.Millisecond)
				}
			}
		}
		took = time.Since(began)
		time.Sleep(time.Minute) // What was sent needlessly counts too.
		cost = float64(wires[0].carried.Load()+wires[1].carried.Load()) / float64((len(sent[0])+len(sent[1]))*c.size)
	})
	return cost, took
}

// A 100-byte body takes about 165 bytes on the line, and its ack 36 to 48. So a cost
// under 2.3 leaves room for few repeats.
func TestABacklogCrossesASlowLineOnce(t *testing.T) {
	t.Parallel()
	for _, bothWays := range []bool{false, true} {
		for _, stored := range []bool{false, true} {
			c := backlog{messages: 500, size: 100, bothWays: bothWays, stored: stored, link: transport.StreamConfig{Baud: 9600}}
			cost, took := c.sync(t)
			t.Logf("both ways %t, stored %t: %.2f bytes a byte of body, in %v", bothWays, stored, cost, took)
			assert.Less(t, cost, 2.3)
		}
	}
}

// An offer and a request add about 45 bytes each.
func TestInteractiveModeRepeatsLittleOnASlowLine(t *testing.T) {
	t.Parallel()
	for _, bothWays := range []bool{false, true} {
		for _, stored := range []bool{false, true} {
			c := backlog{messages: 500, size: 100, bothWays: bothWays, stored: stored, mode: mvds.InteractiveMode, link: transport.StreamConfig{Baud: 9600}}
			cost, took := c.sync(t)
			t.Logf("both ways %t, stored %t: %.2f bytes a byte of body, in %v", bothWays, stored, cost, took)
			assert.Less(t, cost, 3.6)
		}
	}
}

func TestABacklogCrossesANoisyLine(t *testing.T) {
	t.Parallel()
	c := backlog{messages: 500, size: 100, bothWays: true, noise: 1e-3, link: transport.StreamConfig{Baud: 9600}}
	cost, took := c.sync(t)
	t.Logf("%.2f bytes a byte of body, in %v", cost, took)
	assert.Less(t, cost, 4.0)
}
