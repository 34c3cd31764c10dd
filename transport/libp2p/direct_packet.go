package libp2p

import (
	"crypto/ed25519"
	"slices"
	"strings"

	"github.com/libp2p/go-libp2p/core/peer"
)

// A frame for one member goes from neighbour to neighbour as a packet, back the way that the
// member's latest broadcast came. Each node opens one /posse/direct/1 stream to a neighbour, for all
// their crews, and only writes on it. A borrowed host offers /posse/direct/1/TOPIC instead, and
// identify tells which a neighbour speaks. Each packet follows its length, a uvarint:
//
//	offset  bytes  field
//	0       1      kind: 0 for a frame, 1 for a lost notice, 2 for a blocked notice
//	1       8      crew: the start of the crew key's public half
//	9       32     the frame's author, as an Ed25519 public key
//	41      32     its addressee, likewise; a notice ends here
//	73      1      hops: how many more times it may be passed on
//	74      64     the author's signature of "posse/ip/direct:", bytes 1 to 72 and the envelope
//	138     rest   the envelope, of 108 to 262,380 bytes
//
// The envelope is gossip's, which docs/protocol.md gives, with three differences. It is of a second
// session, with its own counter. Its associated data ends in the author and then the addressee, both
// as binary peer IDs. In its body the addressee's name follows the sender's, also after a length byte.
// Every node checks the packet's length and signature, and then the envelope's version, pass and
// counter. Only the addressee opens it.
//
// The author publishes the frame to all instead if the addressee's last envelope lacked
// flagAddressable, if it has no route, or if a node between them does not speak the protocol.
// A node further on cannot publish in the author's name, so it drops the frame and sends a notice back:
//
//   - Lost, if it has no route, or the route leads back. Frames for that addressee then go to all
//     until it is next heard.
//   - Blocked, if the next node knows only gossip, the hops have run out, or the topic is a former
//     one. Frames then go to all for blockedFor, while the route is through that neighbour.
//
// A node believes a notice only from the neighbour that its route goes through. If the notice is
// news, the node passes it on towards the author.

// The protocol fixes all of these.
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
