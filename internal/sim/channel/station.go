package channel

import (
	"math/rand/v2"
	"sort"
	"time"
)

// Station is one half-duplex radio. It sends when told to: taking turns is the
// job of whatever drives it, such as a [Modem] or a [Repeater].
type Station struct {
	// OnReceive is called at the end of each frame that the station decodes.
	// All receivers share the bytes, so none may change them.
	OnReceive func(data []byte, snrDB float64)
	// OnGarbled is called at the end of each frame that was strong enough,
	// but collided or was lost.
	OnGarbled func(airtime time.Duration)

	ch       *Channel
	id       int
	audience []int // the stations that can decode this one
	luck     *rand.Rand
	bursts   []burst
}

// burst is one of a station's transmissions.
type burst struct {
	start, end time.Duration
	before     time.Duration // the airtime of all earlier bursts
}

// ID returns the station's row in the links.
func (s *Station) ID() int { return s.id }

// Transmit starts to send data now, and spoils whatever the station was
// receiving. It calls done after the receivers have had the frame. The station
// must not be sending already.
func (s *Station) Transmit(data []byte, done func()) {
	if s.Sending() {
		panic("channel: a station sent two frames at once")
	}
	c := s.ch
	now := c.clock.Now()
	end := now + c.cfg.Radio.Airtime(len(data))
	f := &frame{from: s, data: data, start: now, end: end, fates: make([]fate, len(c.stations))}
	s.bursts = append(s.bursts, burst{start: now, end: end, before: s.sentBy(now)})
	c.begin(f)
	c.clock.At(end, func() {
		c.finish(f)
		done()
	})
}

// Sending reports whether the station is on the air.
func (s *Station) Sending() bool {
	return len(s.bursts) > 0 && s.bursts[len(s.bursts)-1].end > s.ch.clock.Now()
}

// Busy reports whether the station senses another's frame.
func (s *Station) Busy() bool { return s.quietAt() > s.ch.clock.Now() }

// quietAt returns when the frames that the station senses now will have ended.
func (s *Station) quietAt() time.Duration {
	c := s.ch
	now := c.clock.Now()
	quiet := now
	for _, f := range c.onAir {
		if now >= f.start+c.slot && c.cfg.Links.SNR[f.from.id][s.id] >= c.cfg.Links.Floor-senseDB {
			quiet = max(quiet, f.end)
		}
	}
	return quiet
}

// Airtime returns how long the station sent between two times.
func (s *Station) Airtime(from, to time.Duration) time.Duration {
	return s.sentBy(to) - s.sentBy(from)
}

// WorstHour returns the most airtime that the station used in any hour.
func (s *Station) WorstHour() time.Duration {
	var worst time.Duration
	for _, b := range s.bursts {
		worst = max(worst, s.Airtime(b.end-time.Hour, b.end))
	}
	return worst
}

// Affords reports whether a frame of size bytes, sent now, would keep every
// hour within the given share of airtime.
func (s *Station) Affords(size int, duty float64) bool {
	now, airtime := s.ch.clock.Now(), s.ch.cfg.Radio.Airtime(size)
	return s.Airtime(now+airtime-time.Hour, now)+airtime <= time.Duration(duty*float64(time.Hour))
}

// sentBy returns the station's airtime from the start of the run until t.
func (s *Station) sentBy(t time.Duration) time.Duration {
	begun := sort.Search(len(s.bursts), func(i int) bool { return s.bursts[i].start >= t })
	if begun == 0 {
		return 0
	}
	b := s.bursts[begun-1]
	return b.before + min(b.end, t) - b.start
}
