package crew

import (
	"cmp"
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

// edit implements [Member.EditMarker].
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
		m := ms.fresh(all, taken.take(name, 1), tag)
		return m.id, ms.create(m, *e.At, details), badName
	case i < 0:
		return itemID{}, nil, errNoMarker(wanted)
	case e.At == nil:
		return all[i].id, ms.plan.edit(all[i].id, details), nil
	case e.ID == "" && fold(name) == fold(all[i].label):
		all[i].label = name // It takes the new spelling.
	}
	return all[i].id, ms.place(all[i], placeEdit{at: *e.At}, details), nil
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
func (ms *markers) create(m marker, at beacons.Position, details fieldValues) []unposted {
	values := fieldValues{fieldMarkerKind: {}, fieldNote: {}}
	maps.Copy(values, details)
	return ms.place(m, placeEdit{at: at}, values)
}

// place returns the two messages that set or delete a marker, under the name that it is shown by.
func (ms *markers) place(m marker, e placeEdit, values fieldValues) []unposted {
	if fold(m.label) != fold(m.name) { // The old tag may have been that of another marker of the new name.
		m.tag = newPlaceTag(ms.rand.Uint64())
	}
	e.name, e.version = m.label, ms.places.nextVersion(m.label, m.tag, m.place.version)
	values[fieldPlacement] = e.bytes()
	return append(ms.plan.edit(m.id, values), ms.places.edit(e))
}

func (ms *markers) remove(nameOrID string) ([]unposted, error) {
	all, _ := ms.all()
	i := slices.IndexFunc(all, func(m marker) bool { return m.is(nameOrID) })
	if i < 0 {
		return nil, errNoMarker(nameOrID)
	}
	return ms.place(all[i], placeEdit{at: all[i].place.at, deleted: true}, fieldValues{}), nil
}

// displaced places again, under their labels, the markers that we placed last and whose names
// others have taken in [namedPlaces]. So every release shows them, and their labels last.
func (ms *markers) displaced() (again []unposted) {
	if !ms.unchecked {
		return nil
	}
	all, _ := ms.all()
	for _, m := range all {
		if p, ok := ms.places.current(m.name); ok && p.version > m.place.version && m.place.author == ms.roster.self {
			again = append(again, ms.place(m, placeEdit{at: m.place.at}, fieldValues{})...)
		}
	}
	ms.unchecked = again != nil // Their commit may fail.
	return again
}
