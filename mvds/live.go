package mvds

import (
	"time"

	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/transport"
)

// Telling says how a live message is to be sent.
type Telling struct {
	// Key, if not empty, lets a later message replace this one while it is
	// queued, and [Core.Hush] cancel it.
	Key string
	// Far sends it beyond our neighbours on a radio.
	Far bool
	// Brief sends it there as a brief frame, which is far cheaper. That takes a
	// message of the home group with no timestamp, whose body is a brief frame.
	Brief bool
	// Within delays it by a random time up to this, so that one of several
	// peers with the same news goes first. On a radio it may get a ride sooner.
	Within time.Duration
	// To, if not empty, is the one peer that needs it. If the link can address that
	// peer, nobody else gets it, and its Key is ignored.
	To transport.PeerID
}

// Tell sends a live message once, on one link.
func (c *Core) Tell(id LinkID, m Message, how Telling) {
	c.exchange.Tell(int(id), m.toWire(), exchange.Telling(how))
}

// Hush cancels the live message queued on a link under a key.
func (c *Core) Hush(id LinkID, key string) { c.exchange.Hush(int(id), key) }

// Queued reports whether a live message is queued on a link under a key.
func (c *Core) Queued(id LinkID, key string) bool { return c.exchange.Queued(int(id), key) }

// receiveBrief handles a brief frame: the body of a live message of the home group.
func (c *Core) receiveBrief(id LinkID, f transport.Frame) {
	home := c.catalog.Home()
	if home == nil {
		c.drops.Foreign++
		return
	}
	m := Message{Group: GroupID(home.ID), Body: f.Data}
	if verdict, err := c.judge(m); err != nil || verdict.Class != Live {
		c.drops.Refused++
	} else if c.env.OnLive != nil {
		c.env.OnLive(id, m, f)
	}
}
