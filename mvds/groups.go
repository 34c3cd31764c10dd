package mvds

import (
	"fmt"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// Join puts us in a group, given the store's records of it in their order. No commit
// of its messages may be unfinished. If we are in it already, Join only changes who
// its members are, and ignores the records.
func (c *Core) Join(group Group, stored []Record) error {
	cfg := Config{Self: c.catalog.Self().Name}
	for _, g := range c.catalog.Groups() {
		if GroupID(g.ID) != group.ID {
			cfg.Groups = append(cfg.Groups, fromConfig(g.GroupConfig))
		}
	}
	cfg.Groups = append(cfg.Groups, group)
	if err := cfg.validate(c.env.Media); err != nil {
		return err
	}

	var old catalog.GroupConfig
	g := c.catalog.Group(wire.GroupID(group.ID))
	if g != nil {
		old = g.GroupConfig
		c.catalog.Configure(g, group.config())
	} else {
		g = c.addGroup(group, true)
		for _, r := range stored {
			c.Restore(r)
			c.Verify(r)
		}
		c.refused.Purge() // It may have been beyond a horizon that has been dropped.
	}
	c.exchange.Regroup(g, old)
	c.wakeWaiters()
	return nil
}

func (c *Core) addGroup(group Group, audited bool) *catalog.Group {
	g := c.catalog.Join(group.config(), audited)
	if horizon, ok := c.horizons[group.ID]; ok {
		c.catalog.Prune(g, horizon)
	}
	return g
}

// Leave takes us out of a group, if we are in it. Its messages stay in the store. To
// its other members we are away: those that list us go on trying.
func (c *Core) Leave(group GroupID) {
	if g := c.catalog.Group(wire.GroupID(group)); g != nil {
		c.catalog.Leave(g)
		c.damage.forget(group)
		c.exchange.Regroup(g, g.GroupConfig)
		c.wakeWaiters()
	}
}

func (c *Core) group(id GroupID) (*catalog.Group, error) {
	if g := c.catalog.Group(wire.GroupID(id)); g != nil {
		return g, nil
	}
	return nil, fmt.Errorf("mvds: we are not in group %x", id)
}
