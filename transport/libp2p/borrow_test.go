package libp2p

import (
	"context"
	"io"
	"slices"
	"testing"
	"time"

	golibp2p "github.com/libp2p/go-libp2p"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/transporttest"
)

// appHost returns a host such as another program has, with a protocol of its own.
func appHost(t *testing.T) host.Host {
	h, err := golibp2p.New(golibp2p.Transport(tcp.NewTCPTransport), golibp2p.ListenAddrs(loopback), golibp2p.DisableMetrics())
	require.NoError(t, err)
	t.Cleanup(func() { h.Close() })
	h.SetStreamHandler("/app/echo", func(s network.Stream) {
		_, _ = io.Copy(s, s)
		s.Close()
	})
	return h
}

func appRouter(t *testing.T, h host.Host) *pubsub.PubSub {
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	t.Cleanup(cancel)
	router, err := pubsub.NewGossipSub(ctx, h)
	require.NoError(t, err)
	return router
}

func connect(t *testing.T, a, b host.Host) {
	require.NoError(t, a.Connect(t.Context(), peer.AddrInfo{ID: b.ID(), Addrs: b.Addrs()}))
}

func echoes(t *testing.T, s network.Stream) {
	t.Helper()
	_, err := s.Write([]byte{7})
	require.NoError(t, err)
	got := make([]byte, 1)
	_, err = io.ReadFull(s, got)
	require.NoError(t, err)
	assert.Equal(t, []byte{7}, got)
}

func TestBorrowedHostsKeepTheContract(t *testing.T) {
	t.Parallel()
	transporttest.Run(t, func(t *testing.T) (a, b transporttest.End) {
		one, other := appHost(t), appHost(t)
		connect(t, one, other)
		end := func(name transport.PeerID, cfg Config) transporttest.End {
			tr, err := newTransport(cfg, calm)
			require.NoError(t, err)
			t.Cleanup(func() { assert.NoError(t, tr.Close()) })
			return transporttest.End{Name: name, Transport: tr}
		}
		return end("a", Config{Secret: secret, Host: one}), end("b", Config{Secret: secret, Host: other, PubSub: appRouter(t, other)})
	})
}

func TestANeighbourIsAddressedThoughIdentifyHasLostItsProtocol(t *testing.T) {
	t.Parallel()
	one, other := appHost(t), appHost(t)
	connect(t, one, other)
	a, b := start(t, Config{Secret: secret, Host: one}, calm), start(t, Config{Secret: secret, Host: other}, calm)
	b.hello(t, a)
	require.NoError(t, one.Peerstore().RemoveProtocols(other.ID(), crewProtocol(Topic(secret))))
	assert.True(t, a.tellOnce(t, b))
}

func TestABorrowedHostIsLeftAsItWas(t *testing.T) {
	t.Parallel()
	h, friend := appHost(t), appHost(t)
	connect(t, friend, h)
	echo, err := friend.NewStream(t.Context(), h.ID(), "/app/echo")
	require.NoError(t, err)
	protocols, crew := h.Mux().Protocols(), dialling(t)

	known := addrs("/ip4/127.0.0.1/udp/1") // which nothing dials, as the host has only TCP
	h.Peerstore().AddAddrs(crew.node.host.ID(), known, time.Hour)

	hasty := calm // On a host of our own, this would hang up on the friend at once.
	hasty.offTopic, hasty.silence = time.Nanosecond, time.Nanosecond
	m := start(t, Config{Secret: secret, Host: h, Peers: crew.Addrs()}, hasty)
	talk(t, m, crew)
	eventually(t, "the router has tagged its neighbour", func() bool { return h.ConnManager().IsProtected(crew.node.host.ID(), "") })
	assert.Equal(t, withID(h.ID(), h.Addrs()), m.Addrs())
	echoes(t, echo)

	m.stop()
	echoes(t, echo)
	assert.Subset(t, h.Peerstore().Addrs(crew.node.host.ID()), known)
	assert.ElementsMatch(t, protocols, h.Mux().Protocols())
	assert.False(t, h.ConnManager().IsProtected(crew.node.host.ID(), ""))
}

func TestABorrowedHostServesAgainOnItsOldConnections(t *testing.T) {
	t.Parallel()
	one, other := appHost(t), appHost(t)
	connect(t, one, other)
	stays := start(t, Config{Secret: secret, Host: other}, calm)
	for range 3 {
		m := start(t, Config{Secret: secret, Host: one}, calm)
		talk(t, m, stays)
		m.stop()
	}
}

func TestABorrowedHostMendsALostStreamWithoutHangingUp(t *testing.T) {
	t.Parallel()
	one, other := appHost(t), appHost(t)
	connect(t, one, other)
	a, b := start(t, Config{Secret: secret, Host: one}, calm), start(t, Config{Secret: secret, Host: other}, calm)
	talk(t, a, b)
	conn := one.Network().ConnsToPeer(other.ID())[0]
	for _, s := range conn.GetStreams() {
		if isGossip(s.Protocol()) && s.Stat().Direction == network.DirOutbound {
			require.NoError(t, s.Reset())
		}
	}
	for range 3 {
		talk(t, a, b)
	}
	assert.False(t, conn.IsClosed())
}

func TestABorrowedRouterKeepsItsOwnTopics(t *testing.T) {
	t.Parallel()
	h, friend := appHost(t), appHost(t)
	router, friendsRouter := appRouter(t, h), appRouter(t, friend)
	connect(t, friend, h)
	news, err := router.Join("news")
	require.NoError(t, err)
	sub, err := news.Subscribe()
	require.NoError(t, err)
	friendsNews, err := friendsRouter.Join("news")
	require.NoError(t, err)
	newsArrives := func() {
		require.NoError(t, friendsNews.Publish(t.Context(), []byte("extra")))
		m, err := sub.Next(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "extra", string(m.GetData()))
	}
	eventually(t, "the friend knows of the reader", func() bool { return slices.Contains(friendsNews.ListPeers(), h.ID()) })

	crew := dialling(t)
	for range 2 {
		m := start(t, Config{Secret: secret, Host: h, PubSub: router, Peers: crew.Addrs()}, calm)
		talk(t, m, crew)
		_, err := New(Config{Secret: secret, Host: h, PubSub: router})
		require.ErrorContains(t, err, Topic(secret), "a second transport of one crew")
		talk(t, m, crew)
		newsArrives()
		m.stop()
		newsArrives()
		assert.Equal(t, []string{"news"}, router.GetTopics())
	}
}

func TestAHostThatCannotBeBorrowedIsRefused(t *testing.T) {
	t.Parallel()
	h, routed := appHost(t), appHost(t)
	router := appRouter(t, routed)
	for cause, cfgs := range map[string][]Config{
		"give it as PubSub": {{Host: routed}},
		"needs the Host":    {{PubSub: router}},
		"must not be set":   {{Host: h, Key: key(1)}, {Host: h, Listen: h.Addrs()}, {Host: h, LAN: true}},
	} {
		for _, cfg := range cfgs {
			_, err := New(cfg)
			assert.ErrorContains(t, err, cause)
		}
	}
	assert.Contains(t, routed.Mux().Protocols(), pubsub.GossipSubID_v12)
}
