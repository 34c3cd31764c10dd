//go:build unix

package e2e

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/node"
)

// embed runs a member's node in this process, as an application would.
func (m *member) embed(peers ...string) *node.Node {
	n, err := node.Open(node.Config{Dir: m.dir, Peers: peers, Interval: time.Second, Logger: slog.New(slog.DiscardHandler)})
	require.NoError(m.t, err)
	result := make(chan error, 1)
	go func() { result <- n.Run(context.Background()) }()
	m.t.Cleanup(func() {
		assert.NoError(m.t, n.Close())
		assert.NoError(m.t, <-result)
	})
	return n
}

// payloads returns those that a node holds, by type.
func payloads(t *testing.T, n *node.Node) map[string]node.Payload {
	all := map[string]node.Payload{}
	for p, err := range n.Payloads("", 0) {
		require.NoError(t, err)
		all[p.Type] = p
	}
	return all
}

// Ana and Cy are never up together, so all that they exchange has been in Bo's store.
func TestAReleasedNodeCarriesPayloadsUnseen(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy := ana.inviteOn(released(t), "Bo"), ana.invite("Cy")
	bo.start()
	cy.start(bo.addr())
	cy.meets(bo)
	cy.stop()

	n := ana.embed(bo.addr())
	until(t, "Ana knows the crew", func() bool { return len(n.Who()) == 3 })
	sent := map[string]string{"level": "", "valve": "Cy", "note": "Bo"}
	for typ, to := range sent {
		_, err := n.SendPayload(t.Context(), to, typ, make([]byte, node.MaxPayloadBytes))
		require.NoError(t, err)
	}
	for typ := range sent {
		until(t, "Bo holds the "+typ, func() bool { return len(payloads(t, n)[typ].HeldBy) == 1 })
	}
	assert.False(t, payloads(t, n)["note"].Delivered, "Bo cannot read it yet")
	require.NoError(t, n.Close())
	bo.stop()
	bo.start()

	n = cy.embed(bo.addr())
	until(t, "Cy has hers", func() bool { return len(payloads(t, n)) == 2 })
	assert.Len(t, payloads(t, n)["valve"].Data, node.MaxPayloadBytes)
	until(t, "Bo has her receipt", func() bool { return n.Status().Sync.Pending == 0 && n.Status().Sync.Stored == 7 })
	require.NoError(t, n.Close())
	assert.Empty(t, bo.messages())

	n = ana.embed(bo.addr())
	until(t, "Ana has the receipt", func() bool { return payloads(t, n)["valve"].Delivered })

	bo.stop()
	upgraded := bo.embed(n.Status().Addrs...)
	assert.Len(t, payloads(t, upgraded), 2)
	until(t, "Bo confirms his, once upgraded", func() bool { return payloads(t, n)["note"].Delivered })
}
