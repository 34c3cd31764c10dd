package libp2p

import (
	lru "github.com/hashicorp/golang-lru/v2"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/transport"
)

// A reader opens the envelopes that a member's gates admit, and learns from them who is who.
type reader struct {
	sealer *sealer
	// addresses are those of the names whose last frame said that they take addressed ones.
	addresses *lru.Cache[transport.PeerID, address]
	inbox     chan transport.Frame // the addressed frames that wait for the handler
}

func newReader(s *sealer) *reader {
	return &reader{
		sealer:    s,
		addresses: must(lru.New[transport.PeerID, address](maxRoutes)),
		inbox:     make(chan transport.Frame, queueLen),
	}
}

// takeMessage opens a message into its ValidatorData.
func (r *reader) takeMessage(m *pubsub.Message) Drop {
	frame, drop := r.open(m.GetData(), m.GetFrom(), everyone)
	m.ValidatorData = &frame
	return drop
}

// takePacket opens a packet into the inbox.
func (r *reader) takePacket(p packet) Drop {
	frame, drop := r.open(p.envelope, p.author.id(), p.addressee.id())
	if drop != kept {
		return drop
	}
	select {
	case r.inbox <- frame:
		return kept
	default:
		return DropReceiveQueue
	}
}

func (r *reader) open(envelope []byte, author, addressee peer.ID) (transport.Frame, Drop) {
	b, drop := r.sealer.open(envelope, author, addressee)
	if drop != kept || b.From == "" {
		return b.Frame, drop
	}
	if a, ok := addressOf(author); ok && b.addressable {
		r.addresses.Add(b.From, a)
	} else {
		r.addresses.Remove(b.From)
	}
	return b.Frame, kept
}
