package air

import (
	"bytes"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// seenSize is how many packets a stock repeater remembers.
const seenSize = 160

// LoopDetect is how soon a repeater refuses a flood that it finds itself in.
type LoopDetect uint8

// The values of the firmware's loop.detect setting.
const (
	LoopOff LoopDetect = iota
	LoopMinimal
	LoopModerate
	LoopStrict
)

// loopLimits is how many appearances make a loop, by level and hash size.
var loopLimits = [...][meshcore.MaxHashSize]int{
	LoopMinimal:  {4, 2, 1},
	LoopModerate: {2, 1, 1},
	LoopStrict:   {1, 1, 1},
}

// rawCustom is the one packet type in use that travels only direct.
const rawCustom meshcore.Type = 15

// floodTypes are the packet types that a repeater floods: requests, responses,
// texts, acks, adverts, group texts and data, anonymous requests and paths.
const floodTypes meshcore.Type = 9

// Repeater decides what a stock MeshCore repeater passes on. It does no I/O.
// It is exact for group data, and does not look inside other types, as the
// firmware does to check an advert's signature.
//
// The fields are its owner's settings. Set them before the first Hear.
type Repeater struct {
	Off              bool       // set repeat off
	FloodMax         int        // set flood.max
	FloodMaxUnscoped int        // set flood.max.unscoped
	DenyUnscoped     bool       // region denyf *
	Regions          []string   // region allowf NAME
	Loops            LoopDetect // set loop.detect

	key   [32]byte
	seen  [seenSize][8]byte // a ring
	heard int               // how many hashes have entered seen
}

// NewRepeater returns a repeater with that public key and factory settings.
func NewRepeater(key [32]byte) *Repeater {
	return &Repeater{FloodMax: 64, FloodMaxUnscoped: 64, key: key}
}

// Hear takes a packet off the air, and returns the one to send in turn, if
// any. The firmware sends it after a random wait of up to [RepeaterDelay].
func (r *Repeater) Hear(packet []byte) (send []byte, ok bool) {
	p, err := meshcore.Parse(packet)
	if err != nil || p.Type >= floodTypes && (p.Type != rawCustom || p.Flooded()) ||
		p.Type == meshcore.GroupData && len(p.Payload) <= 3 {
		return nil, false
	}
	hash := r.key[:p.HashSize]
	if !p.Flooded() && p.Hops() > 0 {
		// A packet on its way through others is not even remembered.
		if r.Off || !bytes.HasPrefix(p.Path, hash) || !r.firstSight(p) {
			return nil, false
		}
		p.Path = p.Path[len(hash):]
		return p.Bytes(), true
	}
	// Remembering comes first, so a refused copy blocks a later, better one.
	if !r.firstSight(p) || !p.Flooded() || !r.allows(p) || r.looped(p) {
		return nil, false
	}
	if p, ok = p.Relayed(hash); !ok {
		return nil, false
	}
	return p.Bytes(), true
}

// RepeaterDelay is the longest that a stock repeater waits before it sends a
// packet with that airtime. The wait is uniform from zero.
func RepeaterDelay(airtime time.Duration) time.Duration { return airtime * 5 / 2 }

func (r *Repeater) firstSight(p meshcore.Packet) bool {
	hash := p.Hash()
	if slices.Contains(r.seen[:min(r.heard, seenSize)], hash) {
		return false
	}
	r.seen[r.heard%seenSize] = hash
	r.heard++
	return true
}

func (r *Repeater) allows(p meshcore.Packet) bool {
	if r.Off || p.Hops() >= r.FloodMax {
		return false
	}
	if p.Route == meshcore.Flood {
		return !r.DenyUnscoped && p.Hops() < r.FloodMaxUnscoped
	}
	return slices.ContainsFunc(r.Regions, func(region string) bool {
		return p.Scoped(region).Codes[0] == p.Codes[0]
	})
}

func (r *Repeater) looped(p meshcore.Packet) bool {
	if r.Loops == LoopOff {
		return false
	}
	times := 0
	for hash := range slices.Chunk(p.Path, p.HashSize) {
		if bytes.HasPrefix(r.key[:], hash) {
			times++
		}
	}
	return times >= loopLimits[r.Loops][p.HashSize-1]
}
