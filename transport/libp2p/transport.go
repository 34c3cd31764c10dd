// Package libp2p carries a crew's frames over IP: those for all on one gossipsub
// topic, and those for one member from neighbour to neighbour.
//
// A [Transport] is a member's end: a libp2p host on TCP and QUIC that seals
// each frame under the crew's secret, refuses replays, and redials its peers
// for ever. A [Hub] joins members that cannot reach each other, and has no
// secret. docs/ip.md says how to run one, and docs/protocol.md gives the bytes.
//
// libp2p's own logs go through its gologshim, so set that handler before the
// first call to [New] or [NewHub].
package libp2p

import (
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/multiformats/go-multiaddr"

	"github.com/posse-mesh/posse/internal/ctxtime"
	"github.com/posse-mesh/posse/transport"
)

// peerUpGap is the least time between calls to PeerUp. Each makes the handler
// speak to the whole crew, so a crowd that arrives together shares one.
const peerUpGap = 100 * time.Millisecond

// graftWait is how long a new neighbour is given to begin forwarding to us: two heartbeats.
const graftWait = 500 * time.Millisecond

// Config describes a [Transport].
type Config struct {
	// Secret is the crew's. The topic and the keys are derived from it, until [Transport.Rekey].
	Secret [32]byte
	// Key is the libp2p identity. If it is nil, one is made up.
	Key ed25519.PrivateKey
	// Listen lists TCP and QUIC addresses. The default is a free TCP port on
	// loopback alone.
	Listen []multiaddr.Multiaddr
	// Peers are members and hubs to stay connected to. Each ends in /p2p/ID.
	Peers []multiaddr.Multiaddr
	// LAN listens on all interfaces, unless Listen does already, and finds
	// the crew's other nodes by mDNS.
	LAN bool
	// Logger is told if this machine hinders us. Nil means [slog.Default].
	Logger *slog.Logger

	// Host is a host of your own to use, in place of Key, Listen and LAN. It stays
	// yours: we never close it or hang up on its peers, so its own limits and keep-alives
	// stand in for ours, and [Status] counts no bytes. It must answer libp2p's ping.
	Host host.Host
	// PubSub is the gossipsub router of Host, if it has one. A host can have only one,
	// so start yours first; otherwise we run our own until we are closed. It must sign
	// messages, allow the [Topic] of each secret, and take 263,339 bytes, as it does by default.
	PubSub *pubsub.PubSub
}

// Transport is an addressed [transport.Transport]. A frame carries its From (up to 64
// bytes), Far and Data to the whole crew. One with a To goes to that member alone if a frame
// has come from that name, and every node on the way back passes addressed frames on.
type Transport struct {
	node      *node
	mail      *mailLink
	handovers *handoverLink
	lan       bool
	inbox     inbox
	wake      signal
	linked    atomic.Bool // whether there is a neighbour, under any secret

	rekeying sync.Mutex
	keys     atomic.Pointer[keyring]
	seats    *seats
}

// New returns a Transport that has bound its addresses. Run or Close it.
func New(cfg Config) (*Transport, error) { return newTransport(cfg, defaultTiming) }

func newTransport(cfg Config, timing timing) (*Transport, error) {
	if err := cfg.checkHost(); err != nil {
		return nil, fmt.Errorf("libp2p: %w", err)
	}
	if cfg.LAN {
		cfg.Listen = lanListen(cfg.Listen)
	}
	n, err := newNode(nodeConfig{
		key: cfg.Key, listen: cfg.Listen, peers: cfg.Peers, host: cfg.Host, gossip: cfg.PubSub,
		topics: []string{Topic(cfg.Secret)}, mesh: memberMesh(), timing: timing, logger: cfg.Logger,
	})
	if err != nil {
		return nil, fmt.Errorf("libp2p: %w", err)
	}
	t := &Transport{node: n, lan: cfg.LAN, inbox: newInbox(), wake: newSignal(), seats: &seats{byKey: map[[32]byte]*seat{}}}
	t.mail = &mailLink{attendant: newAttendant(n, mailProtocol), member: t, conversations: map[transport.PeerID]*conversation{}}
	t.handovers = &handoverLink{attendant: newAttendant(n, handoverProtocol), member: t}
	t.keys.Store(newKeyring(transport.Secret{Key: cfg.Secret}))
	n.undo = append(n.undo, t.leaveSeats)
	if err := t.match(t.keys.Load()); err != nil {
		return nil, fmt.Errorf("libp2p: %w", errors.Join(err, n.close()))
	}
	return t, nil
}

