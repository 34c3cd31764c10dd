package libp2p

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	golibp2p "github.com/libp2p/go-libp2p"
	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

func (m *member) name() transport.PeerID { return transport.PeerID(m.node.host.ID().String()) }

// said returns the frames heard that hold data.
func (m *member) said(data string) []transport.Frame {
	return slices.DeleteFunc(slices.Clone(m.heard()), func(f transport.Frame) bool { return string(f.Data) != data })
}

// hello has m broadcast until all the others have heard one of these frames.
func (m *member) hello(t testing.TB, others ...*member) {
	t.Helper()
	data := fmt.Sprint("hello ", probes.Add(1))
	require.Eventually(t, func() bool {
		if !slices.ContainsFunc(others, func(o *member) bool { return len(o.said(data)) == 0 }) {
			return true
		}
		m.send(transport.Frame{From: m.name(), Data: []byte(data)})
		return false
	}, time.Minute, 50*time.Millisecond, "a broadcast arrives")
}

// tell sends one frame to another member, and returns its data.
func (m *member) tell(to *member) string {
	data := fmt.Sprint("word ", probes.Add(1))
	m.send(transport.Frame{From: m.name(), To: to.name(), Data: []byte(data)})
	return data
}

// tellOnce reports whether a frame that is sent once arrives addressed, or else by gossip.
func (m *member) tellOnce(t *testing.T, to *member) (addressed bool) {
	t.Helper()
	data := m.tell(to)
	eventually(t, "the frame arrives", func() bool { return len(to.said(data)) > 0 })
	return to.said(data)[0].To == to.name()
}

// loseOne sends a frame that can go no further, and waits for the notice.
func (m *member) loseOne(t *testing.T, to *member) {
	t.Helper()
	m.tell(to)
	eventually(t, "the notice comes back", func() bool {
		_, stop := m.node.nextHop(m.current().crew, to.node.host.ID())
		return stop != kindFrame
	})
}

// releasedHub returns a hub that knows only gossip.
func releasedHub(t *testing.T, peers ...multiaddr.Multiaddr) *Hub {
	hub, err := newHub(HubConfig{Topics: []string{Topic(secret)}, Peers: peers}, calm)
	require.NoError(t, err)
	hub.node.host.RemoveStreamHandler(directProtocol)
	background(t, hub.Run)
	return hub
}

// releasedMember returns a member that knows only gossip.
func releasedMember(t *testing.T, peers ...multiaddr.Multiaddr) *member {
	tr, err := newTransport(Config{Secret: secret, Peers: peers}, calm)
	require.NoError(t, err)
	tr.node.host.RemoveStreamHandler(directProtocol)
	tr.current().packer = nil
	m := &member{Transport: tr}
	m.stop = background(t, func(ctx context.Context) error { return tr.Run(ctx, m) })
	return m
}

// chain starts a node for each letter, dialling the one before: m is a member and h a hub,
// and capitals are released ones. It returns the members.
func chain(t *testing.T, letters string) (crew []*member) {
	var last []multiaddr.Multiaddr
	for _, letter := range letters {
		switch letter {
		case 'h':
			last = startHub(t, HubConfig{Peers: last}, calm).Addrs()
			continue
		case 'H':
			last = releasedHub(t, last...).Addrs()
			continue
		case 'm':
			crew = append(crew, dialling(t, last...))
		case 'M':
			crew = append(crew, releasedMember(t, last...))
		}
		last = crew[len(crew)-1].Addrs()
	}
	return crew
}

func TestAddressedFramesCrossAnyChain(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		chain           string
		lose, addressed bool
	}{
		{chain: "mm", addressed: true},
		{chain: "mhm", addressed: true},
		{chain: "mhmhmm", addressed: true},
		{chain: "mHm"},
		{chain: "mhM"},
		{chain: "Mhm"},
		{chain: "mHhm"},
		{chain: "mhHm", lose: true},
		{chain: "mmhhMm", lose: true},
		{chain: "m" + strings.Repeat("h", maxHops) + "m", addressed: true},
		{chain: "m" + strings.Repeat("h", maxHops+1) + "m", lose: true},
	} {
		t.Run(c.chain, func(t *testing.T) {
			crew := chain(t, c.chain)
			a, z := crew[0], crew[len(crew)-1]
			a.hello(t, z)
			z.hello(t, a)
			if c.lose {
				a.loseOne(t, z)
			}
			for range 3 {
				assert.Equal(t, c.addressed, a.tellOnce(t, z))
				z.hello(t, a)
				said, _ := a.addressable.Load(z.name())
				assert.Equal(t, c.addressed, said, "Frame.Addressable")
			}
		})
	}
}

