package libp2p

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// A correspondent is the handler of a member's mail link.
type correspondent struct {
	member
	link transport.Transport
}

func correspond(t *testing.T, m *member) *correspondent {
	c := &correspondent{member: member{Transport: m.Transport}, link: m.Mail()}
	c.stop = background(t, func(ctx context.Context) error { return c.link.Run(ctx, c) })
	return c
}

func (c *correspondent) post(hub *Hub, frames ...[]byte) {
	for _, data := range frames {
		c.send(transport.Frame{To: mailName(hub), Data: data})
	}
	c.link.Wake()
}

func (c *correspondent) awaitUps(t *testing.T, n int64) {
	t.Helper()
	eventually(t, "a conversation begins", func() bool { return c.ups.Load() == n })
}

func (c *correspondent) awaitFrame(t *testing.T, hub *Hub, data string) {
	t.Helper()
	eventually(t, "the hub says "+data, func() bool {
		return slices.ContainsFunc(c.heard(), func(f transport.Frame) bool { return f.From == mailName(hub) && string(f.Data) == data })
	})
}

func mailName(hub *Hub) transport.PeerID { return transport.PeerID(hub.node.host.ID().String()) }

func echoMail(_ context.Context, _, _ string, conn io.ReadWriteCloser) error {
	_, err := io.Copy(conn, conn)
	return err
}

func echoingHub(t *testing.T, cfg HubConfig) *Hub {
	hub := startHub(t, cfg, calm)
	t.Cleanup(hub.node.serveMail(echoMail))
	return hub
}

// call opens a mail stream by hand, and returns it if the greeting is accepted.
func call(t *testing.T, from *member, hub *Hub, g greeting) network.Stream {
	eventually(t, "linked", func() bool { return from.Status().Peers[0].Up })
	s, err := from.node.open(t.Context(), hub.node.host.ID(), mailProtocol)
	require.NoError(t, err)
	if !g.say(s, calm.dial) {
		return nil
	}
	return s
}

func TestMailIsReliableAndInOrder(t *testing.T) {
	t.Parallel()
	hub := echoingHub(t, HubConfig{})
	for _, cfg := range []Config{{}, {Host: appHost(t)}} {
		cfg.Secret, cfg.Peers = secret, hub.Addrs()
		c := correspond(t, start(t, cfg, calm))
		c.awaitUps(t, 1)
		c.post(hub, nil)
		var want []transport.Frame
		for i := range 500 {
			data := bytes.Repeat([]byte{byte(i)}, 1+i)
			if i%100 == 0 {
				data = make([]byte, maxFrame)
			}
			c.post(hub, data)
			want = append(want, transport.Frame{From: mailName(hub), Data: data})
		}
		eventually(t, "all return", func() bool { return len(c.heard()) >= len(want) })
		assert.Equal(t, want, c.heard())
	}
}

func TestMailFollowsTheHubsOffer(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{}, calm)
	m := dialling(t, hub.Addrs()...)
	c := correspond(t, m)
	talk(t, m, dialling(t, hub.Addrs()...))
	for round := range 3 {
		c.post(hub, []byte("early"))
		eventually(t, "it is pulled", func() bool {
			c.mu.Lock()
			defer c.mu.Unlock()
			return len(c.out) == 0
		})
		stop := hub.node.serveMail(func(ctx context.Context, topic, member string, conn io.ReadWriteCloser) error {
			assert.Equal(t, Topic(secret), topic)
			assert.Equal(t, m.node.host.ID().String(), member)
			return echoMail(ctx, topic, member, conn)
		})
		c.awaitUps(t, int64(round+1))
		c.post(hub, []byte("in time"))
		eventually(t, "it returns", func() bool { return len(c.heard()) == 2*round+1 })
		stop()
		eventually(t, "the end is told", func() bool { return len(c.heard()) == 2*round+2 })
		assert.Equal(t, []transport.Frame{{From: mailName(hub), Data: []byte("in time")}, {From: mailName(hub)}}, c.heard()[2*round:])
	}
}

func TestABadFrameEndsTheConversation(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{}, calm)
	says := [][]byte{{0}, appendFrame(nil, make([]byte, maxFrame+1)), nil, appendFrame(nil, []byte("sound"))}
	var calls atomic.Int64
	t.Cleanup(hub.node.serveMail(func(_ context.Context, _, _ string, conn io.ReadWriteCloser) error {
		_, _ = conn.Write(says[calls.Add(1)-1])
		_, err := io.Copy(io.Discard, conn)
		return err
	}))
	c := correspond(t, dialling(t, hub.Addrs()...))
	c.awaitUps(t, 3)
	c.post(hub, make([]byte, maxFrame+1))
	c.awaitFrame(t, hub, "sound")
	end := transport.Frame{From: mailName(hub)}
	assert.Equal(t, []transport.Frame{end, end, end}, c.heard()[:3])
}

