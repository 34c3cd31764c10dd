package bench

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/multiformats/go-multiaddr"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/libp2p"
)

var silent = slog.New(slog.DiscardHandler)

// hubCrew is whole nodes, on SQLite, that reach each other only through hubs with mail.
type hubCrew struct {
	hubs    []*hub
	members []*hubMember
}

// newHubCrew starts the hubs, each peered with those before it. The members are shared out
// among them, and have yet to start.
func newHubCrew(t testing.TB, hubs, members int, interval time.Duration) *hubCrew {
	c, invite := &hubCrew{}, ""
	for i := range members {
		m := &hubMember{cfg: node.Config{Dir: t.TempDir(), Interval: interval, Logger: silent}}
		require.NoError(t, node.Init(m.cfg.Dir, fmt.Sprint("m", i), invite))
		read, err := node.ReadInvite(m.cfg.Dir)
		require.NoError(t, err)
		invite, err = read.Code()
		require.NoError(t, err)
		if i < hubs {
			c.hubs = append(c.hubs, newHub(t, read.Topic(), c.hubs))
		}
		m.cfg.Peers = []string{c.hubs[i%hubs].front.String()}
		c.members = append(c.members, m)
	}
	return c
}

// bytes returns how many have crossed the hubs' sockets. One between two hubs counts at both.
func (c *hubCrew) bytes() (sum float64) {
	for _, h := range c.hubs {
		sum += float64(h.fromMembers.bytes.Load() + 2*h.fromHubs.bytes.Load())
	}
	return sum
}

// inStep reports whether every member is linked, and knows that all others hold all that it does.
func (c *hubCrew) inStep() bool {
	return !slices.ContainsFunc(c.members, func(m *hubMember) bool {
		s := m.Status()
		return len(s.IP.Neighbours) == 0 || s.Sync.Stored < len(c.members) || s.Sync.Peers < len(c.members)-1 || s.Sync.Pending > 0
	})
}

type hubMember struct {
	*node.Node
	cfg  node.Config
	stop func()
}

func (m *hubMember) start(t testing.TB) {
	n, err := node.Open(m.cfg)
	require.NoError(t, err)
	m.Node, m.stop = n, runUntilStopped(t, n.Run, n.Close)
}

// hub is reached through proxies that count bytes, and outlast its restart.
type hub struct {
	cfg                   libp2p.HubConfig
	front, back           multiaddr.Multiaddr // its addresses for members, and for hubs
	fromMembers, fromHubs *proxy
	stop                  func()
}

func newHub(t testing.TB, topic string, peers []*hub) *hub {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	h := &hub{fromMembers: newProxy(t), fromHubs: newProxy(t)}
	h.cfg = libp2p.HubConfig{Topics: []string{topic}, Key: key, MailDir: t.TempDir(), MailBytes: 256 << 20, Logger: silent}
	for _, peer := range peers {
		h.cfg.Peers = append(h.cfg.Peers, peer.back)
	}
	h.start(t)
	return h
}

func (h *hub) start(t testing.TB) {
	running, err := libp2p.NewHub(h.cfg)
	require.NoError(t, err)
	h.stop = runUntilStopped(t, running.Run, running.Close)
	h.front, h.back = h.fromMembers.serve(t, running.Addrs()[0]), h.fromHubs.serve(t, running.Addrs()[0])
}

func runUntilStopped(t testing.TB, run func(context.Context) error, closeIt func() error) (stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, run(ctx)) })
	stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		assert.NoError(t, closeIt())
	})
	t.Cleanup(stop)
	return stop
}

// proxy passes TCP connections on, and counts their bytes in both directions.
type proxy struct {
	listener manet.Listener
	target   atomic.Pointer[multiaddr.Multiaddr]
	bytes    atomic.Int64
}

func newProxy(t testing.TB) *proxy {
	listener, err := manet.Listen(multiaddr.StringCast("/ip4/127.0.0.1/tcp/0"))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, listener.Close()) })
	p := &proxy{listener: listener}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go p.pass(conn)
		}
	}()
	return p
}

// serve points the proxy at an address with /p2p/, and returns the one to dial in its place.
func (p *proxy) serve(t testing.TB, addr multiaddr.Multiaddr) multiaddr.Multiaddr {
	target, id := multiaddr.SplitLast(addr)
	require.Equal(t, multiaddr.P_P2P, id.Code())
	p.target.Store(&target)
	return p.listener.Multiaddr().AppendComponent(id)
}

func (p *proxy) pass(in net.Conn) {
	defer in.Close()
	out, err := manet.Dial(*p.target.Load())
	if err != nil {
		return
	}
	defer out.Close()
	go func() {
		_, _ = io.Copy(in, io.TeeReader(out, p))
		_ = in.Close()
	}()
	_, _ = io.Copy(out, io.TeeReader(in, p))
}

// Write counts what has been read from either end.
func (p *proxy) Write(b []byte) (int, error) {
	p.bytes.Add(int64(len(b)))
	return len(b), nil
}
