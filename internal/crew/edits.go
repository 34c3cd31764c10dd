package crew

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

// editHistory is a multi-value register: it gives the same value in whatever order its edits arrive.
//
// An edit has no version, which could run out or come from a wrong clock. It names
// the edits that it replaces, and so beats all that its author had seen. The zero
// value has no edits.
type editHistory[V any] struct {
	standing map[editID]standingEdit[V] // those that none replaces
	replaced map[editID]bool
}

type standingEdit[V any] struct {
	id        editID
	timestamp int64
	value     V
}

// editID is the start of an edit's message ID.
type editID [8]byte

// editIDs is the field of an edit that names those which it replaces.
type editIDs []editID

func (ids editIDs) append(b []byte) []byte {
	b = append(b, byte(len(ids)))
	for _, id := range ids {
		b = append(b, id[:]...)
	}
	return b
}

func (r *reader) editIDs() (ids editIDs) {
	for range r.byte() {
		ids = append(ids, editID(r.bytes(len(editID{}))))
	}
	return ids
}

// with returns the history with one more edit. The old one must not be used again.
func (h editHistory[V]) with(msg message, replaces editIDs, value V) editHistory[V] {
	if h.standing == nil {
		h = editHistory[V]{map[editID]standingEdit[V]{}, map[editID]bool{}}
	}
	for _, id := range replaces {
		h.replaced[id] = true
		delete(h.standing, id)
	}
	if id := editID(msg.id[:]); !h.replaced[id] {
		h.standing[id] = standingEdit[V]{id, msg.raw.Timestamp, value}
	}
	return h
}

// latestFirst lists the standing edits. There are several only if they were made apart.
func (h editHistory[V]) latestFirst() []standingEdit[V] {
	return slices.SortedFunc(maps.Values(h.standing), func(a, b standingEdit[V]) int {
		return cmp.Or(cmp.Compare(b.timestamp, a.timestamp), bytes.Compare(b.id[:], a.id[:]))
	})
}

// value returns that of the latest standing edit, if there is one.
func (h editHistory[V]) value() (value V, ok bool) {
	if standing := h.latestFirst(); len(standing) > 0 {
		return standing[0].value, true
	}
	return value, false
}

// maxReplaced keeps an edit small. If more stand, the rest wait for the next.
const maxReplaced = 16

// toReplace returns what a new edit names.
func (h editHistory[V]) toReplace() (ids editIDs) {
	standing := h.latestFirst()
	for _, s := range standing[:min(len(standing), maxReplaced)] {
		ids = append(ids, s.id)
	}
	return ids
}
