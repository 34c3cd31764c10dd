package node

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	golibp2p "github.com/libp2p/go-libp2p"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/p2p/transport/tcp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// only describes a member with one link of its own, and no other.
func only(dir string, link transport.Transport) Config {
	return Config{Dir: dir, NoIP: true, Links: []transport.Transport{link}}
}

// everythingCrosses checks each kind of traffic from Ana to Cy, and the answers. Each
// must come within a limit.
func everythingCrosses(t *testing.T, ana, cy *Node, limit time.Duration) {
	t.Helper()
	ctx := t.Context()
	until := func(what string, holds func() bool) {
		t.Helper()
		require.Eventually(t, holds, limit, 50*time.Millisecond, what)
	}
	until("they meet", func() bool { return person(ana, "Cy").Name != "" && person(cy, "Ana").Name != "" })
	require.NoError(t, ana.Fix(ctx, fixAt(46.5, now())))
	require.NoError(t, ana.Mark(ctx, "Camp", fixAt(46.6, now()).Position))
	require.NoError(t, ana.RaiseSOS(ctx, "", "Broken leg"))
	send(t, ana, "", "to all")
	send(t, ana, "Cy", "to Cy")
	sendPayload(t, ana, "", "level", []byte{1})
	sendPayload(t, ana, "Cy", "valve", []byte{2})

	until("Cy has the call and the marker", func() bool { return person(cy, "Ana").SOS != nil && len(cy.Markers()) == 1 })
	require.NoError(t, cy.AnswerSOS(ctx, "Ana"))
	require.NoError(t, cy.Fix(ctx, fixAt(46.7, now())))
	until("Ana has the answer", func() bool { return len(person(ana, "Ana").SOS.AnsweredBy) > 0 })
	until("each sees the other", func() bool { return person(cy, "Ana").Fix != nil && person(ana, "Cy").Fix != nil })
	until("Ana learns that all hold the texts", func() bool {
		return !slices.ContainsFunc(messages(t, ana), func(m Message) bool { return !m.Delivered })
	})
	until("and the payloads", func() bool { return payloadsDelivered(ana) })
	assert.ElementsMatch(t, []string{"to all", "to Cy"}, words(messages(t, cy)))
	assert.Len(t, take(t, -1, cy.Payloads("", 0)), 2)
}

// lossyLimit is far beyond the backoff that follows a long run of losses.
const lossyLimit = time.Hour

// onAVirtualClock runs a test in which waiting costs nothing, at a date that a node believes.
func onAVirtualClock(t *testing.T, test func(t *testing.T)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)))
		test(t)
	})
}

func TestACrewWorksOnALossyLinkOfItsOwn(t *testing.T) {
	t.Parallel()
	for _, shape := range []string{"shared", "mesh", "chain"} {
		t.Run(shape, func(t *testing.T) { onAVirtualClock(t, func(t *testing.T) { lossyCrew(t, shape) }) })
	}
}

// lossyCrew has three members and a stranger on the smallest frames, at 30% loss.
func lossyCrew(t *testing.T, shape string) {
	link := transport.NewNetwork(transport.NetworkConfig{Shared: shape == "shared", MaxFrame: 64, Loss: 0.3, Duplicate: 0.2})
	if shape == "chain" {
		link.Cut("the first", "the third")
	}
	ana := start(t, only(join(t, "Ana", ""), link.Join("the first")))
	start(t, only(join(t, "Bo", ana.cfg.Dir), link.Join("the second")))
	cy := start(t, only(join(t, "Cy", ana.cfg.Dir), link.Join("the third")))
	stranger := start(t, only(join(t, "Di", ""), link.Join("the fourth")))
	send(t, stranger, "", "from another crew")
	everythingCrosses(t, ana, cy, lossyLimit)

	data := bytes.Repeat([]byte("four"), 1000)
	sendPayload(t, ana, "Cy", "photo", data)
	require.Eventually(t, func() bool { return payloadsDelivered(ana) }, lossyLimit, time.Second)
	assert.Equal(t, data, take(t, 1, cy.Payloads("photo", 0))[0].Data)

	assert.Len(t, ana.Who(), 3)
	assert.Len(t, stranger.Who(), 1)
	assert.Equal(t, ViaLink, person(cy, "Ana").Via)
	eventually(t, "the stranger's frames are counted", func() bool { return ana.Status().Links[0].Foreign > 0 })
	s := ana.Status()
	assert.Empty(t, s.Addrs)
	assert.Zero(t, s.IP)
	assert.True(t, s.Links[0].FramesIn > 0 && s.Links[0].FramesOut > 0 && !s.Links[0].Heard.IsZero() && s.Links[0].Err == nil, s.Links)
	assert.Zero(t, stranger.Status().Links[0].Heard)
}

