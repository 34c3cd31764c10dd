package libp2p

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"github.com/multiformats/go-multiaddr"
)

// HubConfig describes a [Hub].
type HubConfig struct {
	// Topics are those of the crews to serve, each from [Topic].
	Topics []string
	// Key is the libp2p identity. It is part of the hub's address, so keep it
	// across restarts. If it is nil, one is made up.
	Key ed25519.PrivateKey
	// Listen lists TCP and QUIC addresses. The default is a free TCP port on
	// loopback alone.
	Listen []multiaddr.Multiaddr
	// Peers are other hubs to stay connected to. Each ends in /p2p/ID.
	Peers []multiaddr.Multiaddr
	// Logger is as in [Config].
	Logger *slog.Logger
}

// Hub forwards frames between members that cannot reach each other. It cannot
// read them and stores none, yet forwards only what a member made, and that
// only once.
type Hub struct{ node *node }

// NewHub returns a Hub that has bound its addresses. Run or Close it.
func NewHub(cfg HubConfig) (*Hub, error) { return newHub(cfg, defaultTiming) }

func newHub(cfg HubConfig, timing timing) (*Hub, error) {
	if len(cfg.Topics) == 0 {
		return nil, errors.New("libp2p: a hub needs a topic to forward")
	}
	topics := slices.Compact(slices.Sorted(slices.Values(cfg.Topics)))
	n, err := newNode(nodeConfig{
		key: cfg.Key, listen: cfg.Listen, peers: cfg.Peers,
		topics: topics, mesh: hubMesh(), timing: timing, logger: cfg.Logger,
	})
	if err != nil {
		return nil, fmt.Errorf("libp2p: %w", err)
	}
	for _, name := range topics {
		topic, err := n.join(name, nil)
		if err == nil {
			_, err = topic.Relay()
		}
		if err != nil {
			return nil, fmt.Errorf("libp2p: %w", errors.Join(err, n.close()))
		}
	}
	return &Hub{node: n}, nil
}

// Run serves until ctx ends or h is closed, and leaves h closed. It returns
// what Close does.
func (h *Hub) Run(ctx context.Context) error {
	h.node.run(ctx)
	return h.Close()
}

// Addrs returns the addresses at which others can dial us, each with /p2p/.
// Loopback comes last.
func (h *Hub) Addrs() []multiaddr.Multiaddr { return h.node.addrs() }

// Status reports on peers and traffic, for all topics together.
func (h *Hub) Status() Status { return h.node.status() }

// Close frees the addresses, and ends Run. It may be called more than once.
func (h *Hub) Close() error { return h.node.close() }
