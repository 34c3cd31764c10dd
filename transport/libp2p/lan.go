package libp2p

import (
	"context"
	"slices"
	"time"

	"github.com/libp2p/go-libp2p/p2p/discovery/mdns"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/posse-mesh/posse/internal/ctxtime"
)

// lanRound is how often mDNS starts afresh. It knows only the interfaces and
// addresses that it started with, and a node often boots before its Wi-Fi.
const lanRound = time.Minute

// lanListen returns addrs, with all interfaces added unless they are there.
func lanListen(addrs []multiaddr.Multiaddr) []multiaddr.Multiaddr {
	if slices.ContainsFunc(addrs, manet.IsIPUnspecified) {
		return addrs
	}
	return append(slices.Clip(addrs),
		multiaddr.StringCast("/ip4/0.0.0.0/tcp/0"),
		multiaddr.StringCast("/ip4/0.0.0.0/udp/0/quic-v1"))
}

// discover announces n by mDNS, and has it dial the others, until ctx ends.
func (n *node) discover(ctx context.Context, service string) {
	for warned := false; ctx.Err() == nil; {
		round := mdns.NewMdnsService(n.host, service, n.dialer)
		if _, ok := n.interfaces.own(); ok {
			if err := round.Start(); err != nil && !warned {
				n.interfaces.logger.Warn("cannot look for the crew by mDNS; trying again each minute", "err", err)
				warned = true
			}
		}
		ctxtime.Sleep(ctx, lanRound)
		_ = round.Close()
	}
}
