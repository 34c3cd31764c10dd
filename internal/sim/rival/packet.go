package rival

import "time"

// packetID names a Meshtastic packet, and all its copies, across the crew.
type packetID uint32

// anyone stands for a node in a broadcast's address, or in a flood's next hop.
const anyone = -1

type kind uint8

const (
	position  kind = iota
	text           // to one node
	broadcast      // a text to the channel
	ack
)

// Sizes on air, in bytes.
const (
	// channelOverhead is the header, and the wrapping of a payload for the channel.
	channelOverhead = 22
	// positionSize has only latitude, longitude, time, source and precision. The
	// firmware's default fields make 56.
	positionSize = channelOverhead + 20
	textSize     = 54 // 20 bytes, sealed to the recipient's key
	ackSize      = 29
)

// packet is one copy of a Meshtastic packet.
type packet struct {
	id       packetID
	kind     kind
	size     int // on air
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

// rank orders the send queue, highest first: by the firmware's priorities, and
// then others' packets before our own.
func (p packet) rank() int {
	own := p.firstHand()
	var priority int
	switch {
	case p.kind == ack:
		priority = 120
	case p.kind == broadcast, p.kind == text && own:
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
