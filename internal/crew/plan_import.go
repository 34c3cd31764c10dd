package crew

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"
)

// Import gathers markers and shapes that are handed in. It moves and changes nothing that the crew
// has, and passes over whatever it has already. It is only good until the member's next step.
type Import struct {
	m        *Member
	messages []unposted

	markers                 []marker
	shapes                  []naming
	outlines                map[itemID]Outline
	markerNames, shapeNames takenNames
}

// NewImport begins an import, which changes nothing until [Import.Post].
func (m *Member) NewImport() *Import {
	in := &Import{m: m, outlines: map[itemID]Outline{}}
	in.markers, in.markerNames = m.markers.all()
	in.shapes, in.shapeNames = m.shapes.names()
	for _, s := range in.shapes {
		in.outlines[s.id], _ = parseOutline(m.plan.value(s.id, fieldOutline).data) // It was checked as it came.
	}
	return in
}

// samePlaceM allows for the rounding of a marker that has been through other programs.
const samePlaceM = 1

// AddMarker returns the name that a marker gets, or "" if the crew has it. Its words are cut to fit.
func (in *Import) AddMarker(given Marker) (string, error) {
	name := oneLine(given.Name)
	e := MarkerEdit{Kind: new(cutTo(strings.ToLower(oneLine(given.Kind)), maxMarkerKind)), Note: new(cutNote(given.Note))}
	details, err := e.details()
	if err := cmp.Or(given.Validate(), checkName(numbered(name, 1)), err); err != nil {
		return "", err
	}
	if slices.ContainsFunc(in.markers, func(m marker) bool {
		return m.place.at.DistanceM(given.Position) < samePlaceM && isFormOf(m.label, name)
	}) {
		return "", nil
	}
	sum := sha256.Sum256(placeEdit{at: given.Position}.bytes()) // So members who hand in one file apart make one marker.
	m := in.m.markers.fresh(in.markers, in.markerNames.take(name), newPlaceTag(binary.BigEndian.Uint64(sum[:])))
	in.messages = append(in.messages, in.m.markers.create(m, given.Position, details, fromFile)...)
	m.place.at = given.Position
	in.markers = append(in.markers, m)
	return m.label, nil
}

// AddShape is [Import.AddMarker] for an area or a line. The status may be empty.
func (in *Import) AddShape(name string, outline FitOutline, status Status, note string) (string, error) {
	// The ID depends on what was handed in, so the shape is known again after any edit.
	name = oneLine(name)
	sum := sha256.Sum256(append(appendLong(nil, outline.data), fold(name)...))
	id := itemID(sum[:])
	assignment, badStatus := in.m.shapes.assignmentValues(id, Assignment{Status: new(cmp.Or(status, statuses[0]))})
	values := fieldValues{fieldOutline: outline.data}
	var badNote error
	values[fieldNote], badNote = noteBytes(cutNote(note))
	switch err := cmp.Or(checkName(numbered(name, 1)), badNote, badStatus); {
	case err != nil:
		return "", err
	case slices.ContainsFunc(in.shapes, func(s naming) bool {
		return s.id == id || in.outlines[s.id].sameAs(outline.outline) && isFormOf(s.label, name)
	}):
		return "", nil
	case len(in.shapes) >= maxShapes:
		return "", errTooManyShapes
	}
	label := in.shapeNames.take(name)
	if values[fieldName] = []byte(label); in.m.plan.items[id] != nil { // It was deleted, and comes back with nobody.
		values[fieldDeleted], assignment[fieldPeople] = []byte{0}, []byte{}
	}
	in.shapes, in.outlines[id] = append(in.shapes, naming{id, label, label}), outline.outline
	in.messages = slices.Concat(in.messages, in.m.plan.edit(id, values, fromFile), in.m.plan.edit(id, assignment, fromFile))
	return label, nil
}

// Frames returns how many frames a radio needs for what has been added.
func (in *Import) Frames() (frames int) {
	const envelope, whole, fragment = 75, 123, 116 // bytes: the timestamp, header and signature; and what a frame takes
	for _, msg := range in.messages {
		if size := envelope + len(msg.content); size > whole {
			frames += (size - 1) / fragment
		}
		frames++
	}
	return frames
}

// Post gives the crew what has been added.
func (in *Import) Post() error { return in.m.publisher.postAll(in.messages) }
