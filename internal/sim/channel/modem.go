package channel

import (
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The KISS parameters that posse sets. TXDELAY is zero.
const (
	persistence = 63 // send in a quiet slot if a random byte is at most this
	slotSymbols = 3
	slotUnit    = 10 * time.Millisecond // KISS rounds a slot to these
)

// Modem is the channel access of MeshCore's KISS modem. It waits for quiet,
// and then either sends, one time in four, or waits a slot and starts again.
// If the channel stays busy for one and a half of the longest packets, it
// sends regardless. It keeps no duty cycle.
type Modem struct {
	station *Station
	rng     *rand.Rand
	timer   *Timer

	packet   []byte
	done     func() // nil while the modem holds no packet
	deadline time.Duration
}

// NewModem returns a modem that sends through s. Packets arrive by s.OnReceive.
func NewModem(s *Station) *Modem {
	m := &Modem{station: s, rng: Rand(s.ch.Seed(), "modem", s.id)}
	m.timer = s.ch.clock.NewTimer(m.try)
	return m
}

// Idle reports whether the modem can take a packet.
func (m *Modem) Idle() bool { return m.done == nil }

// Send takes one packet, and calls done when it has left, by which time the
// modem is idle again. The modem must be idle.
func (m *Modem) Send(packet []byte, done func()) {
	if !m.Idle() {
		panic("channel: a modem was given a second packet")
	}
	m.packet, m.done = packet, done
	m.listenFrom(m.station.ch.clock.Now())
}

func (m *Modem) listenFrom(t time.Duration) {
	m.deadline = t + m.station.ch.Radio().Airtime(meshcore.MaxPacket)*3/2
	m.timer.Set(t)
}

func (m *Modem) try() {
	ch := m.station.ch
	now, quiet := ch.clock.Now(), m.station.quietAt()
	switch busy := quiet > now; {
	case busy && now < m.deadline:
		m.timer.Set(min(quiet, m.deadline))
	case !busy && m.rng.IntN(256) > persistence:
		slot := (slotSymbols * ch.Radio().Symbol()).Round(slotUnit)
		m.listenFrom(now + max(slot, slotUnit))
	default:
		m.station.Transmit(m.packet, m.sent)
	}
}

func (m *Modem) sent() {
	done := m.done
	m.packet, m.done = nil, nil
	done()
}
