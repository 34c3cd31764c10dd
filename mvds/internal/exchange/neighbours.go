package exchange

import (
	"hash/crc32"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/transport"
)

// neighbours knows which peers are present in a session, how far off each is,
// and so which of them we must keep in step.
type neighbours struct {
	*link
	routes *routes

	contacts  []*contact // in the order first heard
	byPeer    map[*catalog.Peer]*contact
	lastCount int
	recountAt time.Duration
}

func newNeighbours(l *link, r *routes) *neighbours {
	n := &neighbours{link: l, routes: r, byPeer: map[*catalog.Peer]*contact{}}
	r.add(n)
	return n
}

// find returns p's contact, or nil.
func (n *neighbours) find(p *catalog.Peer) *contact { return n.byPeer[p] }

// only returns the one contact of a session on a point-to-point link.
func (n *neighbours) only() *contact { return n.contacts[0] }

// mayHear reports whether the audience may be sent what concerns a group.
func (n *neighbours) mayHear(g *catalog.Group) bool { return n.shared || g.Allows(n.only().Name) }

// add returns p's contact. A new one is absent until it is heard.
func (n *neighbours) add(p *catalog.Peer) *contact {
	c := n.byPeer[p]
	if c == nil {
		c = &contact{Peer: p, index: len(n.contacts)}
		n.byPeer[p], n.contacts, n.recountAt = c, append(n.contacts, c), 0
	}
	return c
}

// addListed makes p a neighbour for as long as a group lists it.
func (n *neighbours) addListed(p *catalog.Peer) *contact {
	c := n.add(p)
	c.listed, n.recountAt = true, 0
	return c
}

// unlistOthers leaves all but some contacts to be present only while they are heard.
func (n *neighbours) unlistOthers(listed map[transport.PeerID]bool) {
	for _, c := range n.contacts {
		c.listed = c.listed && listed[c.Name]
	}
	n.recountAt = 0
}

// noteFrame records what the link says of a frame's sender.
func (n *neighbours) noteFrame(c *contact, f transport.Frame) {
	c.addressable = f.Addressable && n.addressed
}

// reconciles reports whether digests and pulls are used with c. They are on a radio, and
// where they can be addressed to it. Elsewhere each would cost as much as what it saves.
func (n *neighbours) reconciles(c *contact) bool { return n.multihop || c.addressable }

// hear marks c present at a distance. It reports whether c has appeared: it has
// just come up (anew), was absent, or is a neighbour again after a silence.
func (n *neighbours) hear(c *contact, d Distance, anew bool) (appeared bool) {
	const leastPresence = 3 * time.Minute // The peer's beat may be slower than ours.
	appeared = anew || !c.present(n.now)
	lasts := 4 * n.beat
	switch d {
	case Neighbour:
		appeared = appeared || n.now >= c.until[Neighbour] || n.now > c.heardAt+3*n.beat
		c.heardAt = n.now
	case Beyond:
		lasts = 30 * n.beat // Gateways seldom mention it.
	}
	c.until[d] = n.now + max(lasts, leastPresence)
	if appeared {
		n.recountAt = 0
	}
	return appeared
}

func (n *neighbours) distance(p *catalog.Peer) Distance {
	if c := n.byPeer[p]; c != nil {
		return c.distance(n.now)
	}
	return absent
}

func (n *neighbours) isNear(p *catalog.Peer) bool { return n.distance(p) == Neighbour }

// count returns how many neighbours there are. Every wait depends on it, so it
// is cached for a second, or until a peer appears.
func (n *neighbours) count() int {
	if n.now >= n.recountAt {
		n.lastCount, n.recountAt = 0, n.now+time.Second
		for _, c := range n.contacts {
			if c.near(n.now) {
				n.lastCount++
			}
		}
	}
	return n.lastCount
}

// anyWired reports whether any contact is also a neighbour on a link that is not a radio.
func (n *neighbours) anyWired() bool {
	return slices.ContainsFunc(n.contacts, func(c *contact) bool { return n.routes.wired(c.Peer) })
}

// gatewaysBefore returns how many other gateways to this link have their turn to
// send e before ours. The order differs from message to message.
func (n *neighbours) gatewaysBefore(e *catalog.Entry) (count int) {
	place := func(p *catalog.Peer) uint32 {
		return crc32.Update(uint32(e.ID.Short()), crc32.IEEETable, []byte(p.Name))
	}
	for _, c := range n.contacts {
		if c.distance(n.now) <= Relayed && n.routes.wired(c.Peer) && place(c.Peer) < place(n.catalog.Self()) {
			count++
		}
	}
	return count
}

// anyLacks reports whether anyone present, at any distance, lacks e.
func (n *neighbours) anyLacks(e *catalog.Entry) bool {
	return slices.ContainsFunc(n.contacts, func(c *contact) bool { return c.Lacks(e) && c.present(n.now) })
}

// owes reports whether we must offer e to c until it acks. We owe a neighbour
// all that it lacks. We owe a distant peer only what we wrote or took over, and
// only in the session that reaches it best.
func (n *neighbours) owes(c *contact, e *catalog.Entry) bool {
	if !c.Lacks(e) {
		return false
	}
	d := c.distance(n.now)
	if d == Neighbour || d == absent {
		return d == Neighbour
	}
	return (e.Author == n.catalog.Self() || e.Receipts.TakenOver()) && !n.routes.closerThan(c.Peer, d)
}

// owesAny reports whether we owe e to anyone.
func (n *neighbours) owesAny(e *catalog.Entry) bool {
	return slices.ContainsFunc(n.contacts, func(c *contact) bool { return n.owes(c, e) })
}
