package libp2p

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/libp2p/go-libp2p/p2p/protocol/ping"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALullIsEitherEndsSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWatch(calm)
		m := meter{tally: newTally(), watch: w}
		w.connected("ana")
		time.Sleep(time.Second)
		m.LogRecvMessageStream(1, "", "ana")
		assert.Equal(t, time.Second, w.lull("ana"), "we have said nothing")
		time.Sleep(2 * time.Second)
		m.LogSentMessageStream(1, "", "ana")
		assert.Equal(t, 2*time.Second, w.lull("ana"), "she has said nothing")
		m.LogRecvMessageStream(1, "", "ana")
		assert.Zero(t, w.lull("ana"))
	})
}

func TestWhoPingsFirst(t *testing.T) {
	t.Parallel()
	patience := func(a, b *member) time.Duration {
		talk(t, a, b)
		return a.node.patience(a.node.host.Network().ConnsToPeer(b.node.host.ID())[0])
	}
	listener := start(t, Config{Secret: secret}, defaultTiming)
	dialler := start(t, Config{Secret: secret, Peers: listener.Addrs()}, defaultTiming)
	released := releasedMember(t, listener.Addrs()...)
	eventually(t, "the dialler goes first", func() bool { return patience(dialler, listener) == defaultTiming.pulse })
	assert.Greater(t, patience(listener, dialler), defaultTiming.pulse)
	assert.Less(t, patience(listener, dialler), defaultTiming.silence)
	eventually(t, "a released peer never waits 7 s", func() bool { return patience(listener, released) < 7*time.Second })
}

func TestLibp2psPingIsAnswered(t *testing.T) {
	t.Parallel()
	m := dialling(t)
	results := ping.Ping(t.Context(), newStranger(t, m.Addrs()[0]).host, m.node.host.ID())
	for range 3 {
		require.NoError(t, (<-results).Error)
	}
}
