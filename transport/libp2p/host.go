package libp2p

import (
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"slices"
	"sync"

	golibp2p "github.com/libp2p/go-libp2p"
	"github.com/libp2p/go-libp2p/core/connmgr"
	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/metrics"
	"github.com/libp2p/go-libp2p/core/peer"
	quic "github.com/libp2p/go-libp2p/p2p/transport/quic"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

var loopback = multiaddr.StringCast("/ip4/127.0.0.1/tcp/0")

func identity(key ed25519.PrivateKey) (crypto.PrivKey, error) {
	if key == nil {
		made, _, err := crypto.GenerateEd25519Key(nil)
		return made, err
	}
	if len(key) != ed25519.PrivateKeySize {
		return nil, fmt.Errorf("the key has %d bytes, not the %d of an Ed25519 private key", len(key), ed25519.PrivateKeySize)
	}
	return crypto.UnmarshalEd25519PrivateKey(key)
}

// newHost returns a host that neither listens nor dials yet.
func newHost(key ed25519.PrivateKey, meter metrics.Reporter) (host.Host, error) {
	id, err := identity(key)
	if err != nil {
		return nil, err
	}
	limiter, err := newLimiter()
	if err != nil {
		return nil, err
	}
	return golibp2p.New(
		golibp2p.Identity(id),
		golibp2p.NoListenAddrs,
		// With port reuse, a second node would share a taken port in silence.
		golibp2p.Transport(tcp.NewTCPTransport, tcp.DisableReuseport()),
		golibp2p.Transport(quic.NewTransport),
		golibp2p.ResourceManager(limiter),
		// The default manager trims to 160 connections, fewer than a crew.
		golibp2p.ConnectionManager(connmgr.NullConnMgr{}),
		golibp2p.BandwidthReporter(meter),
		// Nobody dials what identify says, so tell strangers no addresses.
		golibp2p.AddrsFactory(func([]multiaddr.Multiaddr) []multiaddr.Multiaddr { return nil }),
		golibp2p.DisableIdentifyAddressDiscovery(),
		golibp2p.DisableRelay(),
		golibp2p.DisableMetrics(),
	)
}

// listen binds every address. Given them together, libp2p is content with one.
func listen(h host.Host, addrs []multiaddr.Multiaddr) error {
	if len(addrs) == 0 {
		addrs = []multiaddr.Multiaddr{loopback}
	}
	for _, addr := range addrs {
		if err := h.Network().Listen(addr); err != nil {
			return fmt.Errorf("listen on %s: %w", addr, err)
		}
	}
	return nil
}

// interfaces lists this machine's addresses, where the system allows it.
type interfaces struct {
	list func() ([]multiaddr.Multiaddr, error)
	warn sync.Once
}

// own returns the interfaces' addresses, or else loopback and false.
func (i *interfaces) own() ([]multiaddr.Multiaddr, bool) {
	addrs, err := i.list()
	if err != nil { // Android denies it.
		i.warn.Do(func() {
			slog.Warn("cannot list network interfaces: links still work, but only loopback addresses are shown and mDNS is off", "err", err)
		})
		return []multiaddr.Multiaddr{manet.IP4Loopback, manet.IP6Loopback}, false
	}
	return addrs, true
}

// addrs returns the addresses at which h can be dialled, with /p2p/, and with
// loopback last.
func (i *interfaces) addrs(h host.Host) []multiaddr.Multiaddr {
	var near, far []multiaddr.Multiaddr
	for _, bound := range h.Network().ListenAddresses() {
		for _, addr := range i.expand(bound) {
			if manet.IsIPLoopback(addr) {
				near = append(near, addr)
			} else if !manet.IsIP6LinkLocal(addr) {
				far = append(far, addr)
			}
		}
	}
	slices.SortFunc(far, multiaddr.Multiaddr.Compare)
	slices.SortFunc(near, multiaddr.Multiaddr.Compare)
	return withID(h.ID(), append(far, near...))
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
