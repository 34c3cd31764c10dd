package crew

import (
	"strings"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
)

const (
	// snapshotKey marks the last record of a past operation, which is no message but a snapshot of its state.
	snapshotKey = "closing"
	// positionName names, in that state, the leads and the removed as they were.
	positionName = "crew/position"
)

// snapshotRecord holds what a past operation needs of the state, in order to be read.
func snapshotRecord(seq mvds.Seq, state map[string][]byte, p handover.Position) mvds.Record {
	body := appendLong(appendField(nil, []byte(positionName)), encodeGob(p))
	for _, name := range sortedKeys(state) {
		if value := state[name]; value != nil && (ofOperation(name) || strings.HasPrefix(name, ownPrefix)) {
			body = appendLong(appendField(body, []byte(name)), value)
		}
	}
	m := mvds.Message{Timestamp: undated, Body: body}
	return mvds.Record{Seq: seq, ID: m.ID(), Message: m, Verdict: mvds.Verdict{Key: snapshotKey}}
}

func parseSnapshot(snapshot mvds.Record) map[string][]byte {
	state := map[string][]byte{}
	for r := (reader{data: snapshot.Body}); len(r.data) > 0; {
		name := string(r.field())
		state[name] = r.long()
	}
	return state
}
