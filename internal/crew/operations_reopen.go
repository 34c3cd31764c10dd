package crew

import (
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// The crew gives up an operation if the lead who began it is removed by a handover made apart. A member
// who had moved to it then returns to the earlier operation, and gets back its messages there.

// reopened is what a member had in the operation that it comes back to.
type reopened struct {
	records []mvds.Record // with no Seq yet
	keys    map[copyKey]bool
}

// copyKey is what a message has in common with its late copies.
type copyKey struct {
	author    *member
	kind      kind
	count     uint64
	timestamp int64
}

func (msg message) copyKey() copyKey {
	return copyKey{msg.author, msg.kind, msg.count &^ lateBit, msg.raw.Timestamp}
}

// reopen reads the last past operation with a group, if there is one. It leaves out the lasting
// kinds, since the current operation has the latest of those.
func (m *Member) reopen(group mvds.GroupID) (reopened, error) {
	had := reopened{keys: map[copyKey]bool{}}
	for _, o := range slices.Backward(m.operations) {
		if o.Group != group {
			continue
		}
		for r, err := range o.Store(m.fullStore).Scan(0) {
			if err != nil {
				return had, err
			}
			if msg, ok := m.open(r); ok && r.Group == group && !msg.kind.lasts() {
				had.records = append(had.records, mvds.Record{ID: r.ID, Message: r.Message, Verdict: r.Verdict})
				had.keys[msg.copyKey()] = true
			}
		}
		break
	}
	return had, nil
}

// isReopened reports whether the operation already has a record in some form, and so needs no late copy.
func (m *Member) isReopened(had reopened, r mvds.Record) bool {
	msg, ok := m.open(r)
	return ok && had.keys[msg.copyKey()]
}
