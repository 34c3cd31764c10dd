package storm

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport"
)

// connect gives each node a radio, IP or both, so that all are joined up. Radios
// hear each other along a random graph, which may be wider than the hop limit.
func (w *world) connect() {
	ipShare := pick(w, 0, 0, 0.4, 1)
	var radios []*node
	wired := false
	for _, n := range w.nodes {
		n.ip = w.chance(ipShare)
		// Two kinds of link need a gateway between them.
		needsBoth := n.ip && !wired && len(radios) > 0 || !n.ip && wired && len(radios) == 0
		radio := !n.ip || needsBoth || ipShare < 1 && w.chance(0.4)
		n.ip = n.ip || needsBoth
		if n.ip {
			n.Publish, wired = func(f transport.Frame) { w.publish(n, f) }, true
		}
		if !radio {
			continue
		}
		// A gateway may start a radio network of its own.
		if len(radios) > 0 && (!n.ip || needsBoth || w.chance(0.5)) {
			link(n, pick(w, radios...))
		}
		for _, other := range radios {
			if w.chance(0.2) {
				link(n, other)
			}
		}
		w.fitRadio(n)
		radios = append(radios, n)
	}
	for _, n := range w.nodes {
		var heard []int
		for _, other := range n.neighbours {
			heard = append(heard, other.number)
		}
		w.log("m%d has IP: %v, and radio neighbours %v", n.number, n.ip, heard)
	}
}

// fitRadio gives a node a radio, from its next start.
func (w *world) fitRadio(n *node) {
	n.modem = &modem{world: w, node: n}
	n.Modem = n.modem
}

func link(a, b *node) {
	if !slices.Contains(a.neighbours, b) {
		a.neighbours, b.neighbours = append(a.neighbours, b), append(b.neighbours, a)
	}
}

// carry runs deliver as often, and as late, as the weather has it.
func (w *world) carry(from, to *node, latency time.Duration, deliver func()) {
	if w.weather.cut[[2]int{from.number, to.number}] {
		return
	}
	for again := true; again; again = w.chance(w.weather.duplication) {
		delay := latency
		if w.chance(w.weather.lateness) {
			delay += w.upTo(w.weather.delay)
		}
		if !w.chance(w.weather.loss) {
			w.clock.After(delay, deliver)
		}
	}
}

func (w *world) publish(from *node, f transport.Frame) {
	for _, to := range w.nodes {
		if to.ip && to != from && !w.weather.noGossip {
			w.carry(from, to, 20*time.Millisecond, func() { to.Deliver(f) })
		}
	}
}

// reconnect tells the IP nodes that their neighbours have changed.
func (w *world) reconnect() {
	for _, n := range w.nodes {
		if n.ip {
			n.Connected()
		}
	}
}

// modem is a radio whose packets take their airtime and never collide.
type modem struct {
	*world
	node *node
	busy bool
	sent []transmission
}

type transmission struct{ start, end time.Duration }

func (m *modem) Idle() bool { return !m.busy }

func (m *modem) Send(packet []byte, done func()) {
	now, airtime := m.clock.Now(), channel.FieldRadio.Airtime(len(packet))
	m.busy, m.sent = true, append(m.sent, transmission{now, now + airtime})
	m.checkDuty()
	for _, to := range m.node.neighbours {
		m.carry(m.node, to, airtime, func() { to.Hear(packet) })
	}
	m.clock.After(airtime, func() {
		m.busy = false
		done()
	})
}

// checkDuty adds up the hour that the last transmission ends.
func (m *modem) checkDuty() {
	from := m.sent[len(m.sent)-1].end - time.Hour
	for m.sent[0].end <= from {
		m.sent = m.sent[1:]
	}
	var used time.Duration
	for _, t := range m.sent {
		used += t.end - max(t.start, from)
	}
	if used.Hours() > channel.Duty {
		m.fail("m%d was on air for %v in an hour", m.node.number, used)
	}
}
