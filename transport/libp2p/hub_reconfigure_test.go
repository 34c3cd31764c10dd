package libp2p

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	manet "github.com/multiformats/go-multiaddr/net"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// hubLog can be read while a hub writes it.
type hubLog struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (l *hubLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *hubLog) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func (l *hubLog) count(words string) int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return strings.Count(l.text.String(), words)
}

func (h *Hub) connsTo(m *member) []network.Conn {
	return h.node.host.Network().ConnsToPeer(m.node.host.ID())
}

func TestHubTakesUpAndDropsACrewWhileAnotherStays(t *testing.T) {
	t.Parallel()
	strict := calm
	strict.offTopic = 5 * time.Second
	hub := startHub(t, HubConfig{}, strict)
	a, b := dialling(t, hub.Addrs()...), dialling(t, hub.Addrs()...)
	talk(t, a, b)
	link := hub.connsTo(a)

	other := Config{Secret: otherSecret, Peers: hub.Addrs()}
	x, y := start(t, other, calm), start(t, other, calm)
	for range 2 {
		require.NoError(t, hub.Reconfigure(HubConfig{Topics: []string{Topic(secret), Topic(otherSecret)}}))
		talk(t, x, y)
		dropped := hub.connsTo(x)[0]

		require.NoError(t, hub.Reconfigure(HubConfig{Topics: []string{Topic(secret)}}))
		require.Len(t, hub.Crews(), 1)
		eventually(t, "the dropped crew is hung up on", dropped.IsClosed)
	}
	talk(t, a, b)
	assert.Equal(t, link, hub.connsTo(a))
}

// East names the new topic before west allows it, and never again on that connection.
func TestPeeredHubsTakeUpACrewOneAfterTheOther(t *testing.T) {
	t.Parallel()
	both := []string{Topic(secret), Topic(otherSecret)}
	east := startHub(t, HubConfig{Topics: both}, calm)
	west := startHub(t, HubConfig{Peers: east.Addrs()}, calm)
	talk(t, dialling(t, east.Addrs()...), dialling(t, west.Addrs()...))

	require.NoError(t, west.Reconfigure(HubConfig{Topics: both, Peers: east.Addrs()}))
	talk(t, start(t, Config{Secret: otherSecret, Peers: east.Addrs()}, calm), start(t, Config{Secret: otherSecret, Peers: west.Addrs()}, calm))
	assert.Contains(t, west.node.gossip.ListPeers(Topic(otherSecret)), east.node.host.ID())
}

func TestHubChangesItsPeers(t *testing.T) {
	t.Parallel()
	east, west := startHub(t, HubConfig{}, calm), startHub(t, HubConfig{}, calm)
	a, b := dialling(t, east.Addrs()...), dialling(t, west.Addrs()...)
	cfg := HubConfig{Topics: []string{Topic(secret)}, Peers: east.Addrs()}
	require.NoError(t, west.Reconfigure(cfg))
	talk(t, a, b)
	eventually(t, "the peer is up", func() bool { return west.Status().Peers[0].Up })

	cfg.Peers = nil
	require.NoError(t, west.Reconfigure(cfg))
	assert.Empty(t, west.Status().Peers)
	eventually(t, "only the member is left", func() bool {
		return assert.ObjectsAreEqual([]peer.ID{b.node.host.ID()}, west.Status().Neighbours)
	})
}

func TestHubMovesToAnotherAddress(t *testing.T) {
	t.Parallel()
	cfg := HubConfig{Topics: []string{Topic(secret)}, Listen: addrs(anyTCP)}
	hub := startHub(t, cfg, calm)
	old := hub.node.host.Network().ListenAddresses()[0]
	a := dialling(t, hub.Addrs()...)
	eventually(t, "linked", func() bool { return a.Status().Peers[0].Up })

	cfg.Listen = addrs(anyWS)
	require.NoError(t, hub.Reconfigure(cfg))
	require.Len(t, hub.Addrs(), 1)
	assert.NotContains(t, hub.node.host.Network().ListenAddresses(), old)
	talk(t, a, dialling(t, hub.Addrs()...))
}

func TestAWrongConfigurationChangesNothing(t *testing.T) {
	t.Parallel()
	taken, err := manet.Listen(loopback)
	require.NoError(t, err)
	defer taken.Close()
	hub := startHub(t, HubConfig{}, calm)
	before, other := hub.Addrs(), []string{Topic(otherSecret)}
	for want, cfg := range map[string]HubConfig{
		"needs a topic":         {Listen: addrs(anyQUIC)},
		"is not a crew's topic": {Topics: append(other, "crew"), Listen: addrs(anyQUIC)},
		"an identity":           {Topics: other, Listen: addrs(anyQUIC), Peers: addrs(anyTCP)},
		"listen on":             {Topics: other, Listen: addrs(anyQUIC, taken.Multiaddr().String())},
	} {
		assert.ErrorContains(t, hub.Reconfigure(cfg), want)
		assert.Equal(t, before, hub.Addrs(), want)
		assert.Equal(t, []CrewStatus{{Topic: Topic(secret), Configured: Topic(secret)}}, hub.Crews(), want)
	}
	require.NoError(t, hub.Close())
	assert.ErrorContains(t, hub.Reconfigure(HubConfig{Topics: other}), "closed")
}

func TestOnlyThoseWithAPassAreMembers(t *testing.T) {
	t.Parallel()
	var log hubLog
	hub := startHub(t, HubConfig{Logger: log.logger()}, calm)
	far := startHub(t, HubConfig{Peers: hub.Addrs()}, calm)
	newStranger(t, hub.Addrs()[0])
	a, b := dialling(t, hub.Addrs()...), dialling(t, far.Addrs()...)
	talk(t, a, b)

	eventually(t, "all are neighbours", func() bool { return len(hub.Status().Neighbours) == 3 })
	crew := hub.Crews()[0]
	assert.Equal(t, []peer.ID{a.node.host.ID()}, crew.Members)
	assert.GreaterOrEqual(t, crew.Frames, uint64(2))

	who := fmt.Sprintf(" topic=%s peer=%s\n", Topic(secret), a.node.host.ID())
	eventually(t, "the arrival is logged", func() bool { return log.count(`"member joined"`+who) == 1 })
	a.stop()
	eventually(t, "the departure is logged", func() bool { return log.count(`"member left"`+who) == 1 })
	assert.Equal(t, 2, log.count("\n"))
	assert.Empty(t, hub.Crews()[0].Members)
}
