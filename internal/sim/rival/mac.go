package rival

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

const (
	queueLen = 16
	// A contention window holds from 2^minWindow to 2^maxWindow slots.
	minWindow, maxWindow = 3, 8
	// routerSlots come first, and are kept for nodes in the ROUTER role.
	routerSlots = 2 * maxWindow
)

// mac is Meshtastic's channel access: a queue, and one random wait for its
// head, drawn again whenever the radio has been busy.
type mac struct {
	crew    *Meshtastic
	station *channel.Station
	rng     *rand.Rand
	timer   *channel.Timer
	queue   []packet
	load    load
}

func newMAC(crew *Meshtastic, station *channel.Station) *mac {
	m := &mac{crew: crew, station: station, rng: channel.Rand(crew.ch.Seed(), "meshtastic", station.ID())}
	m.timer = crew.ch.Clock().NewTimer(m.try)
	station.OnGarbled = m.occupied
	return m
}

// enqueue adds p in order of rank. A full queue drops its last packet.
func (m *mac) enqueue(p packet) {
	at := slices.IndexFunc(m.queue, func(q packet) bool { return q.rank() < p.rank() })
	if at < 0 {
		at = len(m.queue)
	}
	m.queue = slices.Insert(m.queue, at, p)
	m.queue = m.queue[:min(len(m.queue), queueLen)]
	if !m.timer.Pending() {
		m.redraw()
	}
}

// find returns where a packet waits in the queue, or -1.
func (m *mac) find(id packetID) int {
	return slices.IndexFunc(m.queue, func(q packet) bool { return q.id == id })
}

// cancel takes a packet out of the queue, and reports whether it was there.
func (m *mac) cancel(id packetID) bool {
	at := m.find(id)
	if at >= 0 {
		m.queue = slices.Delete(m.queue, at, at+1)
	}
	return at >= 0
}

// occupied notes that the radio has just finished sending or receiving.
func (m *mac) occupied(airtime time.Duration) {
	m.load.add(m.crew.ch.Clock().Now(), airtime)
	m.redraw()
}

func (m *mac) redraw() {
	if len(m.queue) == 0 {
		m.timer.Stop()
		return
	}
	var slots int
	if head := m.queue[0]; head.firstHand() {
		slots = m.rng.IntN(m.loadWindow())
	} else {
		slots = routerSlots + m.rng.IntN(snrWindow(head.snrDB))
	}
	ch := m.crew.ch
	m.timer.Set(ch.Clock().Now() + time.Duration(slots)*ch.Slot())
}

func (m *mac) try() {
	if len(m.queue) == 0 {
		return
	}
	if m.station.Sending() || m.station.Busy() {
		m.redraw()
		return
	}
	p := m.queue[0]
	m.queue = slices.Delete(m.queue, 0, 1)
	if !m.station.Affords(p.size, channel.Duty) {
		m.redraw() // The firmware drops what is over the limit.
		return
	}
	m.station.Transmit(m.crew.encode(p), func() { m.occupied(m.airtime(p)) })
}

func (m *mac) airtime(p packet) time.Duration { return m.crew.ch.Radio().Airtime(p.size) }

// retryAfter returns how long to wait for a sign that p got through.
func (m *mac) retryAfter(p packet) time.Duration {
	const processing = 4500 * time.Millisecond
	slots := m.loadWindow() + routerSlots + 1<<((minWindow+maxWindow)/2)
	return 2*m.airtime(p) + time.Duration(slots)*m.crew.ch.Slot() + processing
}

// loadWindow returns the slots among which a node's own packet picks.
func (m *mac) loadWindow() int {
	return window(m.load.percent(m.crew.ch.Clock().Now()), 0, 100)
}

// snrWindow returns the slots among which a relay picks. Those who heard the
// packet faintly are likely to carry it furthest, and tend to go first.
func snrWindow(snrDB float64) int { return window(int(snrDB), -20, 10) }

// window maps x, between low and high, to a contention window.
func window(x, low, high int) int {
	x = min(max(x, low), high)
	return 1 << (minWindow + (maxWindow-minWindow)*(x-low)/(high-low))
}

// load is how busy a radio has been in the last minute, in six buckets.
type load struct {
	buckets [6]time.Duration
	period  int           // of the newest bucket
	lastEnd time.Duration // so that overlapping frames count once
}

const loadPeriod = 10 * time.Second

func (l *load) add(now, airtime time.Duration) {
	l.advance(now)
	l.buckets[l.period%len(l.buckets)] += min(airtime, now-l.lastEnd)
	l.lastEnd = now
}

func (l *load) percent(now time.Duration) int {
	l.advance(now)
	var busy time.Duration
	for _, b := range l.buckets {
		busy += b
	}
	return int(100 * busy / time.Minute)
}

func (l *load) advance(now time.Duration) {
	for l.period < int(now/loadPeriod) {
		l.period++
		l.buckets[l.period%len(l.buckets)] = 0
	}
}
