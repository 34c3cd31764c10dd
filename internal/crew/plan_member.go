package crew

import "github.com/posse-mesh/posse/beacons"

// Markers lists the markers by name.
func (m *Member) Markers() []Marker { return m.markers.list() }

// Mark sets or moves a marker. Names that differ only in case are one marker.
func (m *Member) Mark(name string, at beacons.Position) error {
	_, err := m.EditMarker(MarkerEdit{Name: name, At: &at})
	return err
}

// EditMarker makes or changes a marker, and returns its ID.
func (m *Member) EditMarker(e MarkerEdit) (string, error) {
	id, edits, err := m.markers.edit(e)
	return id.String(), m.postUnless(edits, err)
}

// Unmark deletes the marker with a name or an ID.
func (m *Member) Unmark(nameOrID string) error { return m.postUnless(m.markers.remove(nameOrID)) }

// Shapes lists the areas and lines: ours first, and then by name.
func (m *Member) Shapes() []Shape { return m.shapes.list() }

// EditShape makes or changes a shape, and returns its ID. Only the values that change are sent.
func (m *Member) EditShape(e ShapeEdit) (string, error) {
	id, edits, err := m.shapes.edit(e)
	return id.String(), m.postUnless(edits, err)
}

// DeleteShape deletes the shape with a name or an ID.
func (m *Member) DeleteShape(nameOrID string) error { return m.postUnless(m.shapes.remove(nameOrID)) }

func (m *Member) postUnless(messages []unposted, refusal error) error {
	if refusal != nil {
		return refusal
	}
	return m.publisher.postAll(messages)
}

func (m *Member) applyPlanEdit(msg message, e planEdit) {
	m.plan.apply(msg, e)
	m.markers.onPlanEdit(msg, e)
}
