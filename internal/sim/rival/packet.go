package rival

import "time"

// packetID names a Meshtastic packet, and all its copies, across the crew.
type packetID uint32

// anyone stands for a node in a broadcast's address, or in a flood's next hop.
const anyone = -1

type kind uint8

const (
	position kind = iota
	text
	ack
)

// packet is one copy of a Meshtastic packet.
type packet struct {
	id       packetID
	kind     kind
	from, to int
	wantAck  bool
	answers  packetID      // in an ack
	fix      time.Duration // in a position
	tracked  bool          // in a position from a TRACKER

	hopStart, hopsLeft int
	relay, nextHop     int // who sent this copy, and who is to pass it on

	snrDB float64 // at which the relay heard it
}

// firstHand reports whether this copy comes straight from its author.
func (p packet) firstHand() bool { return p.hopsLeft == p.hopStart }

// size returns the bytes on air, header included.
func (p packet) size() int {
	switch p.kind {
	case position:
		return 56 // with the default fields
	case text:
		return 54 // 20 bytes, sealed to the recipient's key
	default:
		return 29
	}
}

// rank orders the send queue, highest first: by the firmware's priorities, and
// then others' packets before our own.
func (p packet) rank() int {
	own := p.firstHand()
	var priority int
	switch {
	case p.kind == ack:
		priority = 120
	case p.kind == text && own:
		priority = 100
	case p.kind == text:
		priority = 70 // a relay sees only that it wants an ack
	case own && p.tracked:
		priority = 70
	case own:
		priority = 10
	default:
		priority = 64
	}
	if own {
		return 2 * priority
	}
	return 2*priority + 1
}
