package crew

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"
)

// trackEdit is the content of a message that renames or removes an imported
// track. Any member may make one.
//
// It has no version, which could run out or come from a wrong clock. It names
// the edits that it replaces, and so beats all that its author had seen.
type trackEdit struct {
	key      string
	replaces []editID
	name     string // empty if the track is removed
}

// editID is the start of an edit's message ID.
type editID [8]byte

// maxReplaced keeps an edit small. If more stand, the rest wait for the next edit.
const maxReplaced = 16

func (e trackEdit) bytes() []byte {
	b := append(appendField(nil, []byte(e.key)), byte(len(e.replaces)))
	for _, id := range e.replaces {
		b = append(b, id[:]...)
	}
	return append(b, e.name...)
}

func parseTrackEdit(r *reader) (trackEdit, error) {
	e := trackEdit{key: string(r.field())}
	for range r.byte() {
		e.replaces = append(e.replaces, editID(r.bytes(len(editID{}))))
	}
	e.name = string(r.rest())
	return e, nil // A released node carries it whatever it says, and so must we.
}

func (e trackEdit) valid() bool {
	return strings.Contains(e.key, importPrefix) && (e.name == "" || checkName(e.name) == nil)
}

// trackHistory is what the edits of one track come to, in whatever order they arrive.
type trackHistory struct {
	standing map[editID]standingEdit // those that none replaces
	replaced map[editID]bool
}

type standingEdit struct {
	id        editID
	timestamp int64
	name      string
}

func (t *tracks) applyEdit(msg message, e trackEdit) {
	if !e.valid() {
		return
	}
	h, ok := t.edits[e.key]
	if !ok {
		h = trackHistory{map[editID]standingEdit{}, map[editID]bool{}}
		t.edits[e.key] = h
	}
	for _, id := range e.replaces {
		h.replaced[id] = true
		delete(h.standing, id)
	}
	if id := editID(msg.id[:]); !h.replaced[id] {
		h.standing[id] = standingEdit{id, msg.raw.Timestamp, e.name}
	}
}

// latestFirst lists the standing edits. There are several only if they were made apart.
func (h trackHistory) latestFirst() []standingEdit {
	return slices.SortedFunc(maps.Values(h.standing), func(a, b standingEdit) int {
		return cmp.Or(cmp.Compare(b.timestamp, a.timestamp), bytes.Compare(b.id[:], a.id[:]))
	})
}

// edit gives a track a name or, with none, removes it.
func (t *tracks) edit(key, name string) error {
	e, standing := trackEdit{key: key, name: name}, t.edits[key].latestFirst()
	for _, s := range standing[:min(len(standing), maxReplaced)] {
		e.replaces = append(e.replaces, s.id)
	}
	_, err := t.publisher.post(kindTrackEdit, e.bytes())
	return err
}
