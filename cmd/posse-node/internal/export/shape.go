package export

import (
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/geometry"
)

// Shape is an area or a line of the plan.
type Shape struct {
	ID, Name string
	Kind     api.ShapeKind
	// Points are two at least. An area's last is not a repeat of its first.
	Points []beacons.Position
	// Status is "planned", "searching" or "done".
	Status   string
	Assigned []string
	SweepM   float64
	Note     string
}

// trackColour and statusColours are red, green and blue, in hex.
const trackColour = "d81b60"

var statusColours = map[string]string{"planned": "1565c0", "searching": "ef6c00", "done": "2e7d32"}

// outline returns a line's points, or an area's as a closed ring that runs counterclockwise.
func (s Shape) outline() []beacons.Position {
	if s.Kind != api.Area {
		return s.Points
	}
	ring := append(slices.Clone(s.Points), s.Points[0])
	points, twiceArea := geometry.PlaneAround(ring).Points(ring), 0.0
	for i, b := range points[1:] {
		twiceArea += points[i].X*b.Y - b.X*points[i].Y
	}
	if twiceArea < 0 {
		slices.Reverse(ring)
	}
	return ring
}
