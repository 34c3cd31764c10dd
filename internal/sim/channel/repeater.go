package channel

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// What MeshCore's dispatcher fixes.
const (
	repeaterBuffers = 32
	busyStep        = 120 * time.Millisecond // it waits one to three of these
	busyPatience    = 4 * time.Second
)

// Repeater is a stock MeshCore repeater on a station: [air.Repeater] decides
// what it passes on, and this decides when.
//
// The firmware's airtime budget is left out. It starts with half an hour in
// hand and refills at 50%, so it would not bind in a run of an hour or so.
type Repeater struct {
	// Rules are the owner's settings, at first the factory's.
	Rules *air.Repeater
	// Duty is the share of any hour past which packets are dropped, as a host
	// that keeps to the law would. At first it is 1, which is no limit.
	Duty float64
	// OnPacket, if set, is called for each packet heard, repeats included.
	OnPacket func(meshcore.Packet)

	station   *Station
	rng       *rand.Rand
	timer     *Timer
	queue     []outbound
	sending   bool
	deferring bool          // the channel was busy at the last try
	busySince time.Duration // while deferring
}

// outbound is a packet that waits its turn.
type outbound struct {
	data     []byte
	due      time.Duration
	priority int // lowest first
}

// NewRepeater puts a repeater on s, and takes over s.OnReceive.
func NewRepeater(s *Station) *Repeater {
	rng := Rand(s.ch.Seed(), "repeater", s.id)
	var key [32]byte
	for i := range key {
		key[i] = byte(1 + rng.IntN(254)) // No real key starts with 00 or ff.
	}
	r := &Repeater{Rules: air.NewRepeater(key), Duty: 1, station: s, rng: rng}
	r.timer = s.ch.clock.NewTimer(r.try)
	s.OnReceive = r.receive
	return r
}

// Originate sends a flood of the repeater's own, whose echoes it will ignore.
func (r *Repeater) Originate(p meshcore.Packet) {
	data := p.Bytes()
	r.Rules.Hear(data)
	r.enqueue(outbound{data: data, due: r.station.ch.clock.Now(), priority: 1})
}

func (r *Repeater) receive(data []byte, _ float64) {
	p, err := meshcore.Parse(data)
	if err != nil {
		return
	}
	if r.OnPacket != nil {
		r.OnPacket(p)
	}
	if len(r.queue) >= repeaterBuffers {
		return
	}
	next, ok := r.Rules.Hear(data)
	if !ok {
		return
	}
	ch := r.station.ch
	airtime := ch.Radio().Airtime(len(next))
	priority, longest := 0, airtime*3/2
	if p.Flooded() {
		priority, longest = p.Hops()+1, air.RepeaterDelay(airtime)
	}
	wait := time.Duration(r.rng.Int64N(int64(longest)))
	r.enqueue(outbound{data: next, due: ch.clock.Now() + wait, priority: priority})
}

func (r *Repeater) enqueue(o outbound) {
	r.queue = append(r.queue, o)
	r.plan()
}

// plan sets the timer for the first packet to fall due.
func (r *Repeater) plan() {
	if r.sending || r.deferring || len(r.queue) == 0 {
		return
	}
	due := r.queue[0].due
	for _, o := range r.queue {
		due = min(due, o.due)
	}
	r.timer.Set(due)
}

func (r *Repeater) try() {
	now := r.station.ch.clock.Now()
	if !r.deferring {
		r.busySince = now
	}
	r.deferring = r.station.Busy() && now-r.busySince <= busyPatience
	if r.deferring {
		r.timer.Set(now + time.Duration(1+r.rng.IntN(3))*busyStep)
		return
	}
	data := r.takeBest(now)
	if !r.station.Affords(len(data), r.Duty) {
		r.plan()
		return
	}
	r.sending = true
	r.station.Transmit(data, func() {
		r.sending = false
		r.plan()
	})
}

// takeBest removes the most pressing of the packets that are due. There is one.
func (r *Repeater) takeBest(now time.Duration) []byte {
	best := -1
	for i, o := range r.queue {
		if o.due <= now && (best < 0 || o.priority < r.queue[best].priority) {
			best = i
		}
	}
	data := r.queue[best].data
	r.queue = slices.Delete(r.queue, best, best+1)
	return data
}
