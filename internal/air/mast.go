package air

import (
	"crypto/sha256"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// What a stock repeater's firmware fixes.
const (
	mastQueue    = 32                     // packets held; it misses any more
	mastBackoff  = 120 * time.Millisecond // a busy channel costs one to three of these
	mastPatience = 4 * time.Second        // after which it sends regardless
)

// mast is a [Repeater] on the air. It answers on whatever settings it heard.
type mast struct{ heard chan Transmission }

// AddRepeater puts up a stock repeater, which the air owns from then on. Nil
// means one with factory settings and a key made from its name.
func (a *Air) AddRepeater(name string, at Place, r *Repeater) *Station {
	if r == nil {
		r = NewRepeater(sha256.Sum256([]byte(name)))
	}
	m := mast{heard: make(chan Transmission, mastQueue)}
	s := &Station{air: a, name: name, place: at, device: m}
	a.add(s)
	a.running.Go(func() { m.run(s, r) })
	return s
}

func (mast) tunedTo(meshcore.Settings) bool { return true }

func (m mast) hear(t Transmission) {
	select {
	case m.heard <- t:
	default:
	}
}

func (m mast) run(s *Station, r *Repeater) {
	for {
		select {
		case <-s.air.ctx.Done():
			return
		case t := <-m.heard:
			packet, ok := r.Hear(t.Packet)
			if !ok {
				continue
			}
			longest := RepeaterDelay(t.Settings.Airtime(len(packet)))
			s.air.wait(time.Duration(s.rand.Float64() * float64(longest)))
			s.backOff(t.Settings)
			s.transmit(packet, t.Settings, func() {})
		}
	}
}

// backOff is a repeater's channel access. It returns when the station may send.
func (s *Station) backOff(settings meshcore.Settings) {
	giveUp := time.Now().Add(mastPatience)
	for s.busyFor(settings) > 0 && time.Now().Before(giveUp) {
		if !s.air.wait(time.Duration(1+s.rand.IntN(3)) * mastBackoff) {
			return
		}
	}
}
