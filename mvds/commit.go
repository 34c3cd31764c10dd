package mvds

import (
	"slices"
	"time"
)

// Put adds a named value to the next commit; nil deletes it. Unlike a message,
// it is tried again if the commit fails.
func (c *Core) Put(name string, value []byte) { c.pending.put(name, value) }

// nextCommit returns when a commit should begin, or [Never].
func (c *Core) nextCommit() time.Duration {
	if c.pending.running || c.pending.empty() && !c.catalog.AnyChanged() {
		return Never
	}
	return c.pending.retryAt
}

// Unsaved implements [Machine].
func (c *Core) Unsaved() Batch {
	s, drop := c.pending.begin(c.catalog)
	batch := Batch{Add: s.records, Hold: make([]Holding, 0, len(s.holdings)), Drop: drop, State: s.state}
	for i, e := range s.entries {
		batch.Add[i].Holders = c.catalog.Holders(e.Entry)
	}
	for _, e := range s.holdings {
		if e.Stored() {
			batch.Hold = append(batch.Hold, Holding{Seq(e.Seq), c.catalog.Holders(e)})
		}
	}
	return batch
}

// Saved implements [Machine]. Only now do the batch's messages exist for peers:
// an ack promises that a message is on our disk.
func (c *Core) Saved(err error) {
	s := c.pending.end()
	if err != nil {
		c.abandon(s)
		return
	}
	for i, e := range s.entries {
		c.catalog.Insert(e.Entry, s.records[i].placement())
	}
	if c.env.OnStored != nil { // It goes first, because it may change what is urgent.
		for _, r := range s.records {
			c.env.OnStored(r)
		}
	}
	for i, e := range s.entries {
		c.exchange.Distribute(e.Entry, s.records[i].Body, e.from)
	}
	for _, e := range s.beaten {
		old := c.catalog.Supersede(e.Entry, e.key)
		c.exchange.AckSuperseded(e.Entry, old.Replacement(), e.from)
	}
	if slices.ContainsFunc(s.records, func(r Record) bool { return r.First }) {
		c.reconsider()
	}
}

// abandon forgets the messages of a failed commit, as if they had been lost on
// the way, and stages the rest again.
func (c *Core) abandon(s changes) {
	for _, e := range s.entries {
		c.catalog.Discard(e.Entry)
	}
	for _, e := range s.beaten {
		c.catalog.Discard(e.Entry)
	}
	for _, e := range s.holdings {
		if e.Stored() {
			c.catalog.MarkChanged(e)
		}
	}
	c.pending.retry(s.state, c.exchange.Now())
}
