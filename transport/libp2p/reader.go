package libp2p

import (
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/transport"
)

// An inbox holds the frames that wait for the handler. Those under former secrets have a
// queue of their own, so that they crowd out no others.
type inbox struct{ current, former chan arrival }

// An arrival is a frame, and the secret that opened it.
type arrival struct {
	transport.Frame
	key [32]byte
}

func newInbox() inbox {
	return inbox{current: make(chan arrival, 2*queueLen), former: make(chan arrival, queueLen/4)}
}

// A reader opens the envelopes that a member's gates admit, and learns from them who is who.
type reader struct {
	key    [32]byte
	sealer *sealer
	// addresses are those of the names whose last frame said that they take addressed ones.
	addresses *lru.Cache[transport.PeerID, address]
	inbox     inbox
}

func newReader(key [32]byte, s *sealer, in inbox) *reader {
	return &reader{key: key, sealer: s, addresses: must(lru.New[transport.PeerID, address](maxRoutes)), inbox: in}
}

// takePacket opens a packet into the inbox.
func (r *reader) takePacket(p packet) Drop {
	frame, drop := r.open(p.envelope, p.author.id(), p.addressee.id())
	if drop != kept {
		return drop
	}
	return r.queue(frame, r.inbox.current)
}

func (r *reader) queue(f transport.Frame, to chan<- arrival) Drop {
	select {
	case to <- arrival{f, r.key}:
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
