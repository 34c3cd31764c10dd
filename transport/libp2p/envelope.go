package libp2p

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"slices"

	"github.com/libp2p/go-libp2p/core/peer"
	"golang.org/x/crypto/chacha20poly1305"

	"github.com/posse-mesh/posse/transport"
)

// The protocol fixes all of these. docs/protocol.md gives the layout.
const (
	version  = 1
	maxFrame = 256 << 10
	maxName  = 64

	flagFar         = 1 << 0
	flagAddressable = 1 << 1

	passAt    = 1
	sessionAt = passAt + len(pass{})
	counterAt = sessionAt + len(session{})
	headerLen = counterAt + 8

	minEnvelope = headerLen + 2 + chacha20poly1305.Overhead
	maxEnvelope = minEnvelope + maxName + maxFrame
)

// A session names one run of a sender. It is random, so that a restart needs
// neither a saved counter nor a true clock.
type session [16]byte

// A header is the part of an envelope that a hub can read.
type header struct {
	pass    pass
	session session
	counter uint64
}

// parseHeader returns the header of an envelope, or why it has none.
func parseHeader(envelope []byte) (header, Drop) {
	switch {
	case len(envelope) > 0 && envelope[0] != version:
		return header{}, DropVersion
	case len(envelope) < minEnvelope || len(envelope) > maxEnvelope:
		return header{}, DropMalformed
	}
	return header{
		pass:    pass(envelope[passAt:]),
		session: session(envelope[sessionAt:]),
		counter: binary.BigEndian.Uint64(envelope[counterAt:]),
	}, kept
}

func (h header) appendTo(b []byte) []byte {
	b = append(b, version)
	b = append(b, h.pass[:]...)
	b = append(b, h.session[:]...)
	return binary.BigEndian.AppendUint64(b, h.counter)
}

// everyone is the addressee of a broadcast.
const everyone peer.ID = ""

// A body is what an envelope's seal hides.
type body struct {
	transport.Frame
	addressable bool // its author takes addressed frames
}

// A sealer makes one author's envelopes, and opens the whole crew's.
type sealer struct {
	aead        cipher.AEAD
	author      peer.ID
	addressable bool   // whether we take addressed frames
	next        header // used in sealing alone
}

func newSealer(secret [32]byte, author peer.ID) *sealer {
	s := &sealer{
		aead:   must(chacha20poly1305.NewX(derive(secret, sealLabel, chacha20poly1305.KeySize))),
		author: author,
		next:   header{pass: newPass(secret, author)},
	}
	rand.Read(s.next.session[:])
	return s
}

// seal returns f in the next envelope, for the whole crew and without its To.
func (s *sealer) seal(f transport.Frame) ([]byte, Drop) { return s.sealFor(f, everyone) }

// sealFor returns f in the next envelope. One goroutine at a time may seal.
func (s *sealer) sealFor(f transport.Frame, addressee peer.ID) ([]byte, Drop) {
	var flags byte
	if f.Far {
		flags |= flagFar
	}
	if s.addressable {
		flags |= flagAddressable
	}
	b := s.next.appendTo(make([]byte, 0, minEnvelope+len(f.From)+1+len(f.To)+len(f.Data)))
	b = append(b, flags)
	for _, name := range names(&f, addressee) {
		if len(*name) > maxName {
			return nil, DropTooLarge
		}
		b = append(append(b, byte(len(*name))), *name...)
	}
	if len(f.Data) > maxFrame {
		return nil, DropTooLarge
	}
	b = append(b, f.Data...)
	s.next.counter++
	return s.aead.Seal(b[:headerLen], nonce(b), b[headerLen:], bound(b, s.author, addressee)), kept
}

// open returns the body of an envelope whose header has been parsed.
func (s *sealer) open(envelope []byte, author, addressee peer.ID) (body, Drop) {
	plain, err := s.aead.Open(nil, nonce(envelope), envelope[headerLen:], bound(envelope, author, addressee))
	if err != nil {
		return body{}, DropForeign
	}
	return parseBody(plain, addressee)
}

func parseBody(plain []byte, addressee peer.ID) (body, Drop) {
	if len(plain) == 0 {
		return body{}, DropMalformed
	}
	flags, rest := plain[0], plain[1:]
	f := transport.Frame{Far: flags&flagFar != 0}
	for _, name := range names(&f, addressee) {
		if len(rest) == 0 || int(rest[0]) > min(maxName, len(rest)-1) {
			return body{}, DropMalformed
		}
		*name, rest = transport.PeerID(rest[1:1+rest[0]]), rest[1+rest[0]:]
	}
	if f.Data = rest; len(rest) > maxFrame {
		return body{}, DropMalformed
	}
	return body{Frame: f, addressable: flags&flagAddressable != 0}, kept
}

// names returns those of f that a body holds, in order.
func names(f *transport.Frame, addressee peer.ID) []*transport.PeerID {
	if addressee == everyone {
		return []*transport.PeerID{&f.From}
	}
	return []*transport.PeerID{&f.From, &f.To}
}

// nonce is the session and the counter, which never repeat together.
func nonce(envelope []byte) []byte { return envelope[sessionAt:headerLen] }

// bound is what the seal covers besides the body. With the author and the addressee
// in it, an envelope is worthless from anyone else, and to anyone else.
func bound(envelope []byte, author, addressee peer.ID) []byte {
	return slices.Concat(envelope[:headerLen], []byte(author), []byte(addressee))
}
