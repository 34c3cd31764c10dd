package libp2p

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"

	"github.com/posse-mesh/posse/transport"
)

// A node is what a member and a hub have in common: a host, a router, and the
// upkeep of their links.
type node struct {
	tracer
	timing     timing
	host       host.Host
	gossip     *pubsub.PubSub
	topics     []string
	dialer     *dialer
	interfaces interfaces
	borrowed   bool // the host is the caller's

	life  context.Context // ends on close
	close func() error

	closing sync.Mutex     // keeps subscribe and close apart
	undo    []func() error // what close does, last first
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
	n := &node{
		tracer:     tracer{tally: newTally(), watch: newWatch(cfg.timing), changed: newSignal(), meshed: newSignal()},
		timing:     cfg.timing,
		topics:     cfg.topics,
		interfaces: interfaces{list: manet.InterfaceMultiaddrs, logger: cmp.Or(cfg.logger, slog.Default())},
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
		n.closing.Lock()
		defer n.closing.Unlock()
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
	if n.gossip, err = newGossip(n.life, n.host, cfg.topics, cfg.mesh, n.tracer); err != nil {
		return err
	}
	return listen(n.host, cfg.listen)
}

// join puts a crew's gate on its topic. For a member, open then opens each
// envelope into the message's ValidatorData; for a hub it is nil.
func (n *node) join(topic string, open func(*pubsub.Message) Drop) (*pubsub.Topic, error) {
	crew, err := parseTopic(topic)
	if err != nil {
		return nil, err
	}
	g := newGate(crew)
	validate := func(_ context.Context, via peer.ID, m *pubsub.Message) pubsub.ValidationResult {
		if via == n.host.ID() {
			return pubsub.ValidationAccept
		}
		drop := g.admit(m.GetData(), m.GetFrom())
		// Every honest neighbour keeps a gate too, so it is to blame for what
		// ours refuses. But it may have restarted, and not know a replay.
		blame := drop != kept && drop != DropReplay
		if drop == kept && open != nil {
			drop = open(m)
		}
		if drop == kept {
			n.tally.framesIn.Add(1)
			return pubsub.ValidationAccept
		}
		n.tally.drop(drop)
		if blame {
			return pubsub.ValidationReject
		}
		return pubsub.ValidationIgnore
	}
	if err := n.gossip.RegisterTopicValidator(topic, validate, pubsub.WithValidatorInline(true)); err != nil {
		return nil, err
	}
	n.giveBack(func() { _ = n.gossip.UnregisterTopicValidator(topic) })
	joined, err := n.gossip.Join(topic)
	if err == nil {
		n.giveBack(func() { _ = joined.Close() })
	}
	return joined, err
}

// subscribe returns the envelopes of others that have been opened on a topic.
func (n *node) subscribe(topic *pubsub.Topic) (*pubsub.Subscription, error) {
	n.closing.Lock()
	defer n.closing.Unlock()
	if err := n.life.Err(); err != nil {
		return nil, err
	}
	sub, err := topic.Subscribe(
		pubsub.WithBufferSize(queueLen),
		pubsub.WithMessageFilter(func(m *pubsub.Message) bool {
			_, opened := m.ValidatorData.(*transport.Frame)
			return opened
		}),
	)
	if err == nil {
		n.giveBack(sub.Cancel)
	}
	return sub, err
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

var errSupplanted = &network.ConnError{Remote: true, ErrorCode: network.ConnSupplanted}

func (n *node) connected(net network.Network, c network.Conn) {
	n.watch.connected(c.RemotePeer())
	go pulse(n.life, n.host, c, n.timing.pulse, func(err error) {
		// We have not dialled again, so another has, with our key.
		if errors.Is(err, errSupplanted) && !slices.ContainsFunc(net.ConnsToPeer(c.RemotePeer()), func(other network.Conn) bool { return other != c }) {
			n.tally.supplant()
		}
	})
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
		neighbours := n.neighbours()
		for _, p := range neighbours {
			n.dialer.explain(p, nil)
		}
		for p, why := range n.watch.judge(neighbours, connected) {
			n.dialer.explain(p, why)
			go net.ClosePeer(p) //nolint:errcheck // Closing a dead link can be slow, and can only fail by its being closed.
		}
		n.changed.raise() // Pubsub does not trace every departure.
	}
}

// neighbours returns, sorted, the peers that a publish would reach.
func (n *node) neighbours() []peer.ID {
	var peers []peer.ID
	for _, topic := range n.topics {
		peers = append(peers, n.gossip.ListPeers(topic)...)
	}
	slices.Sort(peers)
	return slices.Compact(peers)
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
