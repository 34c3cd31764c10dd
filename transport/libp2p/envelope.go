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

// The protocol fixes all of these. docs/ip.md gives the layout.
const (
	version  = 1
	maxFrame = 256 << 10
	maxName  = 64
	flagFar  = 1 << 0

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

// A sealer makes one author's envelopes, and opens the whole crew's.
type sealer struct {
	aead   cipher.AEAD
	author peer.ID
	next   header // used by seal alone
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

// seal returns f in the next envelope. One goroutine at a time may call it.
func (s *sealer) seal(f transport.Frame) ([]byte, Drop) {
	if len(f.From) > maxName || len(f.Data) > maxFrame {
		return nil, DropTooLarge
	}
	var flags byte
	if f.Far {
		flags |= flagFar
	}
	b := s.next.appendTo(make([]byte, 0, minEnvelope+len(f.From)+len(f.Data)))
	s.next.counter++
	b = append(b, flags, byte(len(f.From)))
	b = append(b, f.From...)
	b = append(b, f.Data...)
	return s.aead.Seal(b[:headerLen], nonce(b), b[headerLen:], bound(b, s.author)), kept
}

// open returns the frame in an envelope whose header has been parsed.
func (s *sealer) open(envelope []byte, author peer.ID) (transport.Frame, Drop) {
	body, err := s.aead.Open(nil, nonce(envelope), envelope[headerLen:], bound(envelope, author))
	if err != nil {
		return transport.Frame{}, DropForeign
	}
	return parseBody(body)
}

func parseBody(body []byte) (transport.Frame, Drop) {
	if len(body) < 2 {
		return transport.Frame{}, DropMalformed
	}
	flags, nameLen, rest := body[0], int(body[1]), body[2:]
	if nameLen > min(maxName, len(rest)) || len(rest)-nameLen > maxFrame {
		return transport.Frame{}, DropMalformed
	}
	return transport.Frame{
		From: transport.PeerID(rest[:nameLen]),
		Data: rest[nameLen:],
		Far:  flags&flagFar != 0,
	}, kept
}

// nonce is the session and the counter, which never repeat together.
func nonce(envelope []byte) []byte { return envelope[sessionAt:headerLen] }

// bound is what the seal covers besides the body. With the author in it, an
// envelope is worthless under any other identity.
func bound(envelope []byte, author peer.ID) []byte {
	return slices.Concat(envelope[:headerLen], []byte(author))
}
