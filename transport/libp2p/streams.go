package libp2p

import (
	"context"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
)

// speaks reports whether p has said, through identify, that it takes streams of a protocol.
func (n *node) speaks(p peer.ID, id protocol.ID) bool {
	first, _ := n.host.Peerstore().FirstSupportedProtocol(p, id)
	return first == id
}

// open returns a stream to a connected peer, of the first protocol that it takes. It is reset when ctx ends.
func (n *node) open(ctx context.Context, p peer.ID, ids ...protocol.ID) (network.Stream, error) {
	s, err := n.host.NewStream(network.WithNoDial(ctx, "the dialer dials"), p, ids...)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = s.Reset() })
	}
	return s, err
}

// pump calls step until it has nothing to do, now and after each wake, until ctx ends.
func pump(ctx context.Context, wake signal, step func() (busy bool)) {
	for ctx.Err() == nil {
		if step() {
			continue
		}
		select {
		case <-wake:
		case <-ctx.Done():
		}
	}
}
