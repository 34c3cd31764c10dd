// Package meshcore is the part of MeshCore that a host needs in order to be a
// node of its own behind a raw modem: packets, group channels, regions and the
// arithmetic of airtime. It follows firmware v1.17.1, and does no I/O.
package meshcore

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"slices"
)

// Limits that the firmware fixes, in bytes.
const (
	MaxPacket   = 255
	MaxHashSize = 3

	maxPath    = 64
	maxPayload = 184
)

// maxHops is the most that the six bits of the hop count can say.
const maxHops = 63

// Route says how a packet travels.
type Route uint8

// The routes. A direct packet with an empty path is "zero hop": every
// neighbour takes it, and no repeater passes it on.
const (
	ScopedFlood Route = iota
	Flood
	Direct
	ScopedDirect
)

func (r Route) scoped() bool { return r == ScopedFlood || r == ScopedDirect }

// Type says what a packet's payload is.
type Type uint8

// GroupData is an application's datagram, sealed for a [Channel].
const GroupData Type = 6

// trace is the one type whose hash covers more than its payload.
const trace Type = 9

// Packet is one LoRa transmission.
type Packet struct {
	Route Route
	Type  Type
	// Codes name the region of a scoped packet. See [Packet.Scoped].
	Codes [2]uint16
	// HashSize is how many bytes name each node in Path, from 1 to
	// [MaxHashSize]. Zero means 1.
	HashSize int
	// Path lists the nodes that have relayed a flood, or that are still to
	// relay a direct packet.
	Path    []byte
	Payload []byte
}

var (
	errShort    = errors.New("meshcore: packet is cut short")
	errLong     = errors.New("meshcore: path or payload is too long")
	errVersion  = errors.New("meshcore: unknown packet version")
	errHashSize = errors.New("meshcore: reserved path hash size")
)

// Parse reads a packet. Its Path and Payload point into b.
func Parse(b []byte) (Packet, error) {
	if len(b) < 2 {
		return Packet{}, errShort
	}
	if b[0]>>6 != 0 {
		return Packet{}, errVersion
	}
	p := Packet{Route: Route(b[0] & 3), Type: Type(b[0] >> 2)}
	b = b[1:]
	if p.Route.scoped() {
		if len(b) < 5 {
			return Packet{}, errShort
		}
		p.Codes = [2]uint16{binary.LittleEndian.Uint16(b), binary.LittleEndian.Uint16(b[2:])}
		b = b[4:]
	}
	p.HashSize = int(b[0]>>6) + 1
	pathLen := int(b[0]&maxHops) * p.HashSize
	b = b[1:]
	switch {
	case p.HashSize > MaxHashSize:
		return Packet{}, errHashSize
	case pathLen > len(b):
		return Packet{}, errShort
	case pathLen > maxPath, len(b)-pathLen > maxPayload:
		return Packet{}, errLong
	}
	p.Path, p.Payload = b[:pathLen:pathLen], b[pathLen:]
	return p, nil
}

// Len is the packet's size on air.
func (p Packet) Len() int {
	n := 2 + len(p.Path) + len(p.Payload)
	if p.Route.scoped() {
		n += 4
	}
	return n
}

// Bytes returns the packet as it goes on air.
func (p Packet) Bytes() []byte {
	b := append(make([]byte, 0, p.Len()), byte(p.Type)<<2|byte(p.Route))
	if p.Route.scoped() {
		b = binary.LittleEndian.AppendUint16(b, p.Codes[0])
		b = binary.LittleEndian.AppendUint16(b, p.Codes[1])
	}
	b = append(b, p.pathByte())
	b = append(b, p.Path...)
	return append(b, p.Payload...)
}

func (p Packet) hashSize() int { return max(p.HashSize, 1) }

func (p Packet) pathByte() byte { return byte((p.hashSize()-1)<<6 | p.Hops()) }

// Hops is how many nodes the path lists.
func (p Packet) Hops() int { return len(p.Path) / p.hashSize() }

// Flooded reports whether the packet asks everyone to relay it.
func (p Packet) Flooded() bool { return p.Route == Flood || p.Route == ScopedFlood }

// Hash is the packet's name in every seen table. It leaves out the route and
// the path, so all copies of a packet share it.
func (p Packet) Hash() [8]byte {
	b := append(make([]byte, 0, 3+maxPayload), byte(p.Type))
	if p.Type == trace {
		b = append(b, p.pathByte(), 0)
	}
	sum := sha256.Sum256(append(b, p.Payload...))
	return [8]byte(sum[:])
}

// Relayed returns the packet as a relay sends it on: with the first HashSize
// bytes of hash added to a copy of the path. It reports false if the path is
// full.
func (p Packet) Relayed(hash []byte) (Packet, bool) {
	if p.Hops() >= maxHops || len(p.Path)+p.hashSize() > maxPath {
		return Packet{}, false
	}
	p.Path = slices.Concat(p.Path, hash[:p.hashSize()])
	return p, true
}
