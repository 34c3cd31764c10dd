package crew

import "math"

// repairs returns what keeps [namedPlaces] in step with the markers that we placed last, for the
// releases that read nothing else. Each yields to any edit that we have yet to hear of.
func (ms *markers) repairs() (edits []unposted) {
	if !ms.unchecked {
		return nil
	}
	all, _ := ms.all()
	for _, m := range all {
		if p, ok := ms.places.current(m.name); ok && p.version > m.place.version && m.place.author.member == ms.roster.self { // Another has its name.
			edits = append(edits, writtenBy(m.place.author.phone, ms.place(m, placeEdit{at: m.place.at}, fieldValues{}, fromRepair))...)
		}
	}
	for _, p := range ms.places.all() {
		if !p.deleted && p.author.member == ms.roster.self && ms.hasOldName(p.placeEdit) {
			p.deleted, p.version = true, min(p.version, math.MaxUint64-1)+1
			edits = append(edits, ms.places.edit(p.placeEdit))
		}
	}
	ms.unchecked = edits != nil // Their commit may fail.
	return edits
}

// hasOldName reports whether a place is that of a marker which now has another name.
func (ms *markers) hasOldName(e placeEdit) bool {
	held, ok := ms.placed[e.ref()]
	standing, _ := ms.placeOf(held.marker)
	return ok && fold(standing.name) != fold(e.name)
}
