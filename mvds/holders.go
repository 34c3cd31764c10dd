package mvds

import (
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Holds reports whether we have a message stored.
func (c *Core) Holds(id ID) bool {
	e := c.catalog.Find(wire.ID(id))
	return e != nil && e.Stored()
}

// Holders returns the other peers known to hold a message that we have. The list
// may lag, and among honest peers never overstates.
func (c *Core) Holders(id ID) []transport.PeerID {
	if e := c.catalog.Find(wire.ID(id)); e != nil && e.Sendable() {
		return slices.Clone(c.catalog.Holders(e))
	}
	return nil
}

// Forget discards what we know that a peer holds. Use it if a name turns out to
// have stood for two.
func (c *Core) Forget(name transport.PeerID) {
	if p := c.catalog.Peer(name); p != nil {
		c.exchange.Forget(p)
	}
}

// SetRoster lists the members of an open group, ourselves included. On a radio,
// peers with equal rosters then name each holder of a message in a bit, rather
// than in three bytes. A group's roster starts as its Peers and our own name.
func (c *Core) SetRoster(group GroupID, names []transport.PeerID) {
	if g := c.catalog.Group(wire.GroupID(group)); g != nil {
		g.SetRoster(slices.Clone(names))
	}
}
