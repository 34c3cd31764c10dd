package libp2p

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"log/slog"
	"slices"
	"sync"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
)

// A node is what a member and a hub have in common: a host, a router, and the
// upkeep of their links.
type node struct {
	tracer
	timing         timing
	host           host.Host
	gossip         *pubsub.PubSub
	allowed        *allowList
	listeners      listeners
	dialer         *dialer
	interfaces     interfaces
	logger         *slog.Logger
	borrowed       bool // the host is the caller's
	borrowedRouter bool // and so is the router

	life  context.Context // ends on close
	close func() error
	undo  []func() error // what close does, last first
}

type nodeConfig struct {
	key           ed25519.PrivateKey
	listen, peers []multiaddr.Multiaddr
	host          host.Host      // the caller's, if any
	gossip        *pubsub.PubSub // the same
	topics        []string
	mesh          pubsub.GossipSubParams
	timing        timing
	logger        *slog.Logger
}

// newNode returns a node that listens, but is on no topic yet.
func newNode(cfg nodeConfig) (_ *node, err error) {
	logger := cmp.Or(cfg.logger, slog.Default())
	n := &node{
		tracer:     tracer{tally: newTally(), watch: newWatch(cfg.timing), crews: newCrews(), changed: newSignal(), meshed: newSignal()},
		timing:     cfg.timing,
		interfaces: interfaces{list: manet.InterfaceMultiaddrs, logger: logger},
		logger:     logger,
		allowed:    newAllowList(cfg.topics),
	}
	if n.dialer, err = newDialer(cfg.peers, cfg.timing); err != nil {
		return nil, err
	}
	n.dialer.borrowed = cfg.host != nil
	begin := n.makeHost
	if cfg.host != nil {
		begin = n.borrowHost
	}
	life, end := context.WithCancel(context.Background())
	n.life, n.close = life, sync.OnceValue(func() (err error) {
		end()
		for _, step := range slices.Backward(n.undo) {
			err = errors.Join(err, step())
		}
		return err
	})
	if err := begin(cfg); err != nil {
		return nil, errors.Join(err, n.close())
	}
	return n, nil
}

func (n *node) makeHost(cfg nodeConfig) (err error) {
	if n.host, err = newHost(cfg.key, meter{tally: n.tally, watch: n.watch}); err != nil {
		return err
	}
	n.undo = append(n.undo, n.host.Close)
	n.host.Network().Notify(&network.NotifyBundle{ConnectedF: n.connected})
	if n.gossip, err = n.newGossip(n.life, cfg.mesh); err != nil {
		return err
	}
	return n.listeners.set(n.host, cfg.listen)
}

// run keeps the links up and runs jobs beside them, until ctx ends or the node
// is closed. It leaves the node closed.
func (n *node) run(ctx context.Context, jobs ...func(context.Context)) {
	var running sync.WaitGroup
	running.Go(func() { n.dialer.run(n.life, n.host) })
	running.Go(n.patrol)
	for _, job := range jobs {
		running.Go(func() { job(n.life) })
	}
	select {
	case <-ctx.Done():
	case <-n.life.Done():
	}
	_ = n.close() // Close gives the same error to anyone who asks.
	running.Wait()
}

// neighbours returns, sorted, the peers that a publish on a current topic would reach.
func (n *node) neighbours() []peer.ID { return peersOn(n.crews.current()) }

// peers is neighbours with those on former topics too.
func (n *node) peers() []peer.ID { return peersOn(n.crews.all()) }

func peersOn(crews []*crew) (peers []peer.ID) {
	for _, c := range crews {
		peers = append(peers, c.ListPeers()...)
	}
	slices.Sort(peers)
	return slices.Compact(peers)
}

// A presence is a peer's being on a topic.
type presence struct {
	topic string
	peer  peer.ID
}

// presences returns those on all our topics.
func (n *node) presences() (all []presence) {
	for _, c := range n.crews.all() {
		for _, p := range c.ListPeers() {
			all = append(all, presence{c.String(), p})
		}
	}
	return all
}

func (n *node) addrs() []multiaddr.Multiaddr {
	if n.borrowed {
		return withID(n.host.ID(), loopbackLast(n.host.Addrs()))
	}
	return n.interfaces.addrs(n.host)
}

func (n *node) status() Status {
	s := n.tally.status()
	s.Neighbours = n.neighbours()
	s.Peers = n.dialer.status(s.Neighbours)
	return s
}
