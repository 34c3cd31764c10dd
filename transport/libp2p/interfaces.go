package libp2p

import (
	"log/slog"
	"slices"
	"sync"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

// interfaces lists this machine's addresses, where the system allows it.
type interfaces struct {
	list   func() ([]multiaddr.Multiaddr, error)
	logger *slog.Logger
	warn   sync.Once
}

// own returns the interfaces' addresses, or else loopback and false.
func (i *interfaces) own() ([]multiaddr.Multiaddr, bool) {
	addrs, err := i.list()
	if err != nil { // Android denies it.
		i.warn.Do(func() {
			i.logger.Warn("cannot list network interfaces: links still work, but only loopback addresses are shown and mDNS is off", "err", err)
		})
		return []multiaddr.Multiaddr{manet.IP4Loopback, manet.IP6Loopback}, false
	}
	return addrs, true
}

// addrs returns the addresses at which h can be dialled, with /p2p/, and with
// loopback last.
func (i *interfaces) addrs(h host.Host) []multiaddr.Multiaddr {
	var addrs []multiaddr.Multiaddr
	for _, bound := range h.Network().ListenAddresses() {
		addrs = append(addrs, i.expand(bound)...)
	}
	return withID(h.ID(), loopbackLast(addrs))
}

// loopbackLast returns addrs in order, without those that no peer could dial.
func loopbackLast(addrs []multiaddr.Multiaddr) []multiaddr.Multiaddr {
	var near, far []multiaddr.Multiaddr
	for _, addr := range addrs {
		if manet.IsIPLoopback(addr) {
			near = append(near, addr)
		} else if !manet.IsIP6LinkLocal(addr) {
			far = append(far, addr)
		}
	}
	slices.SortFunc(far, multiaddr.Multiaddr.Compare)
	slices.SortFunc(near, multiaddr.Multiaddr.Compare)
	return append(far, near...)
}

// expand turns a wildcard address into one for each interface.
func (i *interfaces) expand(bound multiaddr.Multiaddr) []multiaddr.Multiaddr {
	if !manet.IsIPUnspecified(bound) {
		return []multiaddr.Multiaddr{bound}
	}
	own, _ := i.own()
	addrs, _ := manet.ResolveUnspecifiedAddress(bound, own) // It fails if there are none.
	return addrs
}

func withID(id peer.ID, addrs []multiaddr.Multiaddr) []multiaddr.Multiaddr {
	suffix := multiaddr.StringCast("/p2p/" + id.String())
	full := make([]multiaddr.Multiaddr, len(addrs))
	for i, addr := range addrs {
		full[i] = addr.Encapsulate(suffix)
	}
	return full
}
