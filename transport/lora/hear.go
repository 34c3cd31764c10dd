package lora

import (
	"errors"
	"time"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// repeaterMemory is how long a stock repeater counts as in range.
const repeaterMemory = 10 * time.Minute

// arrival is one packet of ours being handled.
type arrival struct {
	meshcore.Packet
	now      time.Duration
	byMember bool // one of us has relayed it
	// byRepeater means that a stock repeater was the last to send it.
	byRepeater bool
}

// Hear takes a packet from the modem, and gives h the frames that are new. It
// keeps the bytes.
func (f *Flood) Hear(now time.Duration, packet []byte, h transport.Handler) {
	if f.turn > 0 {
		f.busy.add(now, f.settings.Airtime(len(packet)))
	}
	p, err := meshcore.Parse(packet)
	if err != nil {
		f.stats.Damaged++
		return
	}
	a := newArrival(now, p)
	f.regions.heardAny(a)
	if p.Type != meshcore.GroupData || !p.Flooded() && p.Hops() > 0 {
		f.stats.Foreign++
		f.foreign.hear(p)
		return
	}
	dataType, data, err := f.keys.channel.Open(p.Payload)
	switch k := kind(dataType); {
	case err != nil && f.hearFormer(a, h):
	case errors.Is(err, meshcore.ErrForeign), err == nil && (k < kindBrief || k > kindHalf):
		f.stats.Foreign++
		f.foreign.hear(p)
	case err != nil: // Another channel may have the same one-byte name as ours.
		f.stats.Damaged++
		f.foreign.hear(p)
	case !f.open(a, k, data, h):
		f.stats.Damaged++
	}
}

func newArrival(now time.Duration, p meshcore.Packet) arrival {
	a := arrival{Packet: p, now: now}
	for i := 0; i < len(p.Path); i += p.HashSize {
		a.byRepeater = p.Path[i] != memberMark
		a.byMember = a.byMember || !a.byRepeater
	}
	return a
}

// open reports whether the data is well formed.
func (f *Flood) open(a arrival, k kind, data []byte, h transport.Handler) bool {
	if k == kindHalf {
		return f.hearHalf(a, data, h)
	}
	if k == kindBrief {
		if len(data) != len(briefID{}) {
			return false
		}
		f.received(a)
		f.hearBrief(a, newBrief(data), h)
		return true
	}
	l, ok := f.keys.open(k, data)
	if !ok {
		return false
	}
	f.received(a)
	frame, briefs, ok := l.frame(a)
	if !ok {
		return false
	}
	frame.Secret = f.keys.id
	if f.turn > 0 {
		f.usage.addHeard(f.frameAirtime(a.Len(), len(frame.Data), len(briefs) > 0 && briefs[0].hops == 0))
	}
	if !f.fresh(a, l) {
		f.stats.Repeated++
		f.overhearLong(a, l)
		f.overhearBundle(a, l)
		return true
	}
	f.paths.note(a)
	switch k {
	case kindCatchUp:
		f.queueRelay(a, l)
		return f.catchUp(l.body)
	case kindNear:
		for _, b := range briefs {
			f.hearBrief(a, b, h)
		}
	default:
		f.queueRelay(a, l)
	}
	h.Receive(frame)
	return true
}

// frame returns what a long frame holds for the handler, and reports whether it is well formed.
func (l long) frame(a arrival) (frame transport.Frame, briefs []brief, ok bool) {
	frame = transport.Frame{From: transport.PeerID(l.sender[:]), Data: l.body, Relayed: a.byMember, Far: l.kind != kindNear}
	if l.kind == kindUrgent {
		frame.Priority = transport.Urgent
	}
	if ok = true; l.kind == kindNear {
		briefs, frame.Data, ok = readBundle(l.body)
	}
	return frame, briefs, ok
}

// frame returns a brief frame as the handler gets it.
func (b *brief) frame(a arrival) transport.Frame {
	return transport.Frame{Data: b.data(), Brief: true, Far: true, Relayed: a.byMember || b.hops > 0}
}

func (f *Flood) received(a arrival) {
	f.regions.heardCrew(a, f.cfg.Region)
	if f.stats.Received++; a.byRepeater {
		f.repeaterUntil = a.now + repeaterMemory
	}
}

// fresh reports whether a long frame is new, and another's.
func (f *Flood) fresh(a arrival, l long) bool {
	if string(l.sender[:]) == string(f.self) {
		f.passCounter(l.counter)
		return false
	}
	if w, ok := f.windows.Peek(l.sender); ok && a.Hops() == 0 && l.counter.minus(w.top) > 0 {
		f.usage.noteSkip(l.counter.minus(w.top) - 1)
	}
	top, fresh := f.windows.accept(l)
	// Nobody sends a frame twice, and no relay is 64 frames late. So the sender
	// has lost its count, perhaps to a restored backup, or this is a replay.
	if !fresh && (a.Hops() == 0 || top.minus(l.counter) >= 64) && a.now >= f.hintAt {
		f.behind, f.behindFar, f.hintAt = top.append(l.sender[:]), a.Hops() > 0, a.now+time.Minute
	}
	return fresh
}

func (f *Flood) catchUp(body []byte) bool {
	if len(body) != len(name{})+3 {
		return false
	}
	if string(body[:len(name{})]) == string(f.self) {
		f.passCounter(readCounter(body[len(name{}):]))
	}
	return true
}

func (f *Flood) passCounter(c counter) {
	if c.minus(f.counter) > 0 {
		f.counter = c
	}
}

func (f *Flood) hearBrief(a arrival, b brief, h transport.Handler) {
	frame := b.frame(a)
	frame.Secret, b.hops = f.keys.id, b.hops+a.Hops()
	waiting, isNew := f.seen.add(b.head)
	if !isNew {
		if f.stats.Repeated++; waiting != nil {
			f.overhearBrief(a, waiting, b.hops)
		}
		return
	}
	f.paths.note(a)
	if b.hops < f.cfg.MaxHops {
		f.hold(a, b)
	}
	h.Receive(frame)
}
