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

	// Audited says that peers may take us to hold what we have dropped.
	Audited bool
	// Left says that we are no longer in the group. Joining it again makes a new Group.
	Left bool

	newest   map[string]Version // by key
	roster   func() wire.Roster
	horizons map[*Peer]int64 // of those that are known to have one
	horizon  int64           // ours
}

// Join adds a group, which holds nothing.
func (c *Catalog) Join(cfg GroupConfig, audited bool) *Group {
	g := &Group{Audited: audited, newest: map[string]Version{}, horizons: map[*Peer]int64{}, horizon: NoHorizon}
	g.Light, g.Heavy = newSet(g), newSet(g)
	c.groups, c.sets = append(c.groups, g), append(c.sets, g.Light, g.Heavy)
	c.Configure(g, cfg)
	return g
}

// Configure says who is in a group. What peers are known to hold stays known.
func (c *Catalog) Configure(g *Group, cfg GroupConfig) {
	g.GroupConfig = cfg
	g.SetRoster(append([]transport.PeerID{c.self.Name}, cfg.Peers...))
}

// Leave forgets a group and its stored entries. The Group still knows the newest version of
// each key, against which those that await a commit are judged.
func (c *Catalog) Leave(g *Group) {
	c.removeWithin(g, wire.AllTime)
	for _, e := range slices.Clone(c.kept) {
		if e.Set.Group == g {
			c.release(e)
		}
	}
	g.Left = true
	// The lists are replaced, because a caller may be going through them.
	c.groups = slices.DeleteFunc(slices.Clone(c.groups), func(g *Group) bool { return g.Left })
	c.sets = slices.DeleteFunc(slices.Clone(c.sets), func(s *Set) bool { return s.Group.Left })
}

// Sets returns the group's two sets.
func (g *Group) Sets() [2]*Set { return [...]*Set{g.Light, g.Heavy} }

// Set returns one of them.
func (g *Group) Set(heavy bool) *Set {
	if heavy {
		return g.Heavy
	}
	return g.Light
}

// SetRoster gives the names over which holder sets are bitmaps. It keeps the list.
func (g *Group) SetRoster(names []transport.PeerID) {
	g.roster = sync.OnceValue(func() wire.Roster { return wire.NewRoster(names) })
}

// Roster returns the names last given to SetRoster.
func (g *Group) Roster() wire.Roster { return g.roster() }

// Allows reports whether a peer is a member.
func (g *GroupConfig) Allows(name transport.PeerID) bool {
	return g.Open || slices.Contains(g.Peers, name)
}

func (g *Group) setFor(m wire.Message, class Class) *Set {
	return g.Set(class == Bulk || len(m.Body) > wire.MaxRadioBody(m.Timestamp))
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

// AnyAllows reports whether a peer is a member of any group.
func (c *Catalog) AnyAllows(name transport.PeerID) bool {
	return slices.ContainsFunc(c.groups, func(g *Group) bool { return g.Allows(name) })
}

// AnyOpen reports whether any group makes a member of whoever is heard.
func (c *Catalog) AnyOpen() bool {
	return slices.ContainsFunc(c.groups, func(g *Group) bool { return g.Open })
}
