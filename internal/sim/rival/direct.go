package rival

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// How many times in all a packet is sent while nothing shows that it arrived.
const (
	authorTries = 3 // if it wants an ack
	relayTries  = 2 // if it names a next hop
)

// retry is a packet that a node will send again.
type retry struct {
	packet packet
	left   int
	timer  *channel.Timer
}

func (n *node) sendText(to int) packetID {
	return n.originate(packet{kind: text, size: textSize, to: to, wantAck: true, hopStart: channel.HopLimit})
}

func (n *node) sendAck(p packet, hops int, wantAck bool) {
	n.originate(packet{kind: ack, size: ackSize, to: p.from, answers: p.id, wantAck: wantAck, hopStart: hops})
}

// answer acks a new packet that is addressed to us.
func (n *node) answer(p packet) {
	routed := p.nextHop != anyone
	switch {
	case p.kind == text && p.firstHand():
		n.sendAck(p, channel.HopLimit-1, true)
	case p.kind == text:
		n.sendAck(p, channel.HopLimit, true)
	case p.wantAck && (p.firstHand() || routed):
		// Its last sender will hear no relay, so tell it to stop trying.
		n.sendAck(p, 0, false)
	}
}

// hearAck stops work on the packet that a answers, and learns a route if a
// came back the way that packet went.
func (n *node) hearAck(a packet) {
	r, seen := n.history[a.answers]
	if !seen {
		return
	}
	r.acked = true
	if r.relayed && (slices.Contains(r.followers, a.relay) || a.firstHand() && len(r.followers) == 0) {
		n.routes[a.from] = a.relay
	}
	n.cancel(a.answers)
	n.stopRetry(a.answers)
}

func (n *node) route(to int) int {
	if hop, ok := n.routes[to]; ok {
		return hop
	}
	return anyone
}

// expectProgress arranges to repeat p, just queued, if it is a kind that is.
func (n *node) expectProgress(p packet) {
	r := &retry{packet: p}
	switch {
	case p.from == n.id && p.wantAck:
		r.left = authorTries - 1
	case p.nextHop != anyone && (p.hopsLeft > 0 || p.wantAck):
		r.left = relayTries - 1
	default:
		return
	}
	n.stopRetry(p.id)
	n.retries = append(n.retries, r)
	clock := n.crew.ch.Clock()
	r.timer = clock.NewTimer(func() { n.repeat(r) })
	r.timer.Set(clock.Now() + n.mac.retryAfter(p))
}

// repeat sends a packet again. The last try gives up the route, and floods.
func (n *node) repeat(r *retry) {
	if r.left--; r.left > 0 {
		r.timer.Set(n.crew.ch.Clock().Now() + n.mac.retryAfter(r.packet))
	} else {
		n.stopRetry(r.packet.id)
		delete(n.routes, r.packet.to)
	}
	r.packet.nextHop = n.route(r.packet.to)
	n.send(r.packet)
}

func (n *node) stopRetry(id packetID) {
	if i := slices.IndexFunc(n.retries, func(r *retry) bool { return r.packet.id == id }); i >= 0 {
		n.retries[i].timer.Stop()
		n.retries = slices.Delete(n.retries, i, i+1)
	}
}

// postponeRetries allows for time in which no ack could have been heard.
func (n *node) postponeRetries(by time.Duration) {
	for _, r := range n.retries {
		r.timer.Set(r.timer.Due() + by)
	}
}
