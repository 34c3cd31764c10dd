package crew

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// Import gathers markers and shapes that are handed in. It moves and changes nothing that the crew
// has, and passes over whatever it has already. It is only good until the member's next step.
type Import struct {
	m        *Member
	messages []unposted

	markers                 []marker
	shapes                  []heldShape
	markerNames, shapeNames takenNames
}

// heldShape is what an import knows a shape again by.
type heldShape struct {
	naming
	outline   Outline
	southWest beacons.Position // It rules out most others quickly.
}

func (s heldShape) sameAs(given heldShape) bool {
	return s.id == given.id ||
		s.southWest.DistanceM(given.southWest) < 2*roundingM && isFormOf(s.label, given.name) && s.outline.sameAs(given.outline)
}

// NewImport begins an import, which changes nothing until [Import.Post].
func (m *Member) NewImport() *Import {
	in := &Import{m: m}
	var shapes []naming
	in.markers, in.markerNames = m.markers.all()
	shapes, in.shapeNames = m.shapes.names()
	for _, s := range shapes {
		outline, _ := parseOutline(m.plan.value(s.id, fieldOutline).data) // It was checked as it came.
		in.shapes = append(in.shapes, heldShape{s, outline, outline.southWest()})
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

// AddShape is [Import.AddMarker] for an outline, and a shape's name and note. Its status and sweep width may be zero.
func (in *Import) AddShape(given Shape, outline FitOutline) (string, error) {
	// The ID depends on what was handed in, so the shape is known again after any edit.
	name := oneLine(given.Name)
	sum := sha256.Sum256(append(appendLong(nil, outline.data), fold(name)...))
	id := itemID(sum[:])
	shape := heldShape{naming{id: id, name: name}, outline.outline, outline.outline.southWest()}
	assignment, badAssignment := in.m.shapes.assignmentValues(id, Assignment{
		Status: new(cmp.Or(given.Status, statuses[0])), SweepM: new(cmp.Or(given.SweepM, defaultSweepM)),
	})
	values := fieldValues{fieldOutline: outline.data}
	var badNote error
	values[fieldNote], badNote = noteBytes(cutNote(given.Note))
	switch err := cmp.Or(checkName(numbered(name, 1)), badNote, badAssignment); {
	case err != nil:
		return "", err
	case slices.ContainsFunc(in.shapes, func(s heldShape) bool { return s.sameAs(shape) }):
		return "", nil
	case len(in.shapes) >= maxShapes:
		return "", errTooManyShapes
	}
	shape.label = in.shapeNames.take(name)
	if values[fieldName] = []byte(shape.label); in.m.plan.items[id] != nil { // It was deleted, and comes back with nobody.
		values[fieldDeleted], assignment[fieldPeople] = []byte{0}, []byte{}
	}
	in.shapes = append(in.shapes, shape)
	in.messages = append(append(in.messages, in.m.plan.edit(id, values, fromFile)...), in.m.plan.edit(id, assignment, fromFile)...)
	return shape.label, nil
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
