package lora

import (
	"cmp"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// A flood grows at every hop, and a companion drops it in silence once it is over
// maxPacket. So a frame that may grow that long is followed by its two halves, which
// have room for any path. The whole goes too, as earlier releases read nothing else.
//
// Whoever sends or relays such a near, far or urgent flood sends the halves, under the
// same path. A half has the data type FF55, and its data is:
//
//	bytes  field
//	6      the frame's sender and counter
//	1      the frame's data type less FF50, plus 128 in the second half
//	rest   half of the frame's tag and body; the first has any odd byte
//
// A receiver joins the two, checks the tag, and takes the frame as if it had come
// whole. It ignores the halves of a frame that it has taken already.
const (
	frameIDLen = headerLen - tagLen
	secondHalf = 0x80
	// alwaysFits is the most data that leaves room for a region and MeshCore's longest path.
	alwaysFits = 93
	// maxQueuedHalves is enough for the longest call. Past it, the newest of the lowest priority go.
	maxQueuedHalves = 32
)

// queuedHalf waits for its turn.
type queuedHalf struct {
	packet   []byte
	priority transport.Priority
}

// heardHalf waits for its other half.
type heardHalf struct {
	id    [frameIDLen]byte
	which byte
	piece []byte
}

// halve queues the halves of a packet that is about to leave, if the path ahead calls
// for them. It returns what to send now.
func (f *Flood) halve(now time.Duration, packet []byte) []byte {
	p, err := meshcore.Parse(packet)
	if err != nil || !p.Flooded() || len(packet) <= alwaysFits {
		return packet
	}
	dataType, data, _ := f.keys.channel.Open(p.Payload)
	k, hops, priority := kind(dataType), f.paths.ahead(now), transport.Normal
	if k == kindUrgent {
		hops, priority = max(hops, urgentHops-p.Hops()), transport.Urgent
	}
	if len(data) <= alwaysFits || len(packet)+hops*p.HashSize <= maxPacket {
		return packet
	}
	id, rest, which := data[:frameIDLen], data[frameIDLen:], byte(k-kindBrief)
	for piece := range slices.Chunk(rest, (len(rest)+1)/2) {
		half := f.resealed(p, kindHalf, slices.Concat(id, []byte{which}, piece))
		f.halves, which = append(f.halves, queuedHalf{half.Bytes(), priority}), which|secondHalf
	}
	slices.SortStableFunc(f.halves, func(a, b queuedHalf) int { return cmp.Compare(b.priority, a.priority) })
	if surplus := len(f.halves) - maxQueuedHalves; surplus > 0 {
		f.stats.Overflow += uint64(surplus)
		f.halves = f.halves[:maxQueuedHalves]
	}
	if len(packet) > maxPacket {
		return f.nextHalf(now)
	}
	f.pause(now, packet)
	f.pauseUntil += f.headStart(now, packet)
	return packet
}

// headStart returns how far a packet must be ahead of a shorter one. Repeaters wait in
// proportion to airtime, so that one gains at every hop, and they collide if it catches up.
func (f *Flood) headStart(now time.Duration, packet []byte) time.Duration {
	return time.Duration(f.paths.ahead(now)) * f.settings.Airtime(len(packet))
}

// resealed returns a flood with the same path as p and other data. A region's code
// depends on the data, and we can work out only that of our own.
func (f *Flood) resealed(p meshcore.Packet, k kind, data []byte) meshcore.Packet {
	p.Route, p.Payload = meshcore.Flood, f.keys.channel.Seal(uint16(k), data)
	return p.Scoped(f.cfg.Region)
}

// dropHalves gives up the halves that the budget has no room for.
func (f *Flood) dropHalves(floor transport.Priority) {
	before := len(f.halves)
	f.halves = slices.DeleteFunc(f.halves, func(h queuedHalf) bool { return h.priority < floor })
	f.stats.Overflow += uint64(before - len(f.halves))
}

func (f *Flood) nextHalf(now time.Duration) []byte {
	packet := f.halves[0].packet
	f.halves = f.halves[1:]
	f.usage.addSent(f.settings.Airtime(len(packet)))
	f.pause(now, packet)
	f.pauseUntil += f.headStart(now, packet) / 2 // What follows is no shorter, and gains only by chance.
	return packet
}

// hearHalf reports whether a half is well formed, and the frame too if it completes one.
func (f *Flood) hearHalf(a arrival, data []byte, h transport.Handler) bool {
	if len(data) <= frameIDLen || !a.Flooded() {
		return false
	}
	half := heardHalf{[frameIDLen]byte(data), data[frameIDLen], data[frameIDLen+1:]}
	sender, k := name(data), kindBrief+kind(half.which&^secondHalf)
	if k < kindNear || k > kindUrgent {
		return false
	}
	if string(sender[:]) == string(f.self) || f.windows.has(sender, readCounter(data[len(sender):])) {
		f.received(a)
		f.stats.Repeated++
		f.usage.addHeard(f.settings.Airtime(a.Len()))
		return true
	}
	i := slices.IndexFunc(f.unjoined, func(other heardHalf) bool { return other.id == half.id && other.which == half.which^secondHalf })
	if i < 0 {
		f.received(a)
		f.unjoined = append(f.unjoined[max(len(f.unjoined)+1-maxHalves, 0):], half)
		return true
	}
	first, second := f.unjoined[i], half
	if first.which > second.which {
		first, second = second, first
	}
	f.unjoined = slices.DeleteFunc(f.unjoined, func(other heardHalf) bool { return other.id == half.id })
	if data = slices.Concat(half.id[:], first.piece, second.piece); len(data) > maxData {
		return false
	}
	a.Packet = f.resealed(a.Packet, k, data)
	return f.open(a, k, data, h)
}
