package crew_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
)

// world is a crew of real members and floods on a virtual clock. Its radios
// take their airtime, and never collide.
type world struct {
	*testing.T
	clock   channel.Clock
	rand    *rand.Rand
	members []*member
	loss    float64 // of radio packets
}

// member is one machine, and what it has sent.
type member struct {
	*host.Host
	w          *world
	neighbours []*member
	busy       bool
	aired      []transmission
	pulled     []transport.Frame
}

type transmission struct {
	start, end time.Duration
	packet     []byte
}

func newWorld(t *testing.T) *world {
	t.Parallel()
	return &world{T: t, rand: newRand()}
}

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func keyOf(seed string) ed25519.PrivateKey {
	sum := sha256.Sum256([]byte(seed))
	return ed25519.NewKeyFromSeed(sum[:])
}

var secret = [32]byte{1}

// links says which a machine has.
type links int

const (
	radio links = 1 << iota
	ip
)

// add makes a machine that is not yet started.
func (w *world) add(name string, has links) *member {
	m := &member{w: w, Host: &host.Host{
		Clock: &w.clock, Rand: channel.Rand(1, "member", len(w.members)), Store: &mvds.MemoryStore{},
		Crew: crew.Config{Secret: secret, Key: keyOf(name), Name: name},
	}}
	m.OnPull = func(f transport.Frame) { m.pulled = append(m.pulled, f) }
	if has&radio != 0 {
		m.Modem = m
	}
	if has&ip != 0 {
		m.Publish = m.publish
	}
	w.members = append(w.members, m)
	return m
}

// trio makes ana, bo and cy, who have met. Any radios are in a line.
func (w *world) trio(a, b, c links) (ana, bo, cy *member) {
	ana, bo, cy = w.add("ana", a), w.add("bo", b), w.add("cy", c)
	line(ana, bo, cy)
	w.meet(ana, bo, cy)
	return ana, bo, cy
}

// pair makes ana and bo, who have met.
func (w *world) pair(has links) (ana, bo *member) {
	ana, bo = w.add("ana", has), w.add("bo", has)
	line(ana, bo)
	w.meet(ana, bo)
	return ana, bo
}

// line puts each radio in range of the next.
func line(members ...*member) {
	for i := 1; i < len(members); i++ {
		if a, b := members[i-1], members[i]; a.Modem != nil && b.Modem != nil {
			a.neighbours, b.neighbours = append(a.neighbours, b), append(b.neighbours, a)
		}
	}
}

// meet starts the members, and runs until each has heard of all.
func (w *world) meet(members ...*member) {
	w.Helper()
	start(members...)
	for _, m := range members {
		w.until(m.Crew.Name+" knows everyone", func() bool {
			people := m.people()
			return len(people) >= len(members) && !slices.ContainsFunc(people, func(p crew.Person) bool { return p.Via == "" })
		})
	}
}

func start(members ...*member) {
	for _, m := range members {
		require.NoError(m.w, m.Start())
		for _, other := range m.w.members {
			if m.Publish != nil && other.Publish != nil {
				other.Connected()
			}
		}
	}
}

func (m *member) restart() {
	m.Crash()
	start(m)
}

func (w *world) run(d time.Duration) { w.clock.RunUntil(w.clock.Now() + d) }

func (w *world) date() time.Time { return host.Epoch.Add(w.clock.Now()) }

// until runs until something holds, and returns how long that took. The limit
// is far beyond any timer.
func (w *world) until(what string, holds func() bool) time.Duration {
	w.Helper()
	const limit = 6 * time.Hour
	began := w.clock.Now()
	for !holds() {
		took := w.clock.Now() - began
		require.Less(w, took, limit, "waiting until %s", what)
		w.run(100*time.Millisecond + took/20)
	}
	return w.clock.Now() - began
}

// every runs f now, and then at each period until stop is called.
func (w *world) every(period time.Duration, f func()) (stop func()) {
	var timer *channel.Timer
	timer = w.clock.NewTimer(func() {
		timer.Set(w.clock.Now() + period)
		f()
	})
	timer.Set(w.clock.Now())
	return timer.Stop
}

func (m *member) Idle() bool { return !m.busy }

func (m *member) Send(packet []byte, done func()) {
	now, airtime := m.w.clock.Now(), channel.FieldRadio.Airtime(len(packet))
	m.busy, m.aired = true, append(m.aired, transmission{now, now + airtime, packet})
	m.w.clock.After(airtime, func() {
		for _, to := range m.neighbours {
			if m.w.rand.Float64() >= m.w.loss {
				to.Hear(packet)
			}
		}
		m.busy = false
		done()
	})
}

// busiestHour returns the most airtime in any rolling hour.
func (m *member) busiestHour() (most time.Duration) {
	var sum time.Duration
	oldest := 0
	for _, t := range m.aired {
		for sum += t.end - t.start; m.aired[oldest].end <= t.end-time.Hour; oldest++ {
			sum -= m.aired[oldest].end - m.aired[oldest].start
		}
		most = max(most, sum-max(t.end-time.Hour-m.aired[oldest].start, 0))
	}
	return most
}

func (m *member) publish(f transport.Frame) {
	for _, to := range m.w.members {
		if to != m && to.Publish != nil {
			m.w.clock.After(20*time.Millisecond, func() { to.Deliver(f) })
		}
	}
}

// inject delivers messages over IP from a peer that obeys no rule.
func (m *member) inject(from transport.PeerID, messages ...mvds.Message) {
	field := func(b []byte, number protowire.Number, value []byte) []byte {
		return protowire.AppendBytes(protowire.AppendTag(b, number, protowire.BytesType), value)
	}
	var payload []byte
	for _, msg := range messages {
		b := protowire.AppendTag(field(nil, 6001, msg.Group[:]), 6002, protowire.VarintType)
		payload = field(payload, 5004, field(protowire.AppendVarint(b, uint64(msg.Timestamp)), 6003, msg.Body))
	}
	m.Deliver(transport.Frame{From: from, Data: payload, Far: true})
}

func (m *member) injectBeacon(b beacons.Beacon) {
	m.inject("any", mvds.Message{Group: m.Member.Group(), Body: b.Bytes()})
}

// hearBeacon gives the radio's frame for a beacon straight to the member, as
// if the flood's seen table had forgotten it.
func (m *member) hearBeacon(b beacons.Beacon) {
	m.Do(func() { m.Member.Receive(0, transport.Frame{Data: b.Bytes(), Brief: true, Far: true}) })
}

// script is a handler that has some frames to send, and keeps those it is given.
type script struct{ out, in []transport.Frame }

func (s *script) Receive(f transport.Frame) { s.in = append(s.in, f) }
func (*script) PeerUp(transport.PeerID)     {}
func (s *script) Pull(room transport.Room) (f transport.Frame, ok bool) {
	if ok = len(s.out) > 0 && !room.Riding; ok {
		f, s.out = s.out[0], s.out[1:]
	}
	return f, ok
}

func (w *world) flood(secret [32]byte) *lora.Flood {
	f, err := lora.NewFlood(lora.FloodConfig{Secret: secret, Rand: w.rand})
	require.NoError(w, err)
	f.Tune(channel.FieldRadio, 1)
	return f
}

// onAir returns the frames in the packets that the member has sent since a time.
func (m *member) onAir(since time.Duration) []transport.Frame {
	listener, heard := m.w.flood(secret), &script{}
	for _, t := range m.aired {
		if t.start >= since {
			listener.Hear(t.end, t.packet, heard)
		}
	}
	return heard.in
}
