package catalog

import (
	"slices"
	"sync"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// GroupConfig has the fields of mvds.Group, which documents them.
type GroupConfig struct {
	ID    wire.GroupID
	Peers []transport.PeerID
	Open  bool
	Home  bool
}

// Group is a group's members and its stored messages.
type Group struct {
	GroupConfig
	// Heavy has the messages that radios do not carry, and Light the rest. They
	// are compared apart, so that two radio neighbours' digests can match.
	Light, Heavy *Set

	newest map[string]Version // by key
	roster func() wire.Roster
}

// SetRoster gives the names over which holder sets are bitmaps. It keeps the list.
func (g *Group) SetRoster(names []transport.PeerID) {
	g.roster = sync.OnceValue(func() wire.Roster { return wire.NewRoster(names) })
}

// Roster returns the names last given to SetRoster.
func (g *Group) Roster() wire.Roster { return g.roster() }

// Allows reports whether a peer is a member.
func (g *Group) Allows(name transport.PeerID) bool {
	return g.Open || slices.Contains(g.Peers, name)
}

func (g *Group) setFor(m wire.Message, class Class) *Set {
	if class == Bulk || len(m.Body) > wire.MaxRadioBody(m.Timestamp) {
		return g.Heavy
	}
	return g.Light
}

// Groups returns the groups that we are in.
func (c *Catalog) Groups() []*Group { return c.groups }

// Group returns the group with an ID, or nil if we are not in it.
func (c *Catalog) Group(id wire.GroupID) *Group {
	for _, g := range c.groups {
		if g.ID == id {
			return g
		}
	}
	return nil
}

// Home returns the group that goes unnamed on a radio, or nil.
func (c *Catalog) Home() *Group {
	for _, g := range c.groups {
		if g.Home {
			return g
		}
	}
	return nil
}

// AnyOpen reports whether any group makes a member of whoever is heard.
func (c *Catalog) AnyOpen() bool {
	return slices.ContainsFunc(c.groups, func(g *Group) bool { return g.Open })
}
