package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// link is one transport.
type link struct {
	transport.Medium
	id     LinkID
	codec  codec
	lanes  []*lane // one if the medium is shared, else one for each peer
	turn   time.Duration
	beat   time.Duration
	wakeAt time.Duration
	rota   int // the lane that is pulled first
}

// lane is everything that we have to say to one audience: all the neighbours
// on a shared link, or one peer on any other.
type lane struct {
	*link
	c  *Core
	to transport.PeerID

	contacts []*contact
	byPeer   map[*peer]*contact
	crowd    int // neighbours, as of countAt
	countAt  time.Duration
	spokeAt  time.Duration
	hello    greeting

	outbox
	wishes
	repairs
}

const priorities = int(transport.Urgent) + 1

func (c *Core) addLink(medium transport.Medium) {
	k := &link{Medium: medium, id: LinkID(len(c.links)), codec: rfcCodec{}, beat: 30 * time.Second}
	c.links = append(c.links, k)
	if k.Radio {
		var compact compactCodec
		for _, g := range c.groups {
			if compact.groups = append(compact.groups, g.ID); g.Home {
				compact.home = &g.ID
			}
		}
		k.Shared, k.MaxFrame, k.codec, k.beat = true, transport.RadioFrame, compact, 5*time.Minute
	}
	if k.Shared {
		c.lane(k, nil)
	}
	for _, g := range c.groups {
		for _, name := range g.Peers {
			if p := c.admit(name, maxPeers); p != nil {
				l := c.lane(k, p)
				l.contact(p).listed = true
				l.arm(l.contact(p), 0)
			}
		}
	}
}

// lane returns the lane by which a link reaches p.
func (c *Core) lane(k *link, p *peer) *lane {
	for _, l := range k.lanes {
		if k.Shared || l.to == p.name {
			return l
		}
	}
	l := &lane{link: k, c: c, byPeer: map[*peer]*contact{}}
	l.sweepAt, l.wishAt = Never, Never
	if !k.Shared {
		l.to = p.name
	} else if !k.Radio && c.open() {
		l.hello = asking
	}
	k.lanes, c.lanes = append(k.lanes, l), append(c.lanes, l)
	return l
}

func (c *Core) open() bool {
	return slices.ContainsFunc(c.groups, func(g *group) bool { return g.Open })
}

// touch asks for a pull at a given time.
func (k *link) touch(at time.Duration) { k.wakeAt = min(k.wakeAt, at) }

// due reports whether a time has come, and otherwise asks for a pull then.
func (l *lane) due(at time.Duration) bool {
	if at > l.c.now {
		l.touch(at)
	}
	return at <= l.c.now
}

func (l *lane) carries(s *shelf) bool { return !l.Radio || !s.heavy() }

// find looks up an ID as this lane names it. known is false only if the
// message is sure to be new to us.
func (l *lane) find(id ID) (e *entry, known bool) {
	if l.Radio {
		e, known = l.c.index.findShort(id)
	} else {
		e = l.c.index.find(id)
	}
	return e, known || e != nil
}

// full reports, and counts, that a list of chores has reached its cap.
func (l *lane) full(chores int) bool {
	full := chores >= maxChores || l.Radio && chores >= maxRadioChores
	if full {
		l.c.stats.Overflow++
	}
	return full
}
