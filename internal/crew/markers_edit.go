package crew

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// MarkerEdit changes the marker with an ID or, without one, that with the name. What is nil stays as it is.
type MarkerEdit struct {
	ID, Name string
	// At makes the marker, if there is none of that name. New makes it anyway.
	New        bool
	At         *beacons.Position
	Kind, Note *string
}

const maxMarkerKind = 20 // bytes

func checkMarkerKind(kind string) error {
	if kind != "" && (checkName(kind) != nil || len(kind) > maxMarkerKind) {
		return fmt.Errorf("a marker's kind is a word of at most %d bytes, such as start, clue, hazard or base, not %.40q", maxMarkerKind, kind)
	}
	return nil
}

// details returns the kind and the note, if the edit has them.
func (e MarkerEdit) details() (_ fieldValues, err error) {
	values := fieldValues{}
	if e.Note != nil {
		values[fieldNote], err = noteBytes(*e.Note)
	}
	if e.Kind != nil {
		kind := strings.ToLower(oneLine(*e.Kind))
		values[fieldMarkerKind], err = []byte(kind), cmp.Or(err, checkMarkerKind(kind))
	}
	return values, err
}

// edit implements [User.EditMarker].
func (ms *markers) edit(e MarkerEdit) (itemID, []unposted, error) {
	details, err := e.details()
	if e.At != nil {
		err = cmp.Or(e.At.Validate(), err)
	}
	all, taken := ms.all()
	wanted := cmp.Or(e.ID, e.Name)
	i := slices.IndexFunc(all, func(m marker) bool { return m.is(wanted) })
	name, badName := CleanName(e.Name)
	switch {
	case err != nil:
		return itemID{}, nil, err
	case e.ID == "" && e.At != nil && (e.New || i < 0):
		var tag placeTag // With nothing but a name and a place, it is the marker of that name, whoever else sets it.
		if e.New || len(details) > 0 {
			tag = newPlaceTag(ms.rand.Uint64())
		}
		m := ms.fresh(all, taken.take(name), tag)
		return m.id, ms.create(m, *e.At, details, fromPerson), badName
	case i < 0:
		return itemID{}, nil, errNoMarker(wanted)
	case e.At == nil:
		return all[i].id, append(ms.copyPlace(all[i].id, all[i].place), ms.plan.edit(all[i].id, details, fromPerson)...), nil
	case e.ID == "" && fold(name) == fold(all[i].label):
		all[i].label = name // It takes the new spelling.
	}
	edits := ms.place(all[i], placeEdit{at: *e.At}, details, fromPerson)
	if m := all[i]; m.tag == 0 && fold(m.label) == fold(m.name) && e.Kind == nil && e.Note == nil {
		edits = edits[len(edits)-1:] // A program may move it all day. Each such move replaces the last in every store.
	}
	return all[i].id, edits, nil
}

// fresh returns a marker that is yet to be placed, and whose ID no other has.
func (ms *markers) fresh(all []marker, name string, tag placeTag) marker {
	id := placeRef{fold(name), ms.places.usable(name, tag)}.id()
	for slices.ContainsFunc(all, func(m marker) bool { return m.id == id }) {
		tag = newPlaceTag(ms.rand.Uint64())
		id = placeRef{fold(name), tag}.id()
	}
	return marker{naming: naming{id, name, name}, tag: tag}
}

// create places a fresh marker. It clears the details of any deleted one that had its ID.
func (ms *markers) create(m marker, at beacons.Position, details fieldValues, from editOrigin) (edits []unposted) {
	if last, ok := ms.places.current(m.name); ok { // It may be the only word that another marker is deleted.
		if other, ok := ms.placed[last.ref()]; ok && other.marker != m.id {
			p, _ := ms.placeOf(other.marker)
			edits = ms.copyPlace(other.marker, p)
		}
	}
	values := fieldValues{fieldMarkerKind: {}, fieldNote: {}}
	maps.Copy(values, details)
	return append(edits, ms.place(m, placeEdit{at: at}, values, from)...)
}

// copyPlace makes a marker's place its placement, if it is not, so that it outlasts the loss of its name.
func (ms *markers) copyPlace(id itemID, p storedPlace) []unposted {
	return ms.plan.edit(id, fieldValues{fieldPlacement: p.bytes()}, fromCopy)
}

// place returns the two messages that set or delete a marker, under the name that it is shown by.
func (ms *markers) place(m marker, e placeEdit, values fieldValues, from editOrigin) []unposted {
	if fold(m.label) != fold(m.name) { // All who give it this name agree on the tag.
		m.tag = newPlaceTag(uint64(binary.BigEndian.Uint32(m.id[:])))
	}
	e.name, e.version = m.label, ms.places.nextVersion(m.label, m.tag, m.place.version, from)
	values[fieldPlacement] = e.bytes()
	return append(ms.plan.edit(m.id, values, from), ms.places.edit(e))
}

func (ms *markers) remove(nameOrID string) ([]unposted, error) {
	all, _ := ms.all()
	i := slices.IndexFunc(all, func(m marker) bool { return m.is(nameOrID) })
	if i < 0 {
		return nil, errNoMarker(nameOrID)
	}
	return ms.place(all[i], placeEdit{at: all[i].place.at, deleted: true}, fieldValues{}, fromPerson), nil
}
