package libp2p

import (
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
)

// DropNoRoute is an addressed frame that we could not pass on. Its author is told.
const DropNoRoute Drop = "no_route"

// maxHops is how many times our own addressed frames may be passed on.
const maxHops = 16

// takePacket handles what a neighbour has sent on a direct stream.
func (n *node) takePacket(b []byte, from peer.ID) {
	p, ok := parsePacket(b)
	if !ok {
		n.refuse(DropMalformed, from)
		return
	}
	switch c := n.crews.tagged(p.crew); {
	case c == nil:
		n.tally.drop(DropForeign) // Nobody is to blame, as we may just have left it.
	case c.former():
		n.turnAway(c, p, from)
	case p.kind == kindFrame:
		n.takeFrame(c, p, from)
	case c.routes.heed(p, from):
		if back, stop := n.nextHop(c, p.author.id()); stop == kindFrame {
			n.post(back, p)
		}
	}
}

// turnAway answers a frame under a former topic, unread, with the notice that only gossip goes there.
func (n *node) turnAway(c *crew, p packet, from peer.ID) {
	if p.kind != kindFrame {
		return
	}
	n.tally.drop(DropFormer)
	if back, ok := n.lineTo(from, c); ok {
		n.post(back, p.notice(kindBlocked))
	}
}

func (n *node) takeFrame(c *crew, p packet, from peer.ID) {
	author, drop := p.author.id(), DropForeign
	if p.genuine() {
		drop = c.directGate.admit(p.envelope[:minEnvelope], author) // parsePacket has judged the length.
	}
	if drop != kept {
		n.refuse(drop, from)
		return
	}
	// It may have overtaken a broadcast, and routes learned from both could then form a loop.
	if _, stop := n.nextHop(c, author); stop == kindLost {
		c.routes.learn(author, from)
	}
	if p.addressee.id() == n.host.ID() && c.reader != nil {
		drop = c.reader.takePacket(p)
	} else {
		drop = n.forward(c, p, from)
	}
	if drop != kept {
		n.tally.drop(drop)
		return
	}
	n.accept(c, author)
}

// forward passes a frame on, or sends a notice back. We cannot publish in its author's name.
func (n *node) forward(c *crew, p packet, from peer.ID) Drop {
	next, stop := n.nextHop(c, p.addressee.id())
	switch {
	case stop != kindFrame:
	case next.peer == from:
		stop = kindLost
	case p.hops == 0:
		stop = kindBlocked
	default:
		p.hops--
		n.post(next, p)
		return kept
	}
	if back, ok := n.lineTo(from, c); ok {
		n.post(back, p.notice(stop))
	}
	return DropNoRoute
}

// nextHop returns the line that leads to a member and kindFrame, or else the kind of
// notice that says why there is none.
func (n *node) nextHop(c *crew, to peer.ID) (line, packetKind) {
	if direct, ok := n.lineTo(to, c); ok {
		return direct, kindFrame
	}
	via, blocked := c.routes.find(to)
	next, ok := n.lineTo(via, c)
	switch {
	case ok && !blocked:
		return next, kindFrame
	case n.host.Network().Connectedness(via) == network.Connected:
		return line{}, kindBlocked
	}
	return line{}, kindLost
}

// refuse counts a frame that must go no further, against the neighbour if it is to blame.
func (n *node) refuse(drop Drop, from peer.ID) {
	n.tally.drop(drop)
	if blames(drop) {
		n.watch.refused(from)
	}
}
