package mvds

import (
	"maps"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
)

// Caps on the messages that await a commit. Further arrivals are dropped, and
// their holders offer them again.
const (
	maxUnsaved      = 16384
	maxUnsavedBytes = 32 << 20
)

// commitPause is the wait after a failed commit.
const commitPause = time.Second

// pendingCommit is what is not yet durable. One commit runs at a time, and what
// comes meanwhile is staged for the next.
type pendingCommit struct {
	staged, saving changes
	running        bool
	asked          bool // a commit is wanted even if it is empty, to wake those who wait on one
	retryAt        time.Duration
	spare          []Record // memory for the next commit's records
	lastLen        int      // records in the last commit, as a guess at the next one's
}

// changes is the content of one commit.
type changes struct {
	records   []Record
	entries   []stagedEntry // one for each record
	bodyBytes int
	state     map[string][]byte
	drops     []Seq // records that were pruned or dropped

	// These are filled in when the commit begins.
	beaten   []beatenEntry
	holdings []*catalog.Entry // whose holders have changed
}

type stagedEntry struct {
	*catalog.Entry
	from exchange.Origin
}

// beatenEntry is a staged message that is left out of its commit, because there
// is a newer version of its key.
type beatenEntry struct {
	stagedEntry
	key     string
	version uint64
}

func (p *pendingCommit) empty() bool {
	return len(p.staged.records)+len(p.staged.state)+len(p.staged.drops) == 0 && !p.asked
}

func (p *pendingCommit) ask() { p.asked = true }

// anyRecords reports whether any messages are staged or being committed.
func (p *pendingCommit) anyRecords() bool { return len(p.staged.records)+len(p.saving.records) > 0 }

func (p *pendingCommit) drop(seqs []Seq) { p.staged.drops = append(p.staged.drops, seqs...) }

func (p *pendingCommit) anyDrops() bool { return len(p.staged.drops) > 0 }

func (p *pendingCommit) full() bool {
	return len(p.staged.records) >= maxUnsaved || p.staged.bodyBytes >= maxUnsavedBytes
}

func (p *pendingCommit) add(r *Record, e stagedEntry) {
	if p.staged.records == nil {
		p.staged.records, p.spare = slices.Grow(p.spare, p.lastLen), nil
	}
	p.staged.add(r, e)
}

func (s *changes) add(r *Record, e stagedEntry) {
	s.records, s.entries = append(s.records, *r), append(s.entries, e)
	s.bodyBytes += len(r.Body)
}

func (p *pendingCommit) put(name string, value []byte) {
	if p.staged.state == nil {
		p.staged.state = map[string][]byte{}
	}
	p.staged.state[name] = value
}

// begin starts a commit of what is staged, and of the catalog's changed holders.
// It returns the changes, and the stored versions that they replace.
func (p *pendingCommit) begin(c *catalog.Catalog) (saving *changes, drop []Seq) {
	// The store keeps the records, but the other lists are ours to reuse.
	last := p.saving
	p.saving, p.staged = p.staged, changes{entries: last.entries[:0]}
	p.saving.holdings = c.TakeChanged(last.holdings)
	p.running, p.asked = true, false
	if n := len(p.saving.records); n > 0 {
		p.lastLen = n
	}
	return &p.saving, p.saving.keepNewestVersions()
}

// end returns the changes of the commit that has just ended.
func (p *pendingCommit) end() changes {
	ended := p.saving
	p.running, p.saving.records = false, nil
	return ended
}

// recycle takes back the records of a commit that has been dealt with, if the store has not kept them.
func (p *pendingCommit) recycle(records []Record) {
	if cap(records) > cap(p.spare) {
		clear(records)
		p.spare = records[:0]
	}
}

// retry stages what is left of a failed commit, ahead of what has been staged since,
// and delays the next commit.
func (p *pendingCommit) retry(again changes, now time.Duration) {
	p.retryAt = now + commitPause
	s := &p.staged
	s.records, s.entries = slices.Concat(again.records, s.records), slices.Concat(again.entries, s.entries)
	s.bodyBytes, s.drops = s.bodyBytes+again.bodyBytes, append(s.drops, again.drops...)
	if again.state != nil {
		state := maps.Clone(again.state)
		maps.Copy(state, s.state)
		s.state = state
	}
}

// keepNewestVersions moves all but the newest version of each key to s.beaten,
// and returns the stored versions that the rest replace.
func (s *changes) keepNewestVersions() (drop []Seq) {
	if !slices.ContainsFunc(s.records, func(r Record) bool { return r.Key != "" }) {
		return nil
	}
	type key struct {
		group *catalog.Group
		name  string
	}
	newest := map[key]catalog.Version{}
	for i, r := range s.records {
		e := s.entries[i].Entry
		k, v := key{e.Set.Group, r.Key}, catalog.Version{Entry: e, Number: r.Version}
		best, ok := newest[k]
		if !ok {
			best, ok = k.group.Newest(k.name)
		}
		if !ok || v.Beats(best) {
			newest[k] = v
		}
	}
	kept := 0
	for i, r := range s.records {
		e := s.entries[i]
		if r.Key != "" && newest[key{e.Set.Group, r.Key}].Entry != e.Entry {
			s.beaten = append(s.beaten, beatenEntry{e, r.Key, r.Version})
			continue
		}
		if old, ok := e.Set.Group.Newest(r.Key); ok {
			drop = append(drop, Seq(old.Seq))
		}
		s.records[kept], s.entries[kept] = r, e
		kept++
	}
	s.records, s.entries = s.records[:kept], s.entries[:kept]
	return drop
}
