package crew

import (
	"cmp"

	"github.com/posse-mesh/posse/beacons"
)

// Markers lists the markers by name.
func (m *Member) Markers() []Marker { return m.markers.list() }

// Mark sets or moves a marker. Names that differ only in case are one marker.
func (m *Member) Mark(name string, at beacons.Position) error {
	_, err := m.EditMarker(MarkerEdit{Name: name, At: &at})
	return err
}

// EditMarker makes or changes a marker, and returns its ID.
func (u User) EditMarker(e MarkerEdit) (string, error) {
	id, edits, err := u.m.markers.edit(e)
	return id.String(), u.postUnless(edits, cmp.Or(err, u.mayChangeMarker(func(m marker) bool { return m.id == id })))
}

// Unmark deletes the marker with a name or an ID.
func (u User) Unmark(nameOrID string) error {
	edits, err := u.m.markers.remove(nameOrID)
	return u.postUnless(edits, cmp.Or(err, u.mayChangeMarker(func(m marker) bool { return m.is(nameOrID) })))
}

// Shapes lists the areas and lines: ours first, and then by name.
func (m *Member) Shapes() []Shape { return m.shapes.list() }

// EditShape makes or changes a shape, and returns its ID. Only the values that change are sent.
func (u User) EditShape(e ShapeEdit) (string, error) {
	id, edits, err := u.m.shapes.edit(e)
	return id.String(), u.postUnless(edits, cmp.Or(u.mayEditShape(id, e), err))
}

// DeleteShape deletes the shape with a name or an ID.
func (m *Member) DeleteShape(nameOrID string) error { return m.postUnless(m.shapes.remove(nameOrID)) }

func (u User) postUnless(messages []unposted, refusal error) error {
	if err := cmp.Or(u.mayWrite(), refusal); err != nil {
		return err
	}
	return u.m.publisher.postAll(writtenBy(u.phone, messages))
}
