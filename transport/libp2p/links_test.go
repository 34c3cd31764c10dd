package libp2p

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestSilentLinkIsRedialled(t *testing.T) {
	t.Parallel()
	quick := calm
	quick.pulse, quick.silence, quick.offTopic = 50*time.Millisecond, time.Second, time.Second
	a := start(t, Config{Secret: secret}, quick)
	w := newWire(t, a.Addrs()[0])
	b := start(t, Config{Secret: secret, Peers: addrs(w.addr.String())}, quick)
	talk(t, a, b)

	dials, upsA, upsB := w.dials.Load(), a.ups.Load(), b.ups.Load()
	w.kill()
	// Sooner than the muxer's own keep-alive, which takes 40 s.
	require.Eventually(t, func() bool { return w.dials.Load() > dials }, 25*time.Second, calm.tick)
	talk(t, a, b)
	eventually(t, "both are told", func() bool { return a.ups.Load() > upsA && b.ups.Load() > upsB })
}

func TestIdleLinkIsNotSilent(t *testing.T) {
	t.Parallel()
	pulsing := calm
	pulsing.pulse = 10 * time.Millisecond
	a := dialling(t)
	b := start(t, Config{Secret: secret, Peers: a.Addrs()}, pulsing)
	talk(t, a, b)
	echoes := func(what string) {
		before := b.Status().BytesIn
		eventually(t, what, func() bool { return b.Status().BytesIn > before+1000 })
	}
	echoes("pings are answered")
	resetStreams(b, "/ipfs/ping")
	echoes("pings outlast their stream")
}

// A peer comes back while we still hold its dead connection. Left alone,
// pubsub would hear it, but never send to it again.
func TestReturnAfterSilentLoss(t *testing.T) {
	t.Parallel()
	watchful := calm
	watchful.offTopic = time.Second
	a := start(t, Config{Secret: secret}, watchful)
	w := newWire(t, a.Addrs()[0])
	cfg := Config{Secret: secret, Key: key(1), Peers: addrs(w.addr.String())}
	b := start(t, cfg, calm)
	talk(t, a, b)
	time.Sleep(2 * calm.tick) // The connection must not look like a crossed dial.

	w.kill()
	b.stop()
	b = start(t, cfg, calm)
	require.Eventually(t, func() bool { return b.ups.Load() > 0 }, 25*time.Second, calm.tick, "before the muxer's keep-alive")
	talk(t, a, b)
}

func TestOneWayCutOffHeals(t *testing.T) {
	t.Parallel()
	watchful := calm
	watchful.offTopic = 500 * time.Millisecond
	a := start(t, Config{Secret: secret}, watchful)
	b := dialling(t, a.Addrs()...)
	talk(t, a, b)
	resetStreams(a, "/meshsub")
	talk(t, a, b)
}

func resetStreams(m *member, protocol string) {
	for _, c := range m.node.host.Network().Conns() {
		for _, s := range c.GetStreams() {
			if s.Stat().Direction == network.DirOutbound && strings.HasPrefix(string(s.Protocol()), protocol) {
				_ = s.Reset()
			}
		}
	}
}

func TestDiallingEachOther(t *testing.T) {
	t.Parallel()
	// If one dial is slow, it replaces the other's link, and pubsub's streams may
	// go with that. The cure is to hang up on a peer that is off the topic.
	watchful := calm
	watchful.offTopic = time.Second
	a, b := start(t, Config{Secret: secret}, watchful), start(t, Config{Secret: secret}, watchful)
	a.node.dialer.HandlePeerFound(peer.AddrInfo{ID: b.node.host.ID(), Addrs: b.node.host.Network().ListenAddresses()})
	b.node.dialer.HandlePeerFound(peer.AddrInfo{ID: a.node.host.ID(), Addrs: a.node.host.Network().ListenAddresses()})
	talk(t, a, b)
	assert.Empty(t, a.Status().Peers, "found peers are not configured ones")
	assert.Zero(t, a.Status().Supplanted+b.Status().Supplanted, "neither has a clone")
}

func TestStatusSaysWhyAPeerIsDown(t *testing.T) {
	t.Parallel()
	good, foreign, impostor := dialling(t), start(t, Config{Secret: otherSecret}, calm), dialling(t)
	wrongID := withID(author(t, 9), impostor.node.host.Network().ListenAddresses())[0]
	m := dialling(t, good.Addrs()[0], foreign.Addrs()[0], wrongID)

	var s Status
	eventually(t, "each is judged", func() bool {
		s = m.Status()
		return s.Peers[0].Up && errors.Is(s.Peers[1].Err, errOffTopic) && s.Peers[2].Err != nil
	})
	assert.Equal(t, PeerStatus{Addrs: good.Addrs(), Up: true}, s.Peers[0])
	assert.ErrorContains(t, s.Peers[2].Err, "peer id mismatch")
	assert.Equal(t, []peer.ID{good.node.host.ID()}, s.Neighbours)
}

func TestAClonedKeyIsNoticed(t *testing.T) {
	t.Parallel()
	for _, listen := range []string{anyTCP, anyQUIC} {
		hub := startHub(t, HubConfig{Listen: addrs(listen)}, calm)
		first := start(t, Config{Secret: secret, Key: key(7), Peers: hub.Addrs()}, calm)
		talk(t, first, dialling(t, hub.Addrs()...))
		assert.Zero(t, first.Status().Supplanted)

		// The hub's reason for hanging up does not always arrive.
		for tries := 0; first.Status().Supplanted == 0; tries++ {
			require.Less(t, tries, 60, "the first is never told")
			clone := start(t, Config{Secret: secret, Key: key(7), Peers: append(first.Addrs(), hub.Addrs()...)}, calm)
			eventually(t, "the clone says why it cannot dial it", func() bool { return errors.Is(clone.Status().Peers[0].Err, errSelf) })
			time.Sleep(10 * calm.tick)
			require.NoError(t, clone.Close())
		}
	}
}
