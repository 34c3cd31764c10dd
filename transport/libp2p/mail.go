package libp2p

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/core/protocol"
	"github.com/libp2p/go-msgio"

	"github.com/posse-mesh/posse/transport"
)

// mailProtocol names a mail stream. It begins with a [greeting] under the crew's current topic. From
// then on either end sends frames of 1 to 262,144 bytes, each after its length as a uvarint. Package
// internal/mail/wire says what is in them.
//
// The hub resets the stream when it leaves the crew or follows a handover, and the member does when
// its secret changes.
const mailProtocol protocol.ID = "/posse/mail/1"

// Mail returns the link to the mail of hubs: those neighbours that we have dialled, and that
// offer it. The link is point to point, and names a hub by its peer ID. It does nothing until
// it is run, beside t, and its Run also ends when t closes.
//
// PeerUp says that a conversation with a hub has begun, and a frame with no Data that it has
// ended. In between, frames are reliable and in order both ways, and none strays into another
// conversation. A frame that is empty, or for a hub that is not in one, is dropped. One that
// is too large, or has 32 MiB waiting before it, ends the conversation. Another then follows.
//
// A conversation is under the current secret, and ends when that changes. Its frames name that
// secret both ways, and one that is pulled with another is dropped.
func (t *Transport) Mail() transport.Transport { return t.mail }

// A mailLink is a member's end of the mail streams.
type mailLink struct {
	attendant
	member *Transport

	// mu is held from a Pull until its frame is queued, and around PeerUp. So a frame
	// goes to the conversation that the handler made it for.
	mu            sync.Mutex
	conversations map[transport.PeerID]*conversation
}

type conversation struct {
	*outbox
	secret transport.Secret
	end    context.CancelFunc
}

func (m *mailLink) Medium() transport.Medium { return transport.Medium{MaxFrame: maxFrame} }

func (m *mailLink) Run(ctx context.Context, h transport.Handler) error {
	m.run(ctx, func() bool { return m.send(h) }, m.neighbours, func(ctx context.Context, link network.Conn) { m.attend(ctx, link, h) })
	return nil
}

func (m *mailLink) neighbours() []peer.ID {
	m.member.settle()
	return m.node.neighbours()
}

// attend holds one conversation after another, for as long as the link, the offer and the secret last.
func (m *mailLink) attend(ctx context.Context, link network.Conn, h transport.Handler) {
	hub, keys := link.RemotePeer(), m.member.keys.Load()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(keys.term, cancel)()
	for pause := 1; slices.Contains(m.neighbours(), hub); pause = min(2*pause, maxPause) {
		began := time.Now()
		m.converse(ctx, hub, keys.current(), h)
		if time.Since(began) > maxPause*m.node.timing.tick {
			pause = 1
		}
		if !m.pause(ctx, link, pause) {
			return
		}
	}
}

func (m *mailLink) converse(ctx context.Context, hub peer.ID, secret transport.Secret, h transport.Handler) {
	var writer sync.WaitGroup
	defer writer.Wait()
	ctx, end := context.WithCancel(ctx)
	defer end()
	s := m.node.call(ctx, hub, mailProtocol, secret.Key)
	if s == nil {
		return
	}

	name, c := transport.PeerID(hub.String()), &conversation{outbox: newOutbox(), secret: secret, end: end}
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
		h.Receive(transport.Frame{From: name, Data: data, Secret: secret.ID})
	}
	m.mu.Lock()
	delete(m.conversations, name)
	m.mu.Unlock()
	h.Receive(transport.Frame{From: name, Secret: secret.ID})
}

// send queues the handler's next frame, and reports whether it had one.
func (m *mailLink) send(h transport.Handler) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	f, ok := h.Pull(transport.Room{Max: maxFrame, Floor: transport.Bulk})
	c := m.conversations[f.To]
	if !ok || c == nil || len(f.Data) == 0 || f.Secret != c.secret.ID || c.secret != m.member.keys.Load().current() {
		return ok
	}
	if len(f.Data) > maxFrame || !c.put(f.Data) {
		delete(m.conversations, f.To) // No later frame may follow the gap.
		c.end()
	}
	return true
}
