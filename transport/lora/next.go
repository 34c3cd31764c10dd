package lora

import (
	"bytes"
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

const never = time.Duration(math.MaxInt64)

// Next returns the packet to transmit now, already charged to the budget. If
// there is none, wake is when to ask again, at the latest; it may be centuries
// off. Save the [Flood.State] before transmitting, and call [Flood.Sent] after.
func (f *Flood) Next(now time.Duration, h transport.Handler) (packet []byte, wake time.Duration) {
	const budgetPoll = 5 * time.Second
	if f.turn == 0 {
		return nil, never
	}
	f.dropStale(now)
	floor, ok := f.floor(now)
	if wake = never; ok {
		packet, wake = f.choose(now, floor, h)
	}
	if packet != nil {
		packet = f.halve(now, packet)
	} else if ok && floor <= transport.Live {
		var due time.Duration
		packet, due = f.nextForeign(now)
		wake = min(wake, due)
	}
	if packet == nil {
		if floor > transport.History {
			wake = min(wake, now+budgetPoll)
		}
		return nil, wake
	}
	airtime := f.settings.Airtime(len(packet))
	f.budget.spend(now, airtime)
	f.busy.add(now, airtime)
	f.stats.Sent++
	return packet, now
}

// Sent says that the last packet has left the air, or never will.
func (f *Flood) Sent(now time.Duration) { f.budget.ended(now) }

// choose takes, in order: urgent relays, our urgent frames, halves, other far
// relays, our other frames, and a bundle that is due.
func (f *Flood) choose(now time.Duration, floor transport.Priority, h transport.Handler) ([]byte, time.Duration) {
	packet, wake := f.dueRelay(now, transport.Urgent)
	if packet != nil {
		return packet, now
	}
	t := turn{Flood: f, now: now, floor: floor, handler: h}
	relayDue := slices.ContainsFunc(f.relays, func(r *relay) bool { return r.due <= now })
	f.dropHalves(floor)
	if paused := now < f.pauseUntil; paused || relayDue || len(f.halves) > 0 || floor == transport.Urgent {
		switch packet = t.fromHandler(transport.Urgent); {
		case packet != nil, floor == transport.Urgent && len(f.halves) == 0:
			return packet, wake
		case paused:
			return nil, min(wake, f.pauseUntil)
		case len(f.halves) > 0:
			return f.nextHalf(now), now
		}
	}
	packet, due := f.dueRelay(now, transport.Normal)
	if wake = min(wake, due); packet == nil {
		packet = t.fromHandler(floor)
	}
	if packet != nil || f.self == "" {
		return packet, wake
	}
	if body := f.behind; body != nil {
		f.behind = nil
		return f.long(f.keys, kindCatchUp, body, f.behindFar), now
	}
	if floor > transport.Live {
		return nil, wake
	}
	if due := f.bundleDue(now); due > now && len(f.own) == 0 {
		return nil, min(wake, due)
	}
	return t.near(nil), now
}

// turn is one chance to send.
type turn struct {
	*Flood
	now     time.Duration
	floor   transport.Priority
	handler transport.Handler
}

// pull asks the handler for a frame. It puts a brief one in the queue.
func (t turn) pull(room transport.Room) (transport.Frame, bool) {
	room.Turn, room.Load, room.Used = t.turn, t.load(t.now), t.usage.total
	frame, ok := t.handler.Pull(room)
	if !ok {
		return frame, false
	}
	if t.rename(string(frame.From)); frame.Every > 0 {
		t.every = frame.Every
	}
	size := len(frame.Data)
	fits := size <= room.Max
	if frame.Brief {
		fits = size >= transport.MinBrief && size <= transport.MaxBrief
	}
	if _, keyed := t.keysFor(frame); !fits || !keyed || room.Riding && frame.Secret != t.keys.id || frame.From != t.self || t.self == "" {
		t.stats.Overflow++
		return frame, false
	}
	if frame.Brief {
		b := newBrief(frame.Data)
		t.seen.add(b.head)
		t.own = append(t.own, b)
	}
	return frame, true
}

func (t turn) fromHandler(floor transport.Priority) []byte {
	if len(t.own) > 0 && floor <= transport.Live {
		return t.near(nil)
	}
	frame, ok := t.pull(transport.Room{Max: transport.RadioFrame, Floor: floor})
	switch {
	case !ok:
		return nil
	case frame.Brief:
		return t.near(nil)
	case !frame.Far:
		return t.near(&frame)
	}
	k := kindFar
	if frame.Priority == transport.Urgent {
		k = kindUrgent
	}
	keys, _ := t.keysFor(frame)
	packet := t.long(keys, k, frame.Data, true)
	t.usage.addSent(t.frameAirtime(len(packet), len(frame.Data), false))
	t.countHistory(frame.Priority, packet)
	t.pause(t.now, packet)
	return packet
}

// pause leaves the air to those who relay a packet.
func (f *Flood) pause(now time.Duration, packet []byte) { f.pauseUntil = now + f.relayTime(packet) }

// relayTime is how long a packet and its relays take. It varies, or two senders that
// cannot hear each other would collide on every frame after the first.
func (f *Flood) relayTime(packet []byte) time.Duration {
	airtime := f.settings.Airtime(len(packet))
	return 3*airtime + f.jitter(3*airtime)
}

// near builds a packet for the neighbours: our brief frames, those that we
// hold, and a frame from the handler, which is pulled here unless it is given.
func (t turn) near(frame *transport.Frame) []byte {
	var u bundle
	var data []byte
	if frame != nil {
		data = frame.Data
	}
	room := func() int { return maxBody - len(data) }
	live := t.floor <= transport.Live

	var own []brief
	for full := !live; !full; {
		for len(t.own) > 0 && u.add(t.own[0], room()) {
			own, t.own = append(own, t.own[0]), t.own[1:]
		}
		if full = len(t.own) > 0 || frame != nil; !full {
			// What only rides along must leave room for the frames that we hold.
			const heldSize, mostKept = 8, 90
			spare := room() - u.size() - min(heldSize*len(t.held), mostKept)
			next, ok := t.pull(transport.Room{Max: max(spare, 0), Floor: t.floor, Riding: true})
			if full = !ok; ok && !next.Brief {
				frame, data = &next, next.Data
			}
		}
	}
	// Stock repeaters hear only floods.
	flood := len(own) > 0 || frame != nil && t.now < t.repeaterUntil
	for live && len(t.held) > 0 && u.add(t.held[0].brief, room()) {
		flood = flood || !t.held[0].repeated && t.now < t.repeaterUntil
		t.stats.Relayed++
		t.release(t.held[0])
		t.drawHold()
	}
	if len(u.briefs) == 1 && u.tails == 0 && frame == nil && (len(own) > 0 || t.echo == nil) {
		t.remember(own)
		return t.bare(u.briefs[0])
	}
	// Nobody relays a frame that the first hop lost, so ours gets a second try
	// where there is room: in the cipher block that is paid for, or on a quiet channel.
	spare := paidFor(headerLen+u.size()+len(data)) - headerLen - len(data)
	if t.busy.at(t.now) < quiet {
		spare = room()
	}
	if live && t.echo != nil && len(own) == 0 && u.add(*t.echo, spare) {
		t.echo, flood = nil, flood || t.now < t.repeaterUntil
	}
	t.remember(own)
	packet := t.long(t.keys, kindNear, append(u.append(nil), data...), flood)
	t.usage.addSent(t.frameAirtime(len(packet), len(data), len(own) > 0))
	if frame != nil && len(own) == 0 {
		t.countHistory(frame.Priority, packet)
	}
	return packet
}

// countHistory records the airtime of a packet that goes for a backlog's sake.
func (t turn) countHistory(priority transport.Priority, packet []byte) {
	if priority == transport.History {
		t.history.expire(t.now)
		t.history.spend(t.now, t.settings.Airtime(len(packet)))
	}
}

func (t turn) remember(own []brief) {
	if len(own) > 0 {
		t.echo = &own[0]
	}
}

// bare sends a lone brief frame in one cipher block, with its hops as its path.
func (f *Flood) bare(b brief) []byte {
	mark := append([]byte{memberMark}, f.self...)[:f.cfg.HashSize]
	p := meshcore.Packet{Path: bytes.Repeat(mark, b.hops), Payload: f.keys.channel.Seal(uint16(kindBrief), b.head[:])}
	return f.packet(p, true)
}

func (f *Flood) long(keys keys, k kind, body []byte, flood bool) []byte {
	f.counter = f.counter.plus(1)
	return f.packet(meshcore.Packet{Payload: keys.seal(long{k, name([]byte(f.self)), f.counter, body})}, flood)
}

func (f *Flood) packet(p meshcore.Packet, flood bool) []byte {
	p.Type, p.HashSize, p.Route = meshcore.GroupData, f.cfg.HashSize, meshcore.Direct
	if flood {
		p.Route = meshcore.Flood
		f.regions.unrepeated++
	}
	return p.Scoped(f.cfg.Region).Bytes()
}