func TestASlowHubHoldsUpNoOther(t *testing.T) {
	t.Parallel()
	slow, quick := startHub(t, HubConfig{}, calm), echoingHub(t, HubConfig{})
	t.Cleanup(slow.node.serveMail(func(ctx context.Context, _, _ string, _ io.ReadWriteCloser) error {
		<-ctx.Done()
		return nil
	}))
	c := correspond(t, dialling(t, slow.Addrs()[0], quick.Addrs()[0]))
	c.awaitUps(t, 2)
	full := [][]byte{make([]byte, maxFrame)}
	c.post(slow, slices.Repeat(full, 8)...)
	c.post(quick, []byte("hello"))
	c.awaitFrame(t, quick, "hello")
	c.post(slow, slices.Repeat(full, 2*maxBacklog/maxFrame)...)
	c.awaitFrame(t, slow, "")
}

func TestMailIsForMembersAlone(t *testing.T) {
	t.Parallel()
	hub := echoingHub(t, HubConfig{})
	m := dialling(t, hub.Addrs()...)
	self := m.node.host.ID()
	for what, g := range map[string]greeting{
		"another's pass":        {newPass(secret, author(t, 1)), Topic(secret)},
		"another crew's pass":   {newPass(otherSecret, self), Topic(secret)},
		"a crew that is not on": {newPass(otherSecret, self), Topic(otherSecret)},
		"too long":              {newPass(secret, self), string(make([]byte, maxGreeting))},
	} {
		assert.Nil(t, call(t, m, hub, g), what)
	}
	assert.Equal(t, map[Drop]uint64{DropForeign: 2}, refusals(hub.Status()))
}

func TestMailGoesOnlyToHubsThatWeDial(t *testing.T) {
	t.Parallel()
	ours := echoingHub(t, HubConfig{})
	m := dialling(t, ours.Addrs()...)
	caller := echoingHub(t, HubConfig{Peers: m.Addrs()})
	for hub, want := range map[peer.ID]bool{ours.node.host.ID(): true, caller.node.host.ID(): false} {
		eventually(t, "the offer is heard", func() bool { return m.node.speaks(hub, mailProtocol) })
		assert.Equal(t, want, m.mail.linkTo(hub) != nil)
	}
}

func TestAMailStreamEndsWithItsSuccessorOrItsCrew(t *testing.T) {
	t.Parallel()
	hub := echoingHub(t, HubConfig{Topics: []string{Topic(secret), Topic(otherSecret)}})
	m := dialling(t, hub.Addrs()...)
	g := greeting{newPass(otherSecret, m.node.host.ID()), Topic(otherSecret)}
	ours, older, newer := call(t, m, hub, greeting{newPass(secret, m.node.host.ID()), Topic(secret)}), call(t, m, hub, g), call(t, m, hub, g)

	_, err := io.ReadAll(older)
	assert.ErrorIs(t, err, network.ErrReset)
	echoes(t, newer)
	require.NoError(t, hub.Reconfigure(HubConfig{Topics: []string{Topic(secret)}}))
	_, err = io.ReadAll(newer)
	assert.ErrorIs(t, err, network.ErrReset)
	echoes(t, ours)
}

func TestGoldenGreeting(t *testing.T) {
	t.Parallel()
	want := slices.Concat([]byte{122}, golden(t)[passAt:sessionAt], []byte("posse-3mvsxb4i4ekot7qmm6zmro3piluez6sjfffvxe3qaeqxx6e5y3ka"))
	assert.Equal(t, want, greeting{newPass(secret, author(t, 2)), Topic(secret)}.appendTo(nil))
}

func FuzzGreeting(f *testing.F) {
	f.Add(greeting{newPass(secret, ""), Topic(secret)}.appendTo(nil))
	f.Add([]byte{1, 0})
	f.Fuzz(func(t *testing.T, b []byte) {
		r := bytes.NewReader(b)
		if g, err := readGreeting(r); err == nil {
			assert.Equal(t, b[:len(b)-r.Len()], g.appendTo(nil))
		}
	})
}
