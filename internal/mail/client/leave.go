package client

import "github.com/posse-mesh/posse/internal/mail/wire"

// Owed counts what of ours the connected hubs lack. Each hub's share is counted.
type Owed struct {
	Messages int
	Notes    int // positions, and word of what we hold
}

// Leave says that the member is about to stop, so that nothing of its own waits any longer
// for a timer or a turn. It reports whether any hub is connected.
func (c *Client) Leave() (connected bool) {
	c.leaving = true
	for _, h := range c.hubs {
		h.putAt, h.filler.hasOwn, connected = 0, true, connected || h.up
	}
	c.stir()
	return connected
}

// Owed leaves out what a hub could never take, or would only evict.
func (c *Client) Owed() (o Owed) {
	for _, h := range c.hubs {
		if !h.up {
			continue
		}
		status := h.status
		if !h.greeted { // Its limit is not known yet.
			status.Limit = wire.MaxLoad
		}
		for _, e := range h.filler.lacking(status) {
			if e.ours {
				o.Messages++
			}
		}
		o.Notes += len(h.notes.words.own()) + len(h.notes.due(Ours, positions))
	}
	return o
}
