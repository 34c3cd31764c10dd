package libp2p

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

func TestHubServesSeveralCrews(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{Topics: []string{Topic(secret), Topic(otherSecret), Topic(secret)}}, calm)
	other := Config{Secret: otherSecret, Peers: hub.Addrs()}
	a, b, x, y := dialling(t, hub.Addrs()...), dialling(t, hub.Addrs()...), start(t, other, calm), start(t, other, calm)
	talk(t, a, b)
	talk(t, x, y)
	assert.False(t, x.heardFrom(a.heard()[0].From))
	assert.Len(t, hub.Status().Neighbours, 4)
	assert.Empty(t, refusals(x.Status()))
}

func TestHubNeedsRealTopics(t *testing.T) {
	t.Parallel()
	_, err := NewHub(HubConfig{})
	assert.ErrorContains(t, err, "needs a topic")
	_, err = NewHub(HubConfig{Topics: []string{Topic(secret)[:40]}})
	assert.ErrorContains(t, err, "is not a crew's topic")
}

func TestMembersReturnAfterHubRestart(t *testing.T) {
	t.Parallel()
	for _, listen := range []string{anyTCP, anyQUIC} {
		hub := startHub(t, HubConfig{Key: key(1), Listen: addrs(listen)}, calm)
		cfg := Config{Secret: secret, Listen: addrs(listen), Peers: hub.Addrs()}
		a, b := start(t, cfg, calm), start(t, cfg, calm)
		talk(t, a, b)

		same := HubConfig{Key: key(1), Listen: hub.node.host.Network().ListenAddresses()}
		require.NoError(t, hub.Close())
		eventually(t, "the hub is missed", func() bool { return !a.Status().Peers[0].Up })
		assert.Equal(t, cfg.Peers, startHub(t, same, calm).Addrs())
		talk(t, a, b)
	}
}

// Fifty members come from one address, which the limiter does not exempt, to
// two peered hubs. A frame sent once then reaches every one of them.
func TestCrewOfFiftyOverPeeredHubs(t *testing.T) {
	t.Parallel()
	east := startHub(t, HubConfig{}, calm)
	hubs := []*Hub{east, startHub(t, HubConfig{Peers: east.Addrs()}, calm)}
	crew := make([]*member, 50)
	for i := range crew {
		crew[i] = dialling(t, hubs[i%2].Addrs()...)
	}
	reachesAll(t, crew)
}

// Gossipsub by default keeps a mesh of twelve at most.
func TestMemberAtTheCentreOfAStar(t *testing.T) {
	t.Parallel()
	crew := []*member{dialling(t)}
	for range 20 {
		crew = append(crew, dialling(t, crew[0].Addrs()...))
	}
	reachesAll(t, crew)
}

// reachesAll has four members send a frame once each, in rounds, until all of one
// round reach everyone. Earlier ones may be lost while the mesh forms.
func reachesAll(t *testing.T, crew []*member) {
	const senders = 4
	name := func(round, sender int) transport.PeerID { return transport.PeerID(fmt.Sprint(round, "/", sender)) }
	complete := func(round int) bool {
		for i, from := range crew[:senders] {
			if slices.ContainsFunc(crew, func(m *member) bool { return m != from && !m.heardFrom(name(round, i)) }) {
				return false
			}
		}
		return true
	}
	var rounds []int
	require.Eventually(t, func() bool {
		for i, m := range crew[:senders] {
			m.send(transport.Frame{From: name(len(rounds), i)})
		}
		rounds = append(rounds, len(rounds))
		return slices.ContainsFunc(rounds, complete)
	}, time.Minute, 500*time.Millisecond, "frames sent once reach all")
}

func TestOneAddressHasRoomForACrewButNoMore(t *testing.T) {
	t.Parallel()
	limiter := startHub(t, HubConfig{}, calm).node.host.Network().ResourceManager()
	// This asks the hub's limiter, and sends nothing.
	fill := func(from string) (open []network.ConnManagementScope) {
		for range maxConns {
			if c, err := limiter.OpenConnection(network.DirInbound, true, addrs(from + "/tcp/1")[0]); err == nil {
				open = append(open, c)
			}
		}
		return open
	}
	var open []network.ConnManagementScope
	for _, from := range []string{"/ip4/192.0.2.1", "/ip4/127.0.0.1", "/ip6/2001:db8::1", "/ip4/192.0.2.2"} {
		got := fill(from)
		assert.Len(t, got, maxConnsPerAddr, from)
		open = append(open, got...)
	}
	assert.Empty(t, fill("/ip4/192.0.2.3"), "the hub is full")
	for _, c := range open {
		c.Done()
	}
}
