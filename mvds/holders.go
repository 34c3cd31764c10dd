package mvds

import (
	"fmt"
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
// may lag, and among honest peers names only those that have had it on their disk.
// One that has pruned it since stays listed.
func (c *Core) Holders(id ID) []transport.PeerID {
	if e := c.catalog.Find(wire.ID(id)); e != nil && e.Sendable() {
		return slices.Clone(c.catalog.Holders(e))
	}
	return nil
}

// wakeWaiters has [Node.Wait] look again, which it does after each commit, even an empty one.
func (c *Core) wakeWaiters() {
	if c.waiters > 0 {
		c.pending.ask()
	}
}

// heldBy reports whether [Node.Wait] is over, or why it never will be.
func (c *Core) heldBy(id ID, peers []transport.PeerID) (bool, error) {
	var holders []transport.PeerID
	e := c.catalog.Find(wire.ID(id))
	if old, ok := c.catalog.FindSuperseded(wire.ID(id).Short()); e == nil && ok && old.ID == wire.ID(id) {
		e, holders = old.Replacement(), c.catalog.HoldersSince(old)
	}
	if e == nil {
		return false, ErrNotFound
	}
	g, self := e.Set.Group, c.catalog.Self().Name
	if len(peers) == 0 {
		peers = without(g.Peers, self)
	}
	held := e.Stored() && len(peers)+len(holders)+len(c.catalog.Holders(e)) > 0
	for _, name := range peers {
		switch p := c.catalog.Peer(name); {
		case name == self || p != nil && p.Holds(e) || slices.Contains(holders, name):
		case !g.Allows(name):
			return false, fmt.Errorf("mvds: %q is not in the message's group", name)
		case p != nil && !p.Wants(e):
			return false, fmt.Errorf("%w: that of %q", ErrPruned, name)
		default:
			held = false
		}
	}
	return held, nil
}

// Forget discards what we know that a peer holds. Use it if a name turns out to
// have stood for two.
func (c *Core) Forget(name transport.PeerID) {
	if p := c.catalog.Peer(name); p != nil {
		c.exchange.Forget(p)
	}
}

// SetRoster lists the members of an open group, ourselves included. Peers
// with equal rosters then name each holder of a message in a bit, rather than
// in full. A group's roster starts as its Peers and our own name.
func (c *Core) SetRoster(group GroupID, names []transport.PeerID) {
	if g := c.catalog.Group(wire.GroupID(group)); g != nil {
		g.SetRoster(slices.Clone(names))
	}
}
