// Package sweep works out the ground that tracks have covered, in and around an area or a line.
//
// A track sweeps all within half a sweep width of it, so its ends are round, and a lone point sweeps
// a disc. Ground that is swept twice counts once.
//
// A share is measured exactly along 500 to 4,096 evenly spaced rows, which run at an odd angle to the
// compass. It is within 0.5 percentage points, unless ruler-straight tracks keep to that angle. The
// limits of package geometry apply to the outline. A step of over 1,000 km is taken for a gap.
// Memory grows with the length of the tracks, and not with the size of the area.
package sweep

import (
	"math"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/geometry"
)

const (
	// marginM is how far a strip is followed after it has ceased to touch the shape.
	marginM = 25
	// maxStepM keeps a step on the far side of the world from being drawn across the plane.
	maxStepM = 1e6
)

// Shape is what is searched.
type Shape struct {
	// Points are valid positions, one at least. An area's last is joined to its first.
	Points []beacons.Position
	Area   bool
	// WidthM is the sweep width, over 0.
	WidthM float64
}

// Equal reports whether two shapes are the same.
func (s Shape) Equal(other Shape) bool {
	return s.Area == other.Area && s.WidthM == other.WidthM && slices.Equal(s.Points, other.Points)
}

// Tally gathers what has been swept of a shape.
type Tally struct {
	shape   Shape
	plane   geometry.Plane
	outline []geometry.Point // an area's ends where it begins
	bounds  box              // of the outline and its surroundings
	rows    rows             // none for a line
	strips  [][]beacons.Position
}

// New returns the tally of a shape that nobody has searched.
func New(s Shape) *Tally {
	t := &Tally{shape: s, plane: geometry.PlaneAround(s.Points)}
	t.outline = t.plane.Points(s.Points)
	if s.Area || len(t.outline) == 1 {
		t.outline = append(t.outline, t.outline[0])
	}
	t.bounds = boxAround(t.outline, t.reachM())
	if s.Area {
		t.rows = newRows(t.outline, s.WidthM)
	}
	return t
}

// reachM is how far from the outline its surroundings end.
func (t *Tally) reachM() float64 { return t.shape.WidthM/2 + marginM }

// Shape returns the shape that the tally is of.
func (t *Tally) Shape() Shape { return t.shape }

// Add sweeps along a line of valid positions, which has no gaps.
func (t *Tally) Add(line []beacons.Position) {
	points := t.plane.Points(line)
	first := 0 // of the run of steps that come near
	for i, p := range points {
		if i+1 < len(points) && t.comesNear(p, points[i+1]) {
			t.rows.sweep(p, points[i+1])
			continue
		}
		if first < i || t.comesNear(p, p) {
			t.rows.sweep(p, p)
			t.addStrips(line[first : i+1])
		}
		first = i + 1
	}
}

func (t *Tally) comesNear(a, b geometry.Point) bool {
	return t.bounds.mayMeet(a, b) && math.Abs(b.X-a.X)+math.Abs(b.Y-a.Y) <= maxStepM
}

// Share returns how much of an area is swept, from 0 to 1. It is 0 for a line.
func (t *Tally) Share() float64 { return t.rows.share() }

// Strips returns the centre lines of what is swept, simplified to within a fifth of the sweep
// width. They end where a strip is 25 m clear of the shape. The caller must not change them.
func (t *Tally) Strips() [][]beacons.Position { return slices.Clone(t.strips) }

// Clone returns a copy, which can be added to without changing t.
func (t *Tally) Clone() *Tally {
	c := *t
	c.rows, c.strips = t.rows.clone(), t.Strips()
	for i, strip := range c.strips {
		c.strips[i] = slices.Clip(strip)
	}
	return &c
}
