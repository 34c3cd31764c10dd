package libp2p

import (
	"errors"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/protocol/ping"
)

var errBehind = errors.New("the peer is under a former secret of the crew, and has yet to follow its handover")

var errSupplanted = &network.ConnError{Remote: true, ErrorCode: network.ConnSupplanted}

// tend sets a host of our own to answer pings, and to notice a clone.
func (n *node) tend() {
	n.host.SetStreamHandler(ping.ID, echo)
	n.host.Network().Notify(&network.NotifyBundle{DisconnectedF: n.disconnected})
}

func (n *node) disconnected(net network.Network, c network.Conn) {
	// A closed connection says why only to someone who tries to use it.
	_, err := c.NewStream(n.life)
	// We have not dialled again, so another has, with our key.
	if errors.Is(err, errSupplanted) && len(net.ConnsToPeer(c.RemotePeer())) == 0 {
		n.tally.supplant()
	}
}

func (n *node) connected(net network.Network, c network.Conn) {
	n.watch.connected(c.RemotePeer())
	go n.pulse(c)
	// A peer dials again because it has lost the old connection, and pubsub
	// would go on writing to that one. Two of nearly one age are rather both
	// ends dialling at once, and each end might close a different one.
	for _, old := range net.ConnsToPeer(c.RemotePeer()) {
		if c.Stat().Opened.Sub(old.Stat().Opened) <= n.timing.tick {
			continue
		}
		// Only if it dialled both can the peer tell, from this, that it has a clone.
		why := network.ConnNoError
		if c.Stat().Direction == network.DirInbound && old.Stat().Direction == network.DirInbound {
			why = network.ConnSupplanted
		}
		go old.CloseWithError(why) //nolint:errcheck // It can only fail by being closed.
	}
}

// patrol carries out the watch's verdicts.
func (n *node) patrol() {
	net := n.host.Network()
	connected := func(p peer.ID) bool { return net.Connectedness(p) == network.Connected }
	for {
		select {
		case <-time.After(n.timing.tick):
		case <-n.watch.urgent:
		case <-n.life.Done():
			return
		}
		peers, neighbours := n.peers(), n.neighbours()
		for _, p := range peers {
			if _, current := slices.BinarySearch(neighbours, p); current {
				n.dialer.explain(p, nil)
			} else {
				n.dialer.explain(p, errBehind)
			}
		}
		n.allowed.prune(connected)
		for p, why := range n.watch.judge(peers, connected) {
			n.dialer.explain(p, why)
			go net.ClosePeer(p) //nolint:errcheck // Closing a dead link can be slow, and can only fail by its being closed.
		}
		n.changed.raise() // Pubsub does not trace every departure.
	}
}
