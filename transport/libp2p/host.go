package libp2p

import (
	"crypto/ed25519"
	"fmt"

	golibp2p "github.com/libp2p/go-libp2p"
	"github.com/libp2p/go-libp2p/core/connmgr"
	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/metrics"
	quic "github.com/libp2p/go-libp2p/p2p/transport/quic"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	"github.com/multiformats/go-multiaddr"
)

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
		golibp2p.Transport(newWebSockets),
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
