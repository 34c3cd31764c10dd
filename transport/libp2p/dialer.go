package libp2p

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/net/swarm"
	"github.com/multiformats/go-multiaddr"
)

// Past these caps, what mDNS finds is ignored.
const (
	maxFound      = 256
	maxFoundAddrs = 16
)

var errSelf = errors.New("the peer has our own identity, so it is this node or a clone of it")

// A dialer keeps us connected to peers, which libp2p does not do by itself.
type dialer struct {
	timing   timing
	news     signal
	borrowed bool // the host is the caller's, and so are the addresses that it knows

	mu         sync.Mutex
	targets    map[peer.ID]*target
	configured []*target
}

// A target is a peer to stay connected to.
type target struct {
	peer.AddrInfo
	until    time.Time // when to give up on a found peer; zero for a configured one
	dialling bool
	err      error
}

func newDialer(peers []multiaddr.Multiaddr, t timing) (*dialer, error) {
	d := &dialer{timing: t, news: newSignal(), targets: map[peer.ID]*target{}}
	_, err := d.configure(peers)
	return d, err
}

// groupPeers gathers the addresses of each peer, in the order given.
func groupPeers(addrs []multiaddr.Multiaddr) (peers []peer.AddrInfo, err error) {
	for _, full := range addrs {
		addr, id := peer.SplitAddr(full)
		if len(addr) == 0 || id == "" {
			return nil, fmt.Errorf("peer %s: want an address and an identity, as in /ip4/192.0.2.1/tcp/4001/p2p/ID", full)
		}
		i := slices.IndexFunc(peers, func(p peer.AddrInfo) bool { return p.ID == id })
		if i < 0 {
			i, peers = len(peers), append(peers, peer.AddrInfo{ID: id})
		}
		peers[i].Addrs = append(peers[i].Addrs, addr)
	}
	return peers, nil
}

// configure replaces the configured peers, and returns those that have gone.
func (d *dialer) configure(addrs []multiaddr.Multiaddr) (gone []peer.ID, err error) {
	peers, err := groupPeers(addrs)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	before := d.configured
	d.configured = nil
	for _, p := range peers {
		t := cmp.Or(d.targets[p.ID], new(target))
		t.AddrInfo, t.until = p, time.Time{}
		d.targets[p.ID], d.configured = t, append(d.configured, t)
	}
	for _, t := range before {
		if !slices.Contains(d.configured, t) {
			delete(d.targets, t.ID)
			gone = append(gone, t.ID)
		}
	}
	d.news.raise()
	return gone, nil
}

// HandlePeerFound takes a peer that mDNS has found.
func (d *dialer) HandlePeerFound(found peer.AddrInfo) {
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.targets[found.ID]
	switch {
	case t == nil && len(d.targets) < len(d.configured)+maxFound:
		t = new(target)
		d.targets[found.ID] = t
	case t == nil || t.until.IsZero():
		return // Anyone can speak mDNS, so it does not overrule the user.
	}
	t.ID, t.Addrs = found.ID, found.Addrs[:min(len(found.Addrs), maxFoundAddrs)]
	t.until = time.Now().Add(2 * lanRound)
	d.news.raise()
}

// run dials each target that is not connected, every tick, until ctx ends.
func (d *dialer) run(ctx context.Context, h host.Host) {
	var dials sync.WaitGroup
	defer dials.Wait()
	for ctx.Err() == nil {
		for _, info := range d.due(h.Network()) {
			dials.Go(func() { d.dial(ctx, h, info) })
		}
		select {
		case <-time.After(d.timing.tick):
		case <-d.news:
		case <-ctx.Done():
		}
	}
}

func (d *dialer) due(net network.Network) (due []peer.AddrInfo) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for id, t := range d.targets {
		switch {
		case t.dialling || net.Connectedness(id) == network.Connected:
		case !t.until.IsZero() && time.Now().After(t.until):
			delete(d.targets, id)
		default:
			t.dialling = true
			due = append(due, t.AddrInfo)
		}
	}
	return due
}

func (d *dialer) dial(ctx context.Context, h host.Host, info peer.AddrInfo) {
	ctx, cancel := context.WithTimeout(ctx, d.timing.dial)
	defer cancel()
	// Dial only where we were told to, not where the peer says that it is.
	if !d.borrowed {
		h.Peerstore().ClearAddrs(info.ID)
	}
	// Lift libp2p's backoff, which grows to five minutes. WithForceDirectDial
	// would skip it too, but panics if the host closes during the dial.
	if s, ok := h.Network().(*swarm.Swarm); ok {
		s.Backoff().Clear(info.ID)
	}
	err := h.Connect(ctx, info)

	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.targets[info.ID]
	if t == nil { // It was dropped during the dial.
		go hangUp(h.Network(), info.ID)
		return
	}
	if errors.Is(err, swarm.ErrDialToSelf) {
		err = errSelf
	}
	// A peer that answers is off the topic until it shows otherwise. It may
	// hang up on us for that reason before our own watch would.
	t.dialling, t.err = false, cmp.Or(err, errOffTopic)
}

// hangUp closes the connections that we made to p, and leaves those that p made to us.
func hangUp(net network.Network, p peer.ID) {
	for _, c := range net.ConnsToPeer(p) {
		if c.Stat().Direction == network.DirOutbound {
			_ = c.Close() // It can only fail by being closed.
		}
	}
}

// explain records why p is down, or with nil that it is up.
func (d *dialer) explain(p peer.ID, why error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.targets[p]; t != nil {
		t.err = why
	}
}

func (d *dialer) status(neighbours []peer.ID) []PeerStatus {
	d.mu.Lock()
	defer d.mu.Unlock()
	peers := make([]PeerStatus, len(d.configured))
	for i, t := range d.configured {
		peers[i] = PeerStatus{Addrs: withID(t.ID, t.Addrs), Up: slices.Contains(neighbours, t.ID)}
		if !peers[i].Up {
			peers[i].Err = t.err
		}
	}
	return peers
}
