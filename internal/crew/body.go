package crew

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"errors"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// kind is the first byte of every message but a beacon, which is told apart by
// having no timestamp.
type kind byte

const (
	kindProfile kind = 1 + iota
	kindTracker
	kindText
	kindDirect
	kindReceipt
	kindSOS
	kindAnswer
	kindMarker
	kindTrack
)

func (k kind) signed() bool { return k != kindDirect && k != kindReceipt }

var errMalformed = errors.New("crew: malformed message")

// handle names a member in a message, for good. Two members may share one, and
// then the signature or the seal tells them apart.
type handle [3]byte

// publicKey is a member's identity.
type publicKey [ed25519.PublicKeySize]byte

func (k publicKey) handle() handle { return handle(k[:]) }

// source derives the short id of a member (slot 0) or of one of its trackers.
// Sources that clash change their salts.
func (k publicKey) source(slot Slot, salt byte) beacons.Source {
	sum := sha256.Sum256(append(append([]byte("posse/1 source"), k[:]...), byte(slot), salt))
	return beacons.Source(binary.BigEndian.Uint32(sum[:]) >> 9)
}

// peerName is the name that the member with a short id has on every link.
func peerName(s beacons.Source) transport.PeerID {
	return transport.PeerID([]byte{byte(s >> 16), byte(s >> 8), byte(s)})
}

func peerSource(name transport.PeerID) (beacons.Source, bool) {
	if len(name) != transport.RadioNameLen {
		return 0, false
	}
	return beacons.Source(name[0])<<16 | beacons.Source(name[1])<<8 | beacons.Source(name[2]), true
}

// body is the part common to all kinds.
type body struct {
	kind   kind
	author handle
	// count numbers the author's messages. It makes each one unique, orders
	// those of one second, and is the version of those that have a key.
	count   uint64
	content []byte
}

func (b body) bytes() []byte {
	return append(binary.AppendUvarint(append([]byte{byte(b.kind)}, b.author[:]...), b.count), b.content...)
}

// parseBody does not check the signature.
func parseBody(data []byte) (body, error) {
	r := reader{data: data}
	b := body{kind: kind(r.byte()), author: handle(r.bytes(len(handle{}))), count: r.uvarint()}
	size := len(r.data)
	if b.kind.signed() {
		size -= ed25519.SignatureSize
	}
	if r.failed || size < 0 {
		return body{}, errMalformed
	}
	b.content = r.data[:size]
	return b, nil
}

// covered returns what a signature covers, for a message that lacks one.
func covered(m mvds.Message) []byte {
	id := m.ID()
	return append([]byte("posse/1 signed"), id[:]...)
}

func sign(key ed25519.PrivateKey, m mvds.Message) mvds.Message {
	m.Body = append(m.Body, ed25519.Sign(key, covered(m))...)
	return m
}

func (k publicKey) verifies(m mvds.Message) bool {
	end := len(m.Body) - ed25519.SignatureSize
	signature := m.Body[end:]
	m.Body = m.Body[:end]
	return ed25519.Verify(k[:], covered(m), signature)
}

// reader takes fields from the front of data. Past the end it gives zeros, and
// remembers that it failed.
type reader struct {
	data   []byte
	failed bool
}

func (r *reader) bytes(n int) []byte {
	if n > len(r.data) {
		r.data, r.failed = nil, true
		return make([]byte, n)
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

func (r *reader) byte() byte { return r.bytes(1)[0] }

// field reads bytes that follow a one-byte length.
func (r *reader) field() []byte { return r.bytes(int(r.byte())) }

func (r *reader) uint64() uint64 { return binary.BigEndian.Uint64(r.bytes(8)) }

func (r *reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.data)
	r.failed = r.failed || n <= 0
	r.bytes(max(n, 0))
	return v
}

func (r *reader) rest() []byte { return r.bytes(len(r.data)) }

func appendField(b, field []byte) []byte { return append(append(b, byte(len(field))), field...) }

func flag(set bool) byte {
	if set {
		return 1
	}
	return 0
}