func TestAnAddressedFrameReachesNobodyElse(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{}, calm)
	a, b, c := dialling(t, hub.Addrs()...), dialling(t, hub.Addrs()...), dialling(t, hub.Addrs()...)
	long := transport.PeerID(strings.Repeat("n", maxName))
	b.hello(t, a)
	b.send(transport.Frame{From: long})
	eventually(t, "the name is heard", func() bool { return a.heardFrom(long) })
	a.hello(t, b, c)

	want := transport.Frame{From: long[1:] + "a", To: long, Far: true, Data: make([]byte, maxFrame)}
	a.send(transport.Frame{To: long, Data: make([]byte, maxFrame+1)}, want)
	eventually(t, "it arrives", func() bool { return b.heardFrom(want.From) })
	assert.Contains(t, b.heard(), want)
	a.hello(t, c)
	assert.False(t, c.heardFrom(want.From))
	assert.Less(t, c.Status().BytesIn, uint64(maxFrame))
	assert.Equal(t, map[Drop]uint64{DropTooLarge: 1}, refusals(a.Status()))
	eventually(t, "the hub counts all, and owes nothing", func() bool {
		hub.node.watch.mu.Lock()
		defer hub.node.watch.mu.Unlock()
		return hub.Status().FramesIn == a.Status().FramesOut+b.Status().FramesOut && hub.node.watch.peers[b.node.host.ID()].backlog == 0
	})
}

func TestRoutesFollowAMemberThatMoves(t *testing.T) {
	t.Parallel()
	east := startHub(t, HubConfig{}, calm)
	west := startHub(t, HubConfig{Peers: east.Addrs()}, calm)
	a := dialling(t, east.Addrs()...)
	for _, hub := range []*Hub{east, west, west, east} {
		b := start(t, Config{Secret: secret, Key: key(1), Peers: hub.Addrs()}, calm)
		b.hello(t, a)
		assert.True(t, a.tellOnce(t, b))
		assert.True(t, b.tellOnce(t, a), "an addressed frame shows the way back")
		b.stop()
		eventually(t, "it is missed", func() bool { return len(hub.node.host.Network().ConnsToPeer(author(t, 1))) == 0 })
		a.loseOne(t, b)
	}
}

func TestALineOutlastsItsStream(t *testing.T) {
	t.Parallel()
	crew := chain(t, "mm")
	crew[1].hello(t, crew[0])
	for range 3 {
		assert.True(t, crew[0].tellOnce(t, crew[1]))
		resetStreams(crew[0], string(directProtocol))
		eventually(t, "the line is given up", func() bool {
			open := &crew[0].node.crews.lines
			open.mu.Lock()
			defer open.mu.Unlock()
			return len(open.outboxes) == 0
		})
	}
}

func TestCrewsOnOneBorrowedHostAreEachAddressed(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{Topics: []string{Topic(secret), Topic(otherSecret)}}, calm)
	h := appHost(t)
	router := appRouter(t, h)
	var guests, others []*member
	for _, s := range [][32]byte{secret, otherSecret} {
		guests = append(guests, start(t, Config{Secret: s, Host: h, PubSub: router, Peers: hub.Addrs()}, calm))
		others = append(others, start(t, Config{Secret: s, Peers: hub.Addrs()}, calm))
	}
	for i, guest := range guests {
		eventually(t, "the hub knows", func() bool { return hub.node.speaks(h.ID(), crewProtocol(guest.current().String())) })
		guest.hello(t, others[i])
		assert.True(t, others[i].tellOnce(t, guest))
		assert.True(t, guest.tellOnce(t, others[i]))
		guest.stop()
	}
}

func TestAnIdentityWithNoAddressUsesGossip(t *testing.T) {
	t.Parallel()
	id, _, err := crypto.GenerateSecp256k1Key(nil)
	require.NoError(t, err)
	h, err := golibp2p.New(golibp2p.Identity(id), golibp2p.Transport(tcp.NewTCPTransport), golibp2p.ListenAddrs(loopback), golibp2p.DisableMetrics())
	require.NoError(t, err)
	t.Cleanup(func() { h.Close() })
	a := dialling(t)
	b := start(t, Config{Secret: secret, Host: h, Peers: a.Addrs()}, calm)
	a.hello(t, b)
	b.hello(t, a)
	assert.False(t, a.tellOnce(t, b))
	assert.False(t, b.tellOnce(t, a))
}

