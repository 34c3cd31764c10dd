package libp2p

import (
	"github.com/libp2p/go-libp2p/core/crypto"
	"github.com/libp2p/go-libp2p/core/host"

	"github.com/posse-mesh/posse/transport"
)

// A packer makes one author's packets.
type packer struct {
	author address
	key    crypto.PrivKey
	// sealer has a session of its own. Only some nodes see each packet, and a long run
	// of them must not push a slow broadcast out of anyone's window.
	sealer *sealer
}

// newPacker returns nil for a host that cannot sign as an address.
func newPacker(secret [32]byte, h host.Host) *packer {
	author, ok := addressOf(h.ID())
	key := h.Peerstore().PrivKey(h.ID())
	if !ok || key == nil {
		return nil
	}
	s := newSealer(secret, h.ID())
	s.addressable = true
	return &packer{author: author, key: key, sealer: s}
}

// pack returns f in the next packet, if it fits. One goroutine at a time may call it.
func (k *packer) pack(f transport.Frame, crew crewTag, to address) (packet, bool) {
	envelope, drop := k.sealer.sealFor(f, to.id())
	if drop != kept {
		return packet{}, false
	}
	p := packet{crew: crew, author: k.author, addressee: to, hops: maxHops, envelope: envelope}
	signature, err := k.key.Sign(p.signed())
	copy(p.signature[:], signature)
	return p, err == nil
}

// wayTo returns a member's address and the line that leads to it, if a frame can go to it alone.
func (t *Transport) wayTo(s *seat, name transport.PeerID) (to address, next line, ok bool) {
	to, known := s.reader.addresses.Peek(name)
	if !known || s.packer == nil || s.former() {
		return to, next, false
	}
	if l, listed := t.node.lineTo(to.id(), s.crew); l.peer != "" && !listed {
		// It has said that it takes addressed frames, but identify can lose word of a protocol
		// that is added while a connection stands. Opening the line finds out.
		return to, line{l.peer, crewProtocol(s.String())}, true
	}
	next, stop := t.node.nextHop(s.crew, to.id())
	return to, next, stop == kindFrame
}

// address sends f to its addressee alone, and reports whether it could.
func (t *Transport) address(s *seat, f transport.Frame) bool {
	to, next, ok := t.wayTo(s, f.To)
	if !ok {
		return false
	}
	p, ok := s.packer.pack(f, s.tag, to)
	if ok {
		t.node.post(next, p)
		t.node.tally.framesOut.Add(1)
	}
	return ok
}
