package air

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// signal is a station's carrier.
type signal struct {
	from     *Station
	settings meshcore.Settings
}

// flight is a packet's time on the air.
type flight struct {
	signal
	start, end time.Time
	overlaps   []signal
}

// sameChannel ignores the coding rate, which a LoRa packet's header carries.
func sameChannel(a, b meshcore.Settings) bool {
	a.CR = b.CR
	return a == b
}

// audible reports whether a station that listens on some settings picks up the
// signal. The air is locked.
func (g signal) audible(at *Station, on meshcore.Settings) bool {
	return g.from != at && sameChannel(g.settings, on) && at.air.reaches(g.from, at)
}

// transmit sends at once, and returns when the packet has reached all who hear
// it. It calls left as the packet leaves the air, so nobody has heard it from a
// radio that is still busy.
func (s *Station) transmit(packet []byte, settings meshcore.Settings, left func()) {
	a := s.air
	t := Transmission{From: s.name, Packet: packet, Settings: settings, Airtime: settings.Airtime(len(packet))}
	f := a.begin(signal{s, settings}, t.Airtime)
	if !a.wait(t.Airtime) {
		return
	}
	heard, collided := a.finish(f)
	left()
	t.HeardBy, t.CollidedAt = names(heard), names(collided)
	if a.cfg.Observe != nil {
		a.observing.Lock()
		a.cfg.Observe(t)
		a.observing.Unlock()
	}
	for _, to := range heard {
		to.device.hear(t)
	}
}

// begin puts a signal on the air. Its end is fixed now, so that a timer which
// fires late does not lengthen it.
func (a *Air) begin(g signal, airtime time.Duration) *flight {
	a.mu.Lock()
	defer a.mu.Unlock()
	now := time.Now()
	f := &flight{signal: g, start: now, end: now}
	if !a.cfg.Instant {
		f.end = now.Add(airtime)
	}
	for _, other := range a.onAir {
		if other.end.After(now) {
			f.overlaps, other.overlaps = append(f.overlaps, other.signal), append(other.overlaps, g)
		}
	}
	a.onAir = append(a.onAir, f)
	return f
}

// finish takes f off the air, and settles its fate at each station in reach.
func (a *Air) finish(f *flight) (heard, collided []*Station) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.onAir = slices.DeleteFunc(a.onAir, func(other *flight) bool { return other == f })
	for _, to := range a.stations {
		spoils := func(g signal) bool { return g.from == to || g.audible(to, f.settings) }
		switch {
		case !f.audible(to, f.settings) || !to.device.tunedTo(f.settings):
		case slices.ContainsFunc(f.overlaps, spoils):
			collided = append(collided, to)
		case f.from.rand.Float64() >= a.cfg.Loss:
			heard = append(heard, to)
		}
	}
	return heard, collided
}

func names(stations []*Station) (all []string) {
	for _, s := range stations {
		all = append(all, s.name)
	}
	return all
}
