package air

import (
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// kissTick is the unit of the KISS parameters that are times.
const kissTick = 10 * time.Millisecond

// access holds the KISS parameters by which a modem takes its turn.
type access struct {
	txDelay     time.Duration
	persistence byte // it takes a quiet slot if a random byte is at most this
	slot        time.Duration
	fullDuplex  bool // skips carrier sense; the radio is still deaf while it sends
}

var bootAccess = access{txDelay: 50 * kissTick, persistence: 63, slot: 10 * kissTick}

// awaitTurn is the KISS modem's p-persistence. It returns when the station may
// send: after a quiet slot that it won, or after a busy spell of one and a half
// of the longest packets. It does not listen again after TXDELAY.
func (s *Station) awaitTurn(p access, settings meshcore.Settings) {
	patience := settings.Airtime(meshcore.MaxPacket) * 3 / 2
	for !p.fullDuplex && s.awaitQuiet(settings, patience) && byte(s.rand.Uint32()) > p.persistence {
		if !s.air.wait(p.slot) {
			return
		}
	}
	s.air.wait(p.txDelay)
}

// awaitQuiet reports whether the channel fell quiet in time.
func (s *Station) awaitQuiet(settings meshcore.Settings, patience time.Duration) bool {
	giveUp := time.Now().Add(patience)
	for busy := s.busyFor(settings); busy > 0; busy = s.busyFor(settings) {
		if left := time.Until(giveUp); left <= 0 || !s.air.wait(min(busy, left)) {
			return false
		}
	}
	return true
}

// busyFor is carrier sense: how long the packets that the station notices now
// have yet to run.
func (s *Station) busyFor(settings meshcore.Settings) (busy time.Duration) {
	s.air.mu.Lock()
	defer s.air.mu.Unlock()
	now := time.Now()
	for _, f := range s.air.onAir {
		if f.audible(s, settings) && now.Sub(f.start) >= unnoticed(settings) {
			busy = max(busy, f.end.Sub(now))
		}
	}
	return busy
}

// unnoticed is how long a new packet escapes carrier sense: the time to detect
// its preamble, and to turn a radio from listening to sending.
func unnoticed(settings meshcore.Settings) time.Duration {
	const turnaround = 7600 * time.Microsecond
	return settings.Symbol()*5/2 + turnaround
}