// Medium implements [transport.Transport]. A frame holds 256 KiB.
func (t *Transport) Medium() transport.Medium {
	return transport.Medium{MaxFrame: maxFrame, Shared: true, Addressed: true}
}

// Run implements [transport.Transport], and leaves t closed. It pulls only
// while there is a neighbour, under any secret. It calls PeerUp with the empty name once
// a new neighbour on a topic forwards to us, as answers from beyond it would be lost until then.
// If that takes over half a second, it also calls it meanwhile.
func (t *Transport) Run(ctx context.Context, h transport.Handler) error {
	defer t.seats.browsing.Wait()
	err := t.announceSeats()
	if t.node.life.Err() != nil {
		return nil // Close came first.
	} else if err != nil {
		return fmt.Errorf("libp2p: subscribe: %w", errors.Join(err, t.Close()))
	}
	t.node.run(ctx,
		func(ctx context.Context) { t.receive(ctx, h) },
		func(ctx context.Context) { t.greet(ctx, h) },
		func(ctx context.Context) { t.send(ctx, h) },
	)
	return nil
}

// Wake implements [transport.Transport].
func (t *Transport) Wake() { t.wake.raise() }

// Addrs returns the addresses at which others can dial us, each with /p2p/.
// Loopback comes last.
func (t *Transport) Addrs() []multiaddr.Multiaddr { return t.node.addrs() }

// Status reports on peers and traffic.
func (t *Transport) Status() Status {
	t.settle()
	return t.node.status()
}

// Close frees the addresses, or leaves a [Config.Host] as it was, and ends Run.
// It may be called more than once.
func (t *Transport) Close() error { return t.node.close() }

func (t *Transport) receive(ctx context.Context, h transport.Handler) {
	for {
		var a arrival
		select {
		case a = <-t.inbox.current:
		case a = <-t.inbox.former:
		case <-ctx.Done():
			return
		}
		if s := t.seat(a.key); s != nil {
			_, _, a.Addressable = t.wayTo(s, a.From)
		}
		var held bool
		if a.Secret, held = t.keys.Load().id(a.key); held {
			h.Receive(a.Frame)
		}
	}
}

// greet follows the neighbours, and tells h of new ones.
func (t *Transport) greet(ctx context.Context, h transport.Handler) {
	var known []presence
	isNew := func(p presence) bool { return !slices.Contains(known, p) }
	for {
		meshed := false
		select {
		case <-t.node.changed:
		case <-t.node.meshed:
			meshed = true
		case <-ctx.Done():
			return
		}
		t.settle()
		t.mail.look.raise()
		t.handovers.look.raise()
		if !meshed && slices.ContainsFunc(t.node.presences(), isNew) {
			select {
			case <-t.node.meshed:
			case <-time.After(graftWait):
			case <-ctx.Done():
			}
		}
		now := t.node.presences()
		t.linked.Store(len(now) > 0)
		if meshed && len(now) > 0 || slices.ContainsFunc(now, isNew) {
			h.PeerUp("")
			t.Wake()
			ctxtime.Sleep(ctx, peerUpGap)
		}
		known = now
	}
}

func (t *Transport) send(ctx context.Context, h transport.Handler) {
	pump(ctx, t.wake, func() bool {
		if !t.linked.Load() {
			return false
		}
		f, ok := h.Pull(transport.Room{Max: maxFrame, Floor: transport.Bulk})
		if ok {
			t.dispatch(ctx, f)
		}
		return ok
	})
}

// dispatch sends a frame under the secret that it names, or drops it.
func (t *Transport) dispatch(ctx context.Context, f transport.Frame) {
	key, held := t.keys.Load().key(f.Secret)
	s := t.seat(key)
	if !held || s == nil || s.former() && !f.Far {
		t.node.tally.drop(DropFormer)
	} else if !t.address(s, f) {
		t.publish(ctx, s, f)
	}
}

func (t *Transport) publish(ctx context.Context, s *seat, f transport.Frame) {
	s.sealer.addressable = s.packer != nil && !s.former()
	envelope, drop := s.sealer.seal(f)
	if drop != kept {
		t.node.tally.drop(drop)
	} else if s.awaitMesh(ctx) && s.Publish(ctx, envelope) == nil { // It fails only as we leave the topic.
		t.node.tally.framesOut.Add(1)
	}
}
