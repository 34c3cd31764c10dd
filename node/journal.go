package node

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

const journalPrefix = "node/fix/"

// journal keeps each reported fix in the store's State until the tracks are next written. So the
// commit that updates a position also makes its track point durable. Writing the tracks at each fix
// would write several times as much to the disk. It is only for use inside a step.
type journal struct {
	names []string // of the entries, oldest first
	next  uint64
}

type journalEntry struct {
	Track string
	Fix   beacons.Fix
	After mvds.Seq `json:",omitempty"` // identifies its operation: see [Node.operationAt]
}

// replayJournal gives the recorder what the last run had not written to the tracks.
func (n *Node) replayJournal(state map[string][]byte) {
	for _, name := range slices.Sorted(maps.Keys(state)) {
		if _, err := fmt.Sscanf(name, journalPrefix+"%x", &n.journal.next); err != nil {
			continue
		}
		n.journal.names = append(n.journal.names, name)
		var e journalEntry
		if json.Unmarshal(state[name], &e) == nil && n.operationAt(e.After) != nil {
			n.operationAt(e.After).recorder.record(e.Track, e.Fix, false)
		}
	}
}

// addToJournal runs inside the step that gives the recorder the fix.
func (n *Node) addToJournal(track string, fix beacons.Fix) {
	value, err := json.Marshal(journalEntry{track, fix, n.operation().entry.After})
	if err != nil || len(n.journal.names) >= maxUnwritten {
		return // The fix has a NaN, which JSON cannot hold, or the disk has long been failing.
	}
	n.journal.next++
	name := fmt.Sprintf("%s%016x", journalPrefix, n.journal.next)
	n.journal.names = append(n.journal.names, name)
	n.member.Put(name, value)
}

// writeFixes writes the recorder's fixes to the tracks, and then drops them from the journal.
func (n *Node) writeFixes(ctx context.Context) error {
	var written []string
	n.driver.Do(func() { written, n.journal.names = n.journal.names, nil })
	n.retireOperations() // Some of the fixes may belong to an operation that has ended.
	err := n.operation().recorder.flush(ctx)
	n.driver.Do(func() {
		if err != nil {
			n.journal.names = append(written, n.journal.names...)
			return
		}
		for _, name := range written {
			n.member.Put(name, nil)
		}
	})
	return err
}
