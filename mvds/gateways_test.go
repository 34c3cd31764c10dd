package mvds

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// gatewayPushes returns the pushes on the radio of an urgent message that two
// gateways, bob and cat, get at one instant from ann. Dan has only a radio. If the
// gateways are hidden, neither hears the other's push.
func gatewayPushes(t *testing.T, seed uint64, hidden bool) []sent {
	w := newWorld(t, radio, topic)
	w.seed = seed
	lacks := map[transport.PeerID]LinkID{"ann": 0, "bob": -1, "cat": -1, "dan": 1}
	w.lose = func(f sent, to transport.PeerID) bool {
		unheard := hidden && f.link == 0 && len(f.Messages) > 0 && to != "dan"
		return unheard || lacks[f.From] == f.link || lacks[to] == f.link
	}
	for _, name := range names("ann", "bob", "cat", "dan") {
		w.add(Config{Self: name})
	}
	w.run(time.Hour)
	call := fmt.Sprint("urgent call ", seed)
	w.members[0].say(call)
	copies := copiesOf(w.run(3*turn), call)
	require.Equal(t, []string{call}, w.members[3].stored)
	return where(copies, func(f sent) bool { return f.link == 0 && f.Far && f.From != "ann" })
}

func TestHiddenGatewaysTakeTurnsToPush(t *testing.T) {
	first := map[transport.PeerID]bool{}
	for seed := range uint64(16) {
		pushes := gatewayPushes(t, seed, true)
		require.Len(t, pushes, 2, "seed %d", seed)
		assert.Greater(t, pushes[1].at-pushes[0].at, turn, "seed %d: the first has left the air", seed)
		first[pushes[0].From] = true
	}
	assert.Len(t, first, 2, "neither always goes first")
}

func TestAGatewayThatHearsAnothersPushKeepsQuiet(t *testing.T) {
	for seed := range uint64(16) {
		assert.Len(t, gatewayPushes(t, seed, false), 1, "seed %d", seed)
	}
}
