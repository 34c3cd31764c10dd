package libp2p

import (
	"fmt"
	"slices"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	"github.com/multiformats/go-multiaddr"
)

var loopback = multiaddr.StringCast("/ip4/127.0.0.1/tcp/0")

// A listener is an address as it was given, and as it was bound. Port 0 makes them differ.
type listener struct{ given, bound multiaddr.Multiaddr }

// listeners are those of a host of our own.
type listeners []listener

// set binds the addresses that are new, and then frees those that have gone. If one cannot
// be bound, it changes nothing. No addresses at all stand for loopback.
func (ls *listeners) set(h host.Host, addrs []multiaddr.Multiaddr) error {
	if len(addrs) == 0 {
		addrs = []multiaddr.Multiaddr{loopback}
	}
	var same, added listeners
	gone := slices.Clone(*ls)
	for _, addr := range addrs {
		if i := slices.IndexFunc(gone, func(l listener) bool { return l.given.Equal(addr) }); i >= 0 {
			same = append(same, gone[i])
			gone = slices.Delete(gone, i, i+1)
			continue
		}
		l, err := listen(h, addr)
		if err != nil {
			added.close(h)
			return err
		}
		added = append(added, l)
	}
	gone.close(h)
	*ls = append(same, added...)
	return nil
}

// listen binds one address. Given several, libp2p is content to bind any.
func listen(h host.Host, addr multiaddr.Multiaddr) (listener, error) {
	before := h.Network().ListenAddresses()
	if err := h.Network().(*swarm.Swarm).AddListenAddr(addr); err != nil {
		return listener{}, fmt.Errorf("listen on %s: %w", addr, err)
	}
	l := listener{given: addr}
	for _, bound := range h.Network().ListenAddresses() {
		if !multiaddr.Contains(before, bound) {
			l.bound = bound
		}
	}
	return l, nil
}

func (ls listeners) close(h host.Host) {
	for _, l := range ls {
		h.Network().(*swarm.Swarm).ListenClose(l.bound)
	}
}
