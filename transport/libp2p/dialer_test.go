package libp2p

import (
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Most of the check is that the process lives: a dial outlasts its caller, and
// so can meet a closed host.
func TestCloseWhileDialling(t *testing.T) {
	mute, err := manet.Listen(loopback)
	require.NoError(t, err)
	defer mute.Close()
	var peers []multiaddr.Multiaddr
	for i := range byte(64) {
		peers = append(peers, withID(author(t, i), addrs(mute.Multiaddr().String()))...)
	}
	frantic := calm
	frantic.tick, frantic.dial = time.Microsecond, 100*time.Microsecond
	for range 100 {
		m := start(t, Config{Secret: secret, Peers: peers}, frantic)
		time.Sleep(5 * time.Millisecond)
		require.NoError(t, m.Close())
	}
}

// Under libp2p's backoff, twenty dials would take over half an hour.
func TestFailedDialsDoNotSlowDown(t *testing.T) {
	t.Parallel()
	impostor := dialling(t)
	w := newWire(t, withID(author(t, 9), impostor.node.host.Network().ListenAddresses())[0])
	dialling(t, w.addr)
	eventually(t, "twenty dials", func() bool { return w.dials.Load() >= 20 })
}

func TestFoundPeersAreCapped(t *testing.T) {
	t.Parallel()
	given := withID(author(t, 1), addrs(anyTCP))
	d, err := newDialer(given, calm)
	require.NoError(t, err)
	d.HandlePeerFound(peer.AddrInfo{ID: author(t, 1), Addrs: addrs(anyQUIC)})
	for i := range 2 * maxFound {
		d.HandlePeerFound(peer.AddrInfo{ID: peer.ID(rune(i))})
	}
	assert.Len(t, d.targets, 1+maxFound)
	assert.Equal(t, given, d.status(nil)[0].Addrs)
}
