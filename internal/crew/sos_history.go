package crew

import (
	"cmp"
	"encoding/binary"
	"maps"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

const (
	maxHistory    = 2000 // Past it, the oldest goes.
	historyPrefix = "crew/calls/"
)

// callHistory keeps a copy of each call, cancel and answer in the store's State, for the log.
// Among the messages, each replaces the one before it.
type callHistory struct {
	core    *mvds.Core
	records map[string]mvds.Record // by their names in the State
}

func (h *callHistory) add(msg message) {
	name := historyPrefix + msg.id.String()
	if h.records[name].Seq != 0 {
		return
	}
	h.records[name] = mvds.Record{Seq: msg.seq, ID: msg.id, Message: msg.raw}
	h.core.Put(name, append(binary.AppendVarint(binary.AppendUvarint(nil, uint64(msg.seq)), msg.raw.Timestamp), msg.raw.Body...))
	if len(h.records) > maxHistory {
		oldest := historyPrefix + slices.MinFunc(slices.Collect(maps.Values(h.records)), bySeq).ID.String()
		delete(h.records, oldest)
		h.core.Put(oldest, nil)
	}
}

func bySeq(a, b mvds.Record) int {
	return cmp.Or(cmp.Compare(a.Seq, b.Seq), slices.Compare(a.ID[:], b.ID[:]))
}

// restore reads what add wrote, and skips a value that is damaged.
func (h *callHistory) restore(state map[string][]byte, group mvds.GroupID) {
	for id, value := range withPrefix(state, historyPrefix) {
		r := &reader{data: value}
		seq, m := mvds.Seq(r.uvarint()), mvds.Message{Group: group, Timestamp: r.varint(), Body: r.rest()}
		if m.ID().String() == id {
			h.records[historyPrefix+id] = mvds.Record{Seq: seq, ID: m.ID(), Message: m}
		}
	}
}