func TestAGatewayJoinsALinkOfItsOwnToAnyOther(t *testing.T) {
	t.Parallel()
	for _, via := range []Via{ViaRadio, ViaIP, ViaLink} {
		t.Run(string(via), func(t *testing.T) {
			t.Parallel()
			near, far := transport.NewNetwork(transport.NetworkConfig{}), transport.NewNetwork(transport.NetworkConfig{Shared: true})
			ana := start(t, only(join(t, "Ana", ""), near.Join("a")))
			gate, cy := only(join(t, "Gate", ana.cfg.Dir), near.Join("b")), Config{Dir: join(t, "Cy", ana.cfg.Dir), NoIP: true}
			switch via {
			case ViaRadio:
				gate.Radio, cy.Radio = radios(t)
			case ViaIP:
				gate.NoIP, cy.NoIP = false, false
			default:
				gate.Links, cy.Links = append(gate.Links, far.Join("b")), []transport.Transport{far.Join("a")}
			}
			gateway := start(t, gate)
			cy.Peers = gateway.Status().Addrs
			everythingCrosses(t, ana, start(t, cy), timeLimit)
			assert.Equal(t, []Via{ViaLink, via}, []Via{person(gateway, "Ana").Via, person(gateway, "Cy").Via})
			assert.Equal(t, via == ViaRadio, gateway.Status().Radio != nil)
		})
	}
}

// udp returns a link on loopback that knows of some peers, and its address.
func udp(t *testing.T, peers ...transport.PeerID) (transport.Transport, transport.PeerID) {
	const maxFrame = 1400
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	return transport.Datagrams(transport.Carrier{
		MaxFrame: maxFrame, Peers: peers,
		Send: func(_ context.Context, to transport.PeerID, data []byte) error {
			addr, err := net.ResolveUDPAddr("udp", string(to))
			if err == nil {
				_, err = conn.WriteTo(data, addr)
			}
			return err
		},
		Receive: func(ctx context.Context) (transport.PeerID, []byte, error) {
			defer context.AfterFunc(ctx, func() { conn.Close() })()
			data := make([]byte, maxFrame)
			n, from, err := conn.ReadFrom(data)
			return transport.PeerID(fmt.Sprint(from)), data[:n], err
		},
	}), transport.PeerID(conn.LocalAddr().String())
}

func TestClientsMeetThroughAServerThatKnowsNoneOfThem(t *testing.T) {
	t.Parallel()
	server, addr := udp(t)
	bo := start(t, only(join(t, "Bo", ""), server))
	client := func(name string) *Node {
		link, _ := udp(t, addr)
		return start(t, only(join(t, name, bo.cfg.Dir), link))
	}
	ana, cy := client("Ana"), client("Cy")
	everythingCrosses(t, ana, cy, timeLimit)

	for i := range 3 {
		send(t, ana, "", slices.Repeat([]string{fmt.Sprint("burst ", i)}, 500)...)
	}
	eventually(t, "a burst arrives", func() bool { return cy.Status().Sync.Stored == ana.Status().Sync.Stored })
	assert.Len(t, messages(t, cy), 1502)
}

