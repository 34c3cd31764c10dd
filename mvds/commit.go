package mvds

import (
	"maps"
	"slices"
	"time"
)

// commitPause is the wait after a failed commit.
const commitPause = time.Second

// ledger is what is not yet durable. One commit runs at a time.
type ledger struct {
	staged, saving changes
	committing     bool
	retryAt        time.Duration
	lastBatch      int    // its records, as a guess at the next one's
	regrouped      seqSet // the entries in staged.holdings
}

type changes struct {
	records  []Record
	origins  []origin // of each record
	bytes    int      // in their bodies
	losers   []loser
	holdings []*entry // whose holders have changed
	state    map[string][]byte
}

type origin struct {
	*entry
	lane   *lane
	sender *peer
	fresh  bool
}

// loser is a staged message that a newer version of its key has beaten.
type loser struct {
	origin
	key string
}

func (g *ledger) dirty() bool {
	return len(g.staged.records)+len(g.staged.holdings)+len(g.staged.state) > 0
}

func (g *ledger) noteHolders(e *entry) {
	if !g.regrouped.has(e.seq) {
		g.regrouped.add(e.seq)
		g.staged.holdings = append(g.staged.holdings, e)
	}
}

// Put adds a named value to the next commit; nil deletes it. Unlike a message,
// it is tried again if the commit fails.
func (c *Core) Put(name string, value []byte) {
	if c.staged.state == nil {
		c.staged.state = map[string][]byte{}
	}
	c.staged.state[name] = value
}

// Unsaved implements [Machine].
func (c *Core) Unsaved() Batch {
	// The store keeps the records, but the other lists are ours to reuse.
	c.saving, c.staged = c.staged, changes{origins: c.saving.origins[:0], holdings: c.saving.holdings[:0]}
	if c.committing = true; len(c.saving.records) > 0 {
		c.lastBatch = len(c.saving.records)
	}
	batch := Batch{Drop: c.settleVersions(), State: c.saving.state, Hold: make([]Holding, 0, len(c.saving.holdings))}
	for i, o := range c.saving.origins {
		c.saving.records[i].Holders = c.holders(o.entry)
	}
	for _, e := range c.saving.holdings {
		if c.regrouped.remove(e.seq); e.stored {
			batch.Hold = append(batch.Hold, Holding{e.seq, c.holders(e)})
		}
	}
	batch.Add = c.saving.records
	return batch
}

// settleVersions keeps only the newest version of each key in the commit, and
// returns the stored versions that those replace.
func (c *Core) settleVersions() (drop []Seq) {
	s := &c.saving
	if !slices.ContainsFunc(s.records, func(r Record) bool { return r.Key != "" }) {
		return nil
	}
	type key struct {
		group *group
		name  string
	}
	newest := map[key]head{}
	for i, r := range s.records {
		k, h := key{s.origins[i].shelf.group, r.Key}, head{s.origins[i].entry, r.Version}
		best, ok := newest[k]
		if !ok {
			best, ok = k.group.heads[k.name]
		}
		if !ok || h.beats(best) {
			newest[k] = h
		}
	}
	kept := 0
	for i, r := range s.records {
		o := s.origins[i]
		if r.Key != "" && newest[key{o.shelf.group, r.Key}].entry != o.entry {
			s.losers = append(s.losers, loser{o, r.Key})
			continue
		}
		if old, ok := o.shelf.group.heads[r.Key]; ok {
			drop = append(drop, old.seq)
		}
		s.records[kept], s.origins[kept] = r, o
		kept++
	}
	s.records, s.origins = s.records[:kept], s.origins[:kept]
	return drop
}

// Saved implements [Machine]. Only now do the batch's messages exist for peers:
// an ack promises that a message is on our disk.
func (c *Core) Saved(err error) {
	s := c.saving
	c.committing, c.saving.records = false, nil
	if err != nil {
		c.abandon(s)
		return
	}
	for i, o := range s.origins {
		c.shelve(o.entry, &s.records[i])
		c.distribute(o, s.records[i].Body)
	}
	for _, o := range s.losers {
		if old := c.supersede(o.entry, o.key); o.lane != nil {
			o.lane.ack(o.id, o.entry, false)
			c.unlearn(o.sender, old.head())
		}
	}
	if c.env.OnStored != nil {
		for _, r := range s.records {
			c.env.OnStored(r)
		}
	}
	if slices.ContainsFunc(s.records, func(r Record) bool { return r.First }) {
		c.reconsider()
	}
}

// abandon forgets the messages of a failed commit, as if they had been lost on
// the way, and stages the rest again.
func (c *Core) abandon(s changes) {
	c.retryAt = c.now + commitPause
	for _, o := range s.origins {
		c.index.remove(o.entry)
	}
	for _, o := range s.losers {
		c.index.remove(o.entry)
	}
	for _, e := range s.holdings {
		if e.stored {
			c.noteHolders(e)
		}
	}
	if s.state != nil {
		state := maps.Clone(s.state)
		maps.Copy(state, c.staged.state)
		c.staged.state = state
	}
}
