package mvds

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// Hurry treats a stored normal message as urgent until the core is restarted.
// It is for those that peers need in order to judge an urgent one. It also undoes
// a [Core.Demote].
func (c *Core) Hurry(id ID) {
	if e := c.catalog.Find(wire.ID(id)); e != nil {
		c.exchange.Hurry(e)
	}
}

// Demote treats a stored urgent message as normal after a wait, and from then
// until the core is restarted. It is for those that are urgent only while they
// are news. Called from [Env.OnStored] with no wait, it acts before the message is
// first sent.
func (c *Core) Demote(id ID, after time.Duration) {
	if e := c.catalog.Find(wire.ID(id)); e != nil {
		c.exchange.Demote(e, after)
	}
}