func TestACrewWorksOnAStream(t *testing.T) {
	t.Parallel()
	line := func(conn net.Conn) transport.Transport {
		open := func(context.Context) (io.ReadWriteCloser, error) { return conn, nil }
		return transport.Stream(transport.StreamConfig{Peer: "the other end", Open: open, Logger: slog.New(slog.DiscardHandler)})
	}
	a, b := net.Pipe()
	ana := start(t, only(join(t, "Ana", ""), line(a)))
	everythingCrosses(t, ana, start(t, only(join(t, "Cy", ana.cfg.Dir), line(b))), timeLimit)
}

func TestANodeOutlivesALinkOfItsOwn(t *testing.T) {
	t.Parallel()
	unplugged := errors.New("unplugged")
	ana := start(t, Config{Dir: join(t, "Ana", ""), Links: []transport.Transport{transport.Datagrams(transport.Carrier{
		MaxFrame: 500,
		Send:     func(context.Context, transport.PeerID, []byte) error { return nil },
		Receive:  func(context.Context) (transport.PeerID, []byte, error) { return "", nil, unplugged },
	})}})
	eventually(t, "it warns", func() bool { return strings.Contains(fmt.Sprint(ana.Status().Warnings), "Link 0 has ended") })
	assert.ErrorIs(t, ana.Status().Links[0].Err, unplugged)
	everythingCrosses(t, ana, beside(t, ana, "Cy"), timeLimit)
}

type radioMedium struct{ transport.Transport }

func (radioMedium) Medium() transport.Medium {
	return transport.Medium{MaxFrame: 200, Shared: true, Radio: true}
}

func TestLinksThatWillNotDoAreRefusedUnlessOffline(t *testing.T) {
	t.Parallel()
	dir := join(t, "Ana", "")
	for cause, cfg := range map[string]Config{
		"63 bytes, and the least is 64":    only(dir, transport.NewNetwork(transport.NetworkConfig{MaxFrame: 63}).Join("a")),
		"link 0 cannot be used: it is nil": only(dir, nil),
		"is a Radio":                       only(dir, radioMedium{}),
		"NoIP leaves out libp2p":           {Dir: dir, NoIP: true, Listen: []string{"/ip4/127.0.0.1/tcp/0"}},
		"needs the Host":                   {Dir: dir, PubSub: new(pubsub.PubSub)},
	} {
		_, err := Open(cfg)
		assert.ErrorIs(t, err, ErrInvalid)
		assert.ErrorContains(t, err, cause)

		cfg.Offline = true
		n := start(t, cfg)
		send(t, n, "", "to nobody")
		assert.Empty(t, n.Status().Links)
		require.NoError(t, n.Close())
	}
}

func TestANodeUsesAHostThatIsNotItsOwn(t *testing.T) {
	t.Parallel()
	for _, routed := range []bool{false, true} {
		t.Run(fmt.Sprint("with its own router ", routed), func(t *testing.T) {
			t.Parallel()
			h, err := golibp2p.New(golibp2p.Transport(tcp.NewTCPTransport), golibp2p.ListenAddrStrings("/ip4/127.0.0.1/tcp/0"), golibp2p.DisableMetrics())
			require.NoError(t, err)
			t.Cleanup(func() { h.Close() })
			cfg := Config{Dir: join(t, "Ana", ""), Host: h}
			if routed {
				router, err := pubsub.NewGossipSub(t.Context(), h)
				require.NoError(t, err)
				assert.ErrorIs(t, failure(Open(cfg)), ErrInvalid, "its router was not given")
				cfg.PubSub = router
			}
			ana := start(t, cfg)
			assert.Equal(t, []string{fmt.Sprint(h.Addrs()[0], "/p2p/", h.ID())}, ana.Status().Addrs)
			cy := beside(t, ana, "Cy")
			everythingCrosses(t, ana, cy, timeLimit)

			require.NoError(t, ana.Close())
			data := bytes.Repeat([]byte{7}, MaxPayloadBytes)
			sendPayload(t, cy, "Ana", "photo", data)
			ana = start(t, cfg)
			awaitPayloadsDelivered(t, cy)
			assert.Equal(t, data, take(t, 1, ana.Payloads("photo", 0))[0].Data)
		})
	}
}
