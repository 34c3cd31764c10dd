package mvds

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
)

// Put adds a named value to the next commit; nil deletes it. Unlike a message,
// it is tried again if the commit fails. Names that begin with "mvds/" are the core's own.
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
	if c.pending.anyDrops() {
		c.Put(seqName, encodeNumber(c.lastSeq))
	}
	s, replaced := c.pending.begin(c.catalog)
	batch := Batch{Add: s.records, Hold: make([]Holding, 0, len(s.holdings)), Drop: slices.Concat(replaced, c.damage.replacedBy(s.records), s.drops), State: s.state}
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
	if c.inMemory {
		defer c.pending.recycle(s.records)
	}
	if err != nil {
		c.abandon(s)
		return
	}
	for i, e := range s.entries {
		c.catalog.Insert(e.Entry, s.records[i].placement())
	}
	for _, g := range c.catalog.Groups() { // It may have been pruned while they were staged.
		c.prune(g, g.Horizon())
	}
	c.damage.mend(s.records)
	for _, r := range s.records { // The hook goes first, because it may change what is urgent.
		if _, told := c.kept[r.Seq]; told {
			delete(c.kept, r.Seq)
		} else if c.env.OnStored != nil {
			c.env.OnStored(r)
		}
	}
	for i, e := range s.entries {
		if e.Stored() {
			c.exchange.Distribute(e.Entry, s.records[i].Body, e.from)
		}
	}
	for _, e := range s.beaten {
		delete(c.kept, Seq(e.Seq))
		if newer := c.catalog.Supersede(catalog.Version{Entry: e.Entry, Number: e.version}, e.key).Replacement(); newer != nil {
			c.exchange.AckSuperseded(e.Entry, newer, e.from)
		}
	}
	if slices.ContainsFunc(s.records, func(r Record) bool { return r.First }) {
		c.reconsider()
	}
}

// abandon forgets the messages of a failed commit, as if they had been lost on the
// way, but for those that are kept. It stages the rest of the commit again.
func (c *Core) abandon(s changes) {
	again := changes{state: s.state, drops: s.drops}
	var newlyKept []int
	for i, e := range s.entries {
		switch r := s.records[i]; {
		case e.Sendable():
		case c.mayKeep(r, e.from) && !e.Set.Group.Left:
			c.kept[r.Seq], newlyKept = r, append(newlyKept, i)
			c.catalog.Keep(e.Entry, r.First)
		default:
			delete(c.kept, r.Seq)
			c.catalog.Discard(e.Entry)
			continue
		}
		again.add(&s.records[i], e)
	}
	for _, e := range s.beaten {
		delete(c.kept, Seq(e.Seq))
		c.catalog.Discard(e.Entry)
	}
	for _, e := range s.holdings {
		if e.Stored() {
			c.catalog.MarkChanged(e)
		}
	}
	c.pending.retry(again, c.exchange.Now())

	for _, i := range newlyKept {
		c.env.OnUnsaved(s.records[i])
	}
	for _, i := range newlyKept {
		c.exchange.PassOnKept(s.entries[i].Entry, s.records[i].Body, s.entries[i].from)
	}
	if slices.ContainsFunc(newlyKept, func(i int) bool { return s.records[i].First }) {
		c.reconsider()
	}
}

// maxKept caps the messages that are kept in memory while commits fail. Further ones
// are forgotten like any other.
const maxKept = 4096

func (c *Core) mayKeep(r Record, from exchange.Origin) bool {
	return c.env.OnUnsaved != nil && len(c.kept) < maxKept && (r.Class == Urgent || r.First && (from.Sender != nil || from.IsImported()))
}
