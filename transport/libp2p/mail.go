package libp2p

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-msgio"

	"github.com/posse-mesh/posse/transport"
)

// maxMailPause is the most ticks between two calls on one hub. The pause doubles up to it
// for as long as conversations are refused, or are shorter than that.
const maxMailPause = 32

// Mail returns the link to the mail of hubs: those neighbours that we have dialled, and that
// offer it. The link is point to point, and names a hub by its peer ID. It does nothing until
// it is run, beside t, and its Run also ends when t closes.
//
// PeerUp says that a conversation with a hub has begun, and a frame with no Data that it has
// ended. In between, frames are reliable and in order both ways, and none strays into another
// conversation. A frame that is empty, or for a hub that is not in one, is dropped. One that
// is too large, or has 32 MiB waiting before it, ends the conversation. Another then follows.
func (t *Transport) Mail() transport.Transport { return t.mail }

// A mailLink is a member's end of the mail streams.
type mailLink struct {
	node       *node
	crew       *crew
	greeting   greeting
	wake, look signal   // look is raised when the neighbours may have changed
	attended   sync.Map // the peer.IDs that have an attend

	// mu is held from a Pull until its frame is queued, and around PeerUp. So a frame
	// goes to the conversation that the handler made it for.
	mu            sync.Mutex
	conversations map[transport.PeerID]*conversation
}

type conversation struct {
	*outbox
	end context.CancelFunc
}

func newMailLink(n *node, c *crew, p pass) *mailLink {
	return &mailLink{
		node: n, crew: c, greeting: greeting{pass: p, topic: c.String()},
		wake: newSignal(), look: newSignal(), conversations: map[transport.PeerID]*conversation{},
	}
}

func (m *mailLink) Medium() transport.Medium { return transport.Medium{MaxFrame: maxFrame} }

func (m *mailLink) Wake() { m.wake.raise() }

func (m *mailLink) Run(ctx context.Context, h transport.Handler) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.crew.life, cancel)()

	running.Go(func() { pump(ctx, m.wake, func() bool { return m.send(h) }) })
	pump(ctx, m.look, func() bool {
		for _, hub := range m.crew.ListPeers() {
			if link := m.linkTo(hub); link != nil {
				if _, taken := m.attended.LoadOrStore(hub, nil); !taken {
					running.Go(func() {
						defer m.attended.Delete(hub)
						m.attend(ctx, link, h)
					})
				}
			}
		}
		return false
	})
	return nil
}

// linkTo returns the connection that we made to p, if p offers mail. Anyone can dial a
// member and make the offer, and would be sent all that the crew has ever said.
func (m *mailLink) linkTo(p peer.ID) network.Conn {
	conns := m.node.host.Network().ConnsToPeer(p)
	i := slices.IndexFunc(conns, func(c network.Conn) bool { return c.Stat().Direction == network.DirOutbound })
	if i < 0 || !m.node.speaks(p, mailProtocol) {
		return nil
	}
	return conns[i]
}

// attend holds one conversation after another, for as long as the link and the offer last.
func (m *mailLink) attend(ctx context.Context, link network.Conn, h transport.Handler) {
	hub, tick := link.RemotePeer(), m.node.timing.tick
	for pause := 1; ; pause = min(2*pause, maxMailPause) {
		began := time.Now()
		m.converse(ctx, hub, h)
		if time.Since(began) > maxMailPause*tick {
			pause = 1
		}
		for range pause {
			if m.linkTo(hub) != link || !sleep(ctx, tick) {
				return
			}
		}
	}
}

func (m *mailLink) converse(ctx context.Context, hub peer.ID, h transport.Handler) {
	var writer sync.WaitGroup
	defer writer.Wait()
	ctx, end := context.WithCancel(ctx)
	defer end()
	s, err := m.node.open(ctx, hub, mailProtocol)
	if err != nil || !m.greeting.say(s, m.node.timing.dial) {
		return
	}

	name, c := transport.PeerID(hub.String()), &conversation{outbox: newOutbox(), end: end}
	writer.Go(func() {
		defer end()
		c.drain(ctx, s, func(batch) {})
	})
	m.mu.Lock()
	m.conversations[name] = c
	h.PeerUp(name)
	m.mu.Unlock()
	m.Wake()

	for r := msgio.NewVarintReaderSize(s, maxFrame); ; {
		data, err := r.ReadMsg()
		if err != nil || len(data) == 0 {
			break
		}
		h.Receive(transport.Frame{From: name, Data: data})
	}
	m.mu.Lock()
	delete(m.conversations, name)
	m.mu.Unlock()
	h.Receive(transport.Frame{From: name})
}

// send queues the handler's next frame, and reports whether it had one.
func (m *mailLink) send(h transport.Handler) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	f, ok := h.Pull(transport.Room{Max: maxFrame, Floor: transport.Bulk})
	if c := m.conversations[f.To]; ok && c != nil && len(f.Data) > 0 && (len(f.Data) > maxFrame || !c.put(f.Data)) {
		delete(m.conversations, f.To) // No later frame may follow the gap.
		c.end()
	}
	return ok
}
