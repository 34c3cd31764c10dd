package libp2p

import (
	"crypto/ed25519"
	"slices"
	"strings"

	"github.com/libp2p/go-libp2p/core/peer"
)

// The protocol fixes all of these. docs/ip.md gives the layout.
const (
	packetPrefix  = "posse/ip/direct:"
	ed25519Prefix = "\x00\x24\x08\x01\x12\x20" // of a peer ID, before its public key

	crewAt      = 1
	authorAt    = crewAt + len(crewTag{})
	addresseeAt = authorAt + len(address{})
	noticeLen   = addresseeAt + len(address{})
	hopsAt      = noticeLen
	signatureAt = hopsAt + 1
	envelopeAt  = signatureAt + ed25519.SignatureSize

	minPacket = envelopeAt + minEnvelope + 1
	maxPacket = envelopeAt + maxEnvelope + 1 + maxName
)

// A packetKind tells a frame from the notices that come back when one can go no further.
type packetKind byte

const (
	kindFrame   packetKind = iota
	kindLost               // the way to the addressee is not known
	kindBlocked            // the way is known, but only gossip can take it
)

// A crewTag is the start of the key in a crew's topic.
type crewTag [8]byte

// An address is the public key of an Ed25519 identity. Other identities have none.
type address [ed25519.PublicKeySize]byte

func addressOf(p peer.ID) (address, bool) {
	key, ok := strings.CutPrefix(string(p), ed25519Prefix)
	if !ok || len(key) != len(address{}) {
		return address{}, false
	}
	return address([]byte(key)), true
}

func (a address) id() peer.ID { return peer.ID(ed25519Prefix + string(a[:])) }

// A packet is an addressed frame on its way, or a notice about one.
type packet struct {
	kind              packetKind
	crew              crewTag
	author, addressee address

	// A notice has none of these.
	hops      uint8 // how many more times it may be passed on
	signature [ed25519.SignatureSize]byte
	envelope  []byte
}

// parsePacket returns the packet in b, whose bytes it shares.
func parsePacket(b []byte) (p packet, ok bool) {
	if len(b) < noticeLen {
		return p, false
	}
	p = packet{kind: packetKind(b[0]), crew: crewTag(b[crewAt:]), author: address(b[authorAt:]), addressee: address(b[addresseeAt:])}
	if p.kind != kindFrame {
		return p, p.kind <= kindBlocked && len(b) == noticeLen
	}
	if len(b) < minPacket || len(b) > maxPacket {
		return p, false
	}
	p.hops, p.signature, p.envelope = b[hopsAt], [ed25519.SignatureSize]byte(b[signatureAt:]), b[envelopeAt:]
	return p, true
}

func (p packet) bytes() []byte {
	b := slices.Concat([]byte{byte(p.kind)}, p.crew[:], p.author[:], p.addressee[:])
	if p.kind != kindFrame {
		return b
	}
	return slices.Concat(b, []byte{p.hops}, p.signature[:], p.envelope)
}

// signed is what the author signs: all that does not change on the way.
func (p packet) signed() []byte {
	return slices.Concat([]byte(packetPrefix), p.crew[:], p.author[:], p.addressee[:], p.envelope)
}

func (p packet) genuine() bool { return ed25519.Verify(p.author[:], p.signed(), p.signature[:]) }

// notice returns the notice of that kind about p.
func (p packet) notice(kind packetKind) packet {
	return packet{kind: kind, crew: p.crew, author: p.author, addressee: p.addressee}
}
