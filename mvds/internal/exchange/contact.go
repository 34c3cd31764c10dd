package exchange

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// Distance is how far off a peer is on a link. The values are those of mvds.Distance.
type Distance uint8

// The distances, nearest first.
const (
	Neighbour Distance = iota // heard directly, or known to hear us
	Relayed                   // heard through other peers on the same link
	Beyond                    // on another link, and spoken for by a gateway
	absent
)

// contact is one peer as one session knows it. Only [neighbours] changes it.
type contact struct {
	*catalog.Peer
	index   int                   // its place in neighbours.contacts
	listed  bool                  // a group lists it, so it always counts as a neighbour
	until   [absent]time.Duration // it is present at each distance until then
	heardAt time.Duration         // when it was last heard as a neighbour
	// addressable says that a frame can go to it alone, although the link is shared.
	addressable bool
}

// route returns the cheapest route for what only c needs.
func (c *contact) route() wire.Route {
	if c.addressable {
		return wire.Route{To: c.Name}
	}
	return wire.Route{}
}

func (c *contact) distance(now time.Duration) (d Distance) {
	for !c.listed && d < absent && now >= c.until[d] {
		d++
	}
	return d
}

func (c *contact) near(now time.Duration) bool    { return c.listed || now < c.until[Neighbour] }
func (c *contact) present(now time.Duration) bool { return c.distance(now) != absent }
func (c *contact) wasEverNear() bool              { return c.until[Neighbour] != 0 }

// perContact holds one part's state for each contact of its session.
type perContact[T any] []*T

// of returns the state for c, which starts as the zero T.
func (states *perContact[T]) of(c *contact) *T {
	for len(*states) <= c.index {
		*states = append(*states, new(T))
	}
	return (*states)[c.index]
}
