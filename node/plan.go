package node

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Shape is an area or a line of the crew's plan.
type Shape struct {
	// ID never changes. Of shapes that were given one name apart, all but one have a number added to it.
	ID, Name string
	Outline
	// Assigned are the tracks of those who are to search it: people, or tracks handed in.
	Assigned []Track
	Status   Progress
	// SweepM is the width of the strip that one person is taken to search.
	SweepM float64
	Note   string
	// By is who last changed any of this, and Time when, or zero.
	By   string
	Time time.Time
	// Assignment differs each time that Assigned is set, and AssignedBy is who set it. Both are empty until then.
	Assignment, AssignedBy string
}

// Outline is the ground that a shape covers.
type Outline struct {
	// Area means that the points are corners, of which the last is joined to the first. Otherwise they are a line.
	Area   bool
	Points []beacons.Position
}

// Progress is how far the search of a shape has come.
type Progress string

// The stages of a search.
const (
	Planned   Progress = "planned"
	Searching Progress = "searching"
	Done      Progress = "done"
)

// Plan is markers and shapes that are handed in together.
type Plan struct {
	// Of a marker, the name, position, kind and note count.
	Markers []Marker
	// Of a shape, the name, outline, status and note count.
	Shapes []Shape
}

// PlanImport is what comes of a [Plan], item by item and in its order.
type PlanImport struct {
	Markers, Shapes []Imported
	// RadioTime is about how long the new ones take to reach the crew by radio alone.
	RadioTime time.Duration
}

// Imported is what comes of one marker or shape.
type Imported struct {
	// Name is the one that it gets. It is empty if the crew has it already, or it is left out.
	Name string
	// SimplifiedM is how far its outline moved, to suit a radio.
	SimplifiedM float64
	// Err says why it is left out.
	Err error
}
