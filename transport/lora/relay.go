package lora

import (
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// queues hold what waits to be sent.
type queues struct {
	own     []brief // pulled from the handler
	echo    *brief  // the last of those, until it has been sent a second time
	held    []*held // oldest first
	holdFor float64 // the share of the longest hold that the next bundle waits
	relays  []*relay
	halves  []queuedHalf
}

// held is another's brief frame, waiting for a bundle.
type held struct {
	brief
	since time.Duration
	copiesHeard
}

// relay is another's far frame, waiting for its turn.
type relay struct {
	packet  meshcore.Packet
	sender  name
	counter counter
	urgent  bool
	due     time.Duration
	copiesHeard
}

// copiesHeard counts how often others have sent a frame that we mean to relay.
type copiesHeard struct {
	copies   int
	repeated bool // a stock repeater has sent it
}

// overhear counts a copy, and reports whether enough have been sent. A repeater
// ignores packets for neighbours, so those leave it for us to tell.
func (f *Flood) overhear(a arrival, c *copiesHeard, enough int) bool {
	c.copies++
	c.repeated = c.repeated || a.byRepeater
	return c.copies >= enough && (c.repeated || a.now >= f.repeaterUntil)
}

func (f *Flood) hold(a arrival, b brief) {
	if len(f.held) == maxHeld {
		f.stats.Overflow++
		f.release(f.held[0])
	}
	if len(f.held) == 0 {
		f.drawHold()
	}
	b.hops++
	h := &held{brief: b, since: a.now, copiesHeard: copiesHeard{repeated: a.byRepeater}}
	f.held = append(f.held, h)
	f.seen.hold(b.head, h)
}

func (f *Flood) release(h *held) {
	f.held = slices.DeleteFunc(f.held, func(other *held) bool { return other == h })
	f.seen.hold(h.head, nil)
}

// Tuning, from the simulated field scenario in docs/performance.md.
const (
	// quiet is the share of time below which a channel has airtime to spare.
	quiet = 0.15
	// fullness is how many more held frames it takes to be worth a packet, per
	// unit of that share beyond quiet.
	fullness = 200
	// fewPeers are too few to count on for a ride, however busy the channel.
	fewPeers = 4
	// manyPeers lose more to collisions than they gain from spare copies.
	manyPeers = 32
	// A bundle waits for between these shares of our own interval.
	leastHold, mostHold = 0.4, 0.8
	maxHold             = time.Minute
)

func (f *Flood) overhearBrief(a arrival, h *held, hops int) {
	h.hops = min(h.hops, hops+1)
	enough := 1
	if f.busy.at(a.now) < quiet {
		enough = 2
	}
	// The source's own second try is no sign of a relay.
	if hops > 0 && f.overhear(a, &h.copiesHeard, enough) {
		f.stats.Cancelled++
		f.release(h)
	}
}

// overhearBundle takes a stock repeater's copy of a packet that we have heard as
// a copy of each frame in its bundle. Otherwise all who heard the sender first
// would flood those frames again. A small crew has airtime for that, and
// reaches more members by it.
func (f *Flood) overhearBundle(a arrival, l long) {
	if l.kind != kindNear || !a.byRepeater || f.windows.Len() < manyPeers {
		return
	}
	briefs, _, _ := readBundle(l.body)
	for _, b := range briefs {
		if h := f.seen.frames[b.head]; h != nil {
			f.overhearBrief(a, h, b.hops+a.Hops())
		}
	}
}

// drawHold picks how patient to be. Neighbours hold much the same frames, and
// whoever draws least spares the others.
func (f *Flood) drawHold() { f.holdFor = leastHold + (mostHold-leastHold)*f.cfg.Rand.Float64() }

// bundleDue returns when the held frames should leave in a packet of their own.
// The busier the channel, the more of them there must be: the odd frame left
// over is one that nearly everyone has, and it can wait for a ride.
func (f *Flood) bundleDue(now time.Duration) time.Duration {
	others := f.windows.Len() - fewPeers
	if len(f.held) <= max(min(int(fullness*(f.busy.at(now)-quiet)), others/2), 0) {
		return never
	}
	return f.held[0].since + time.Duration(f.holdFor*float64(min(f.every, maxHold)))
}

func (f *Flood) queueRelay(a arrival, l long) {
	mark := append([]byte{memberMark}, f.self+"\x00\x00"...)
	packet, ok := a.Relayed(mark)
	if !ok || !a.Flooded() || a.Hops() >= f.cfg.MaxHops {
		return
	}
	if len(f.relays) == maxRelays {
		f.stats.Overflow++
		oldest := max(slices.IndexFunc(f.relays, func(r *relay) bool { return !r.urgent }), 0)
		f.relays = slices.Delete(f.relays, oldest, oldest+1)
	}
	// Even an urgent relay scatters a little, or all who heard it would collide.
	r := &relay{packet: packet, sender: l.sender, counter: l.counter, urgent: l.kind == kindUrgent, copiesHeard: copiesHeard{repeated: a.byRepeater}}
	if r.due = a.now + f.relayDelay(4*f.turn); r.urgent {
		r.due = a.now + f.relayDelay(2*f.turn)
	}
	f.relays = append(f.relays, r)
}

// relayDelay returns a random wait, which in a small crew is within a window. In a
// crowd the window grows and the waits bunch towards its end. The first few copies
// are then heard, and cancel the rest.
func (f *Flood) relayDelay(window time.Duration) time.Duration {
	const uncrowded = 64 // senders
	crowd := float64(f.windows.Len()) / uncrowded
	if crowd <= 1 {
		return f.jitter(window)
	}
	skew := crowd * crowd // how much likelier the last moment is than the first
	place := math.Log(1+f.cfg.Rand.Float64()*(skew-1)) / math.Log(skew)
	return time.Duration(float64(window) * (1 + math.Log(crowd)) * place)
}

func (f *Flood) overhearLong(a arrival, l long) {
	f.relays = slices.DeleteFunc(f.relays, func(r *relay) bool {
		enough := 1
		if r.urgent {
			enough = 2
		}
		done := r.sender == l.sender && r.counter == l.counter && f.overhear(a, &r.copiesHeard, enough)
		if done {
			f.stats.Cancelled++
		}
		return done
	})
}

// dueRelay removes the first relay of a priority that is due, and otherwise
// returns when one will be.
func (f *Flood) dueRelay(now time.Duration, priority transport.Priority) (packet []byte, due time.Duration) {
	due = never
	for i, r := range f.relays {
		if r.urgent != (priority == transport.Urgent) {
			continue
		}
		if r.due <= now {
			f.relays = slices.Delete(f.relays, i, i+1)
			f.stats.Relayed++
			f.usage.addSent(f.settings.Airtime(r.packet.Len()))
			return r.packet.Bytes(), now
		}
		due = min(due, r.due)
	}
	return nil, due
}

// dropStale gives up the relays that have waited too long for airtime. Their
// senders have moved on, or repaired the loss.
func (f *Flood) dropStale(now time.Duration) {
	for len(f.held) > 0 && now > f.held[0].since+maxHold*3/2 {
		f.stats.Overflow++
		f.release(f.held[0])
	}
	before := len(f.relays)
	f.relays = slices.DeleteFunc(f.relays, func(r *relay) bool { return now > r.due+max(50*f.turn, time.Minute) })
	f.stats.Overflow += uint64(before - len(f.relays))
}
