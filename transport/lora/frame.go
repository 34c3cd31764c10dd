package lora

import (
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// kind is a packet's MeshCore data type. A later version of the format will
// take other numbers. docs/protocol.md gives the layouts.
type kind uint16

const (
	kindBrief   kind = 0xFF50 + iota // one brief frame of the least length, bare
	kindNear                         // a bundle, then a frame for neighbours
	kindFar                          // a frame for everyone
	kindUrgent                       // the same, relayed without waiting
	kindCatchUp                      // tells a peer that its counter is behind
	kindHalf                         // half of a frame that is too long for its path
)

// Fixed by the format.
const (
	maxData   = 141 // leaves 24 bytes for a region and a path
	maxPacket = 173 // on air, path included: the most that a companion reports
	tagLen    = 4
	headerLen = transport.RadioNameLen + 3 + tagLen
	maxBody   = maxData - headerLen

	// memberMark starts a member's hash in a path. No repeater's does.
	memberMark = 0xFF
)

// name is a transport.PeerID on air.
type name [transport.RadioNameLen]byte

// counter numbers a sender's frames. It has 24 bits, and wraps.
type counter uint32

func (c counter) plus(n int) counter { return (c + counter(n)) & 0xFFFFFF }

// minus returns how far c is ahead of d, or behind it if negative.
func (c counter) minus(d counter) int { return int(int32(c-d) << 8 >> 8) }

func (c counter) append(b []byte) []byte { return append(b, byte(c>>16), byte(c>>8), byte(c)) }

func readCounter(b []byte) counter { return counter(b[0])<<16 | counter(b[1])<<8 | counter(b[2]) }

// long is any frame but a bare brief one.
type long struct {
	kind    kind
	sender  name
	counter counter
	body    []byte
}

// keys seal and open frames. MeshCore's own MAC has 16 bits over blocks that
// could be spliced, so long frames carry a tag of ours as well.
type keys struct {
	id      transport.SecretID
	channel *meshcore.Channel
	mac     hash.Hash
}

func newKeys(secret transport.Secret) keys {
	derive := func(label string, size int) []byte {
		key, err := hkdf.Key(sha256.New, secret.Key[:], nil, label, size)
		if err != nil {
			panic(err) // The sizes are small constants.
		}
		return key
	}
	return keys{
		id:      secret.ID,
		channel: meshcore.NewChannel([16]byte(derive("posse/1 lora channel", 16))),
		mac:     hmac.New(sha256.New, derive("posse/1 lora tag", 32)),
	}
}

func (k keys) tag(kind kind, signed ...[]byte) []byte {
	k.mac.Reset()
	k.mac.Write(binary.BigEndian.AppendUint16(nil, uint16(kind)))
	for _, part := range signed {
		k.mac.Write(part)
	}
	return k.mac.Sum(nil)[:tagLen]
}

// seal returns the payload of the packet that carries l.
func (k keys) seal(l long) []byte {
	data := l.counter.append(append(make([]byte, 0, maxData), l.sender[:]...))
	data = append(data, k.tag(l.kind, data, l.body)...)
	return k.channel.Seal(uint16(l.kind), append(data, l.body...))
}

func (k keys) open(kind kind, data []byte) (long, bool) {
	if len(data) < headerLen || len(data) > maxData {
		return long{}, false
	}
	head, tag, body := data[:headerLen-tagLen], data[headerLen-tagLen:headerLen], data[headerLen:]
	return long{kind, name(head), readCounter(head[len(name{}):]), body}, hmac.Equal(tag, k.tag(kind, head, body))
}

// paidFor returns the most data bytes that cost the same airtime as n do.
func paidFor(n int) int { return (n+3+15)/16*16 - 3 }