func TestHubPassesOnOnlyAMembersPacketAndOnlyOnce(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{}, calm)
	far := startHub(t, HubConfig{Peers: hub.Addrs()}, calm)
	a, b := dialling(t, hub.Addrs()...), dialling(t, far.Addrs()...)
	b.hello(t, a)
	s := newStranger(t, hub.Addrs()[0])
	stream, err := s.host.NewStream(t.Context(), hub.node.host.ID(), directProtocol)
	require.NoError(t, err)
	write := func(packets ...packet) {
		for _, p := range packets {
			_, _ = stream.Write(appendFrame(nil, p.bytes()))
		}
	}

	f := transport.Frame{From: "ana", To: "ben", Data: []byte("once")}
	genuine, _ := newPacker(secret, a.node.host).pack(f, a.current().tag, b.current().packer.author)
	own, _ := newPacker(otherSecret, s.host).pack(f, a.current().tag, b.current().packer.author)
	diverted, elsewhere := genuine, genuine
	diverted.addressee, elsewhere.crew = a.current().packer.author, crewTag{}
	write(own, diverted, elsewhere, genuine, genuine, genuine.notice(kindBlocked), genuine.notice(kindLost), genuine.notice(9))
	eventually(t, "counted", func() bool { return hub.Status().Drops[DropMalformed] == 1 })
	assert.Equal(t, map[Drop]uint64{DropForeign: 3, DropReplay: 1, DropMalformed: 1}, refusals(hub.Status()))

	assert.True(t, a.tellOnce(t, b), "the notices changed nothing")
	assert.Equal(t, []transport.Frame{f}, b.said("once"))
	write(slices.Repeat([]packet{own}, maxRefusals)...)
	eventually(t, "the hub hangs up", func() bool { return len(s.host.Network().Peers()) == 0 })
}

// The crew is on two peered hubs, and every tenth member dials both.
func TestTwoHundredAddressOneAtOnce(t *testing.T) {
	const size, burst = 200, 5
	east := startHub(t, HubConfig{}, calm)
	both := append(east.Addrs(), startHub(t, HubConfig{Peers: east.Addrs()}, calm).Addrs()...)
	lead, crew := dialling(t, both[0]), make([]*member, size)
	for i := range crew {
		if i%10 == 0 {
			crew[i] = dialling(t, both...)
		} else {
			crew[i] = dialling(t, both[i%2])
		}
	}
	eventually(t, "all are linked", func() bool { return !slices.ContainsFunc(crew, func(m *member) bool { return m.ups.Load() == 0 }) })
	lead.hello(t, crew...)
	// Repeats of that may still be on their way, and a frame can be lost where one changes a route.
	lead.send(transport.Frame{From: lead.name(), Data: []byte("last")})
	eventually(t, "the routes have settled", func() bool {
		return !slices.ContainsFunc(crew, func(m *member) bool { return len(m.said("last")) == 0 })
	})

	for _, m := range crew {
		for range burst {
			m.tell(lead)
		}
	}
	eventually(t, "all arrive", func() bool { return len(lead.heard()) >= size*burst })
	answers := make([]string, size)
	for i, m := range crew {
		answers[i] = lead.tell(m)
	}
	for i, m := range crew {
		eventually(t, "each is answered", func() bool { return len(m.said(answers[i])) > 0 })
		assert.False(t, slices.ContainsFunc(m.heard(), func(f transport.Frame) bool {
			return f.To != m.name() && strings.HasPrefix(string(f.Data), "word")
		}), "a frame went to all")
	}
	assert.Len(t, lead.heard(), size*burst)
}

func TestABroadcastCrossesEachLinkOnce(t *testing.T) {
	t.Parallel()
	east := startHub(t, HubConfig{}, calm)
	hubs := []*Hub{east, startHub(t, HubConfig{Peers: east.Addrs()}, calm)}
	crew := make([]*member, 16)
	for i := range crew {
		crew[i] = dialling(t, hubs[i%2].Addrs()...)
	}
	from, others := crew[0], crew[1:]
	from.hello(t, others...)
	from.send(transport.Frame{From: "large", Data: make([]byte, maxFrame)})
	from.hello(t, others...)
	others[0].hello(t, from)

	copies := func(s Status) int { return int(s.BytesIn / maxFrame) }
	assert.Zero(t, copies(from.Status()))
	for _, m := range others {
		assert.Equal(t, 1, copies(m.Status()))
	}
	for _, hub := range hubs {
		assert.Equal(t, 1, copies(hub.Status()))
	}
}
