package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// Distance is how far off a peer is on a link.
type Distance uint8

// We keep neighbours in step with everything we hold. Others are their own
// neighbours' care, and we only ask whether they hold what we wrote.
const (
	Neighbour Distance = iota // heard directly, or known to hear us
	Relayed                   // heard through other peers on the same link
	Beyond                    // on another link, and spoken for by a gateway
)

const absent = Beyond + 1

// contact is one peer as one lane knows it.
type contact struct {
	*peer
	listed  bool                  // always a neighbour
	until   [absent]time.Duration // present at each distance until then
	heardAt time.Duration         // last, as a neighbour
	pursuit
	hearing
}

func (k *contact) near(now time.Duration) bool { return k.listed || now < k.until[Neighbour] }

func (k *contact) present(now time.Duration) bool { return k.distance(now) != absent }

func (k *contact) distance(now time.Duration) (d Distance) {
	for !k.listed && d < absent && now >= k.until[d] {
		d++
	}
	return d
}

func (l *lane) contact(p *peer) *contact {
	k := l.byPeer[p]
	if k == nil {
		k = &contact{peer: p}
		l.byPeer[p], l.contacts, l.countAt = k, append(l.contacts, k), 0
	}
	return k
}

func (l *lane) distance(p *peer) Distance {
	if k := l.byPeer[p]; k != nil {
		return k.distance(l.c.now)
	}
	return absent
}

func (l *lane) reaches(p *peer) bool { return l.distance(p) != absent }
func (l *lane) adjoins(p *peer) bool { return l.distance(p) == Neighbour }

// wired reports whether p is a neighbour on some link that is not a radio.
func (c *Core) wired(p *peer) bool {
	return slices.ContainsFunc(c.lanes, func(l *lane) bool { return !l.Radio && l.adjoins(p) })
}

func (l *lane) neighbours() int {
	if l.c.now >= l.countAt {
		l.crowd, l.countAt = 0, l.c.now+time.Second
		for _, k := range l.contacts {
			if k.near(l.c.now) {
				l.crowd++
			}
		}
	}
	return l.crowd
}

// SetBeat says how often peers can be expected to speak on a link. Presence
// and the wait for a ride scale with it. With an open group, we say hello
// after two silent beats.
func (c *Core) SetBeat(id LinkID, beat time.Duration) { c.links[id].beat = beat }

// Hear takes evidence, from the application, that a peer is present now. Brief
// frames name no sender, and only the application can tell a fresh one.
func (c *Core) Hear(id LinkID, name transport.PeerID, d Distance) {
	if p := c.admit(name, maxHearsay); p != nil {
		c.lane(c.links[id], p).hear(p, d, false)
	}
}

// hear notes that p is present. anew means that it has just come up.
func (l *lane) hear(p *peer, d Distance, anew bool) *contact {
	// A peer's beat may be slower than ours, hence the floor.
	const leastPresence = 3 * time.Minute
	now, k := l.c.now, l.contact(p)
	back := anew || !k.present(now)
	if d == Neighbour && k.until[Neighbour] == 0 {
		l.declare()
	}
	if d == Neighbour {
		back = back || now >= k.until[Neighbour] || now > k.heardAt+3*l.beat
		k.heardAt = now
	}
	if k.until[d] = now + max(4*l.beat, leastPresence); d == Beyond {
		k.until[d] = now + max(30*l.beat, leastPresence) // Word of it comes seldom.
	}
	if !back {
		return k
	}
	l.countAt = 0
	l.restart(k)
	if d == Neighbour && l.c.env.OnContact != nil {
		l.c.env.OnContact(l.id, p.name)
	}
	return k
}

// greeting is an empty frame that we owe.
type greeting uint8

const (
	silent  greeting = iota
	telling          // "I am here."
	asking           // "I have just come up. Who is here?" It is sent as Far.
)

// PeerUp implements [Machine].
func (c *Core) PeerUp(id LinkID, name transport.PeerID) {
	k := c.links[id]
	if p := c.admit(name, maxPeers); name != "" && p != nil {
		c.lane(k, p).hear(p, Neighbour, true)
	} else if k.Shared && !k.Radio {
		for _, contact := range k.lanes[0].contacts {
			if contact.listed {
				k.lanes[0].restart(contact)
			}
		}
	}
	if k.Shared && !k.Radio {
		k.lanes[0].greet(asking)
	}
}

func (l *lane) greet(g greeting) {
	l.hello = max(l.hello, g)
	l.touch(l.c.now)
}

// greeting returns the hello that is due, if any.
func (l *lane) greeting() (transport.Frame, bool) {
	if l.hello == silent && (!l.c.open() || !l.due(l.spokeAt+2*l.beat)) {
		return transport.Frame{}, false
	}
	far := l.hello == asking || l.Radio
	l.hello = silent
	return transport.Frame{Priority: transport.Live, Far: far}, true
}
