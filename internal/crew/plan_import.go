package crew

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"maps"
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
	added                   map[itemID]fieldValues // the details of those markers that are new
	shapes                  []heldShape
	markerNames, shapeNames takenNames
}

var errDiffers = errors.New("the crew has it already, with other details, and those stand")

// contradicts reports whether some values say anything of an item that the plan does not.
func (in *Import) contradicts(id itemID, values fieldValues) bool {
	changes := in.m.plan.changes(id, values)
	return slices.ContainsFunc(slices.Collect(maps.Values(changes)), func(data []byte) bool { return len(data) > 0 })
}

// heldShape is what an import knows a shape again by.
type heldShape struct {
	naming
	outline   Outline
	southWest beacons.Position // It rules out most others quickly.
}

func (s heldShape) sameAs(given heldShape) bool {
	return s.id == given.id ||
		s.southWest.DistanceM(given.southWest) < 2*samePointM && isFormOf(s.label, given.name) && s.outline.sameAs(given.outline)
}

// NewImport begins an import, which changes nothing until [Import.Post].
func (m *Member) NewImport() *Import {
	in := &Import{m: m, added: map[itemID]fieldValues{}}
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
// It is an error if the crew has it with other details.
func (in *Import) AddMarker(given Marker) (string, error) {
	name := oneLine(given.Name)
	e := MarkerEdit{Kind: new(cutTo(strings.ToLower(oneLine(given.Kind)), maxMarkerKind)), Note: new(cutNote(given.Note))}
	details, err := e.details()
	if err := cmp.Or(given.Validate(), checkName(numbered(name, 1)), err); err != nil {
		return "", err
	}
	// The tag depends on the place, so members who hand in one file apart make one marker, and it is known again after a move.
	sum := sha256.Sum256(placeEdit{at: given.Position}.bytes())
	tag := newPlaceTag(binary.BigEndian.Uint64(sum[:]))
	for _, m := range in.markers {
		here := m.place.at.DistanceM(given.Position) < samePlaceM
		switch added, isAdded := in.added[m.id]; {
		case !here && m.tag != tag, !isFormOf(m.label, name):
		case isAdded && maps.EqualFunc(added, details, bytes.Equal), !isAdded && here && !in.contradicts(m.id, details):
			return "", nil
		case !isAdded:
			err = errDiffers
		}
	}
	if err != nil {
		return "", err
	}
	m := in.m.markers.fresh(in.markers, in.markerNames.take(name), tag)
	in.messages = append(in.messages, in.m.markers.create(m, given.Position, details, fromFile)...)
	m.place.at, in.added[m.id] = given.Position, details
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
	i := slices.IndexFunc(in.shapes, func(s heldShape) bool { return s.sameAs(shape) })
	switch err := cmp.Or(checkName(numbered(name, 1)), badNote, badAssignment); {
	case err != nil:
		return "", err
	case i >= 0 && in.m.plan.items[in.shapes[i].id] != nil && in.contradictsShape(in.shapes[i].id, given.Status, values[fieldNote]):
		return "", errDiffers
	case i >= 0:
		return "", nil
	case len(in.shapes) >= maxShapes:
		return "", errTooManyShapes
	}
	shape.label = in.shapeNames.take(name)
	values[fieldName] = []byte(shape.label)
	if in.m.plan.items[id] != nil { // It was deleted, and comes back with nobody.
		values[fieldDeleted], assignment[fieldPeople] = []byte{0}, []byte{}
	}
	in.shapes = append(in.shapes, shape)
	in.messages = append(append(in.messages, in.m.plan.edit(id, values, fromFile)...), in.m.plan.edit(id, assignment, fromFile)...)
	return shape.label, nil
}

func (in *Import) contradictsShape(id itemID, status Status, note []byte) bool {
	return status != "" && status != parseStatus(in.m.plan.value(id, fieldStatus).data) || in.contradicts(id, fieldValues{fieldNote: note})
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
