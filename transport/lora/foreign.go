package lora

import (
	"fmt"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Foreign is another MeshCore node that shares our radio. Its methods are called from the
// goroutine of [Transport.Run], and must not block.
//
// Its packets count against the duty limit. They go only when we have nothing to send and
// the budget has room for live frames, so they never use what is kept for normal and urgent
// ones. They get 15% of the budget, and after a quiet spell up to 20% and a packet in one hour.
// No peer relays them.
type Foreign interface {
	// Hear takes every packet that is not ours, echoes included. It may keep the packet.
	Hear(meshcore.Packet)
	// Ready returns a channel that yields when Pull has something new.
	Ready() <-chan struct{}
	// Pull returns a packet to send now, if there is one. A flood is given our region and hash size.
	// Spare means that the node has used little of its share, so what can wait may go too.
	Pull(spare bool) (meshcore.Packet, bool)
	// Sent follows each packet, before the next Pull. After an error it may or may not have been sent.
	Sent(airtime time.Duration, err error)
}

const (
	// foreignShare is the part of the budget that a foreign node earns as time passes.
	foreignShare = 0.15
	// foreignCredit is how far ahead of that it may spend.
	foreignCredit = 20 * time.Minute
)

// foreign is a flood's account of a [Foreign] node.
type foreign struct {
	node       Foreign       // nil if there is none
	earnedAt   time.Duration // when it will have earned all that it has spent
	pauseUntil time.Duration // its last packet is being relayed or answered until then
	airtime    time.Duration // of its packet that is on the way out, or zero
}

func (n *foreign) hear(p meshcore.Packet) {
	if n.node != nil {
		n.node.Hear(p)
	}
}

func (n *foreign) ready() <-chan struct{} {
	if n.node == nil {
		return nil
	}
	return n.node.Ready()
}

// sent tells the node how the last packet went, if that was its own.
func (n *foreign) sent(err error) {
	if airtime := n.airtime; airtime > 0 {
		n.airtime = 0
		n.node.Sent(airtime, err)
	}
}

// nextForeign returns a packet of the foreign node's, or else when one may go.
func (f *Flood) nextForeign(now time.Duration) (packet []byte, due time.Duration) {
	n := &f.foreign
	if n.node == nil || len(f.relays) > 0 {
		return nil, never
	}
	if due := max(f.pauseUntil, n.pauseUntil, n.earnedAt-foreignCredit); due > now {
		return nil, due
	}
	p, ok := n.node.Pull(n.earnedAt-foreignCredit/2 <= now)
	if !ok {
		return nil, never
	}
	if p.Flooded() {
		p.HashSize = f.cfg.HashSize
	}
	if packet = p.Scoped(f.cfg.Region).Bytes(); len(packet) > maxPacket {
		f.stats.Overflow++
		n.node.Sent(0, fmt.Errorf("lora: a packet of %d bytes is over the most, %d", len(packet), maxPacket))
		return f.nextForeign(now)
	}
	n.airtime, n.pauseUntil = f.settings.Airtime(len(packet)), now+f.relayTime(packet)
	hours := float64(n.airtime) / (foreignShare * float64(f.budget.limit))
	n.earnedAt = max(n.earnedAt, now) + time.Duration(hours*float64(time.Hour))
	return packet, now
}
