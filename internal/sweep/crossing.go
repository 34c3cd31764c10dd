package sweep

import (
	"math"
	"slices"

	"github.com/posse-mesh/posse/internal/geometry"
)

// Everything is measured along lines of constant Y, in a plane that has been turned to suit.

// interval is a part of such a line. It is empty unless from is less than to.
type interval struct{ from, to float64 }

// turn is a direction, as a vector of length 1.
type turn geometry.Point

// of returns where p lies once the plane is turned so that the direction is the X axis.
func (t turn) of(p geometry.Point) geometry.Point {
	return geometry.Point{X: p.X*t.X + p.Y*t.Y, Y: p.Y*t.X - p.X*t.Y}
}

func (t turn) ofAll(points []geometry.Point) []geometry.Point {
	turned := make([]geometry.Point, len(points))
	for i, p := range points {
		turned[i] = t.of(p)
	}
	return turned
}

// heading returns the direction from a to b, which is east if they are one point, and their distance.
func heading(a, b geometry.Point) (turn, float64) {
	length := math.Hypot(b.X-a.X, b.Y-a.Y)
	if length == 0 {
		return turn{X: 1}, 0
	}
	return turn{(b.X - a.X) / length, (b.Y - a.Y) / length}, length
}

// within returns the parts of a line that lie in a closed ring, in order.
func within(ring []geometry.Point, y float64) (parts []interval) {
	var xs []float64
	for i, b := range ring[1:] {
		if a := ring[i]; (a.Y <= y) != (b.Y <= y) {
			xs = append(xs, a.X+(b.X-a.X)*(y-a.Y)/(b.Y-a.Y))
		}
	}
	slices.Sort(xs)
	for pair := range slices.Chunk(xs, 2) {
		parts = append(parts, interval{pair[0], pair[1]})
	}
	return parts
}

// capsule is all within a radius of the segment from a to b, of which a has the lesser Y.
type capsule struct {
	a, b   geometry.Point
	radius float64
	left   geometry.Point // from the segment to its side of lesser X
}

func newCapsule(a, b geometry.Point, radius float64) capsule {
	if a.Y > b.Y {
		a, b = b, a
	}
	along, _ := heading(a, b)
	return capsule{a, b, radius, geometry.Point{X: -along.Y * radius, Y: along.X * radius}}
}

// at returns the part of a line that lies in the capsule.
func (c *capsule) at(y float64) interval {
	if y <= c.a.Y-c.radius || y >= c.b.Y+c.radius {
		return interval{}
	}
	return interval{c.edge(y, 1), c.edge(y, -1)}
}

// edge returns the X at which a line meets the left edge, for side 1, or the right, for -1.
// From least Y to most, an edge is an arc around a, a straight side, and an arc around b.
func (c *capsule) edge(y, side float64) float64 {
	centre := c.a
	switch beside := y - side*c.left.Y; {
	case beside >= c.b.Y:
		centre = c.b
	case beside > c.a.Y:
		return c.a.X + (c.b.X-c.a.X)*(beside-c.a.Y)/(c.b.Y-c.a.Y) + side*c.left.X
	}
	return centre.X - side*math.Sqrt(max(0, c.radius*c.radius-(y-centre.Y)*(y-centre.Y)))
}

// box is a rectangle, by its corners of least and most X and Y.
type box struct{ least, most geometry.Point }

func boxAround(points []geometry.Point, margin float64) box {
	b := box{points[0], points[0]}
	for _, p := range points {
		b.least = geometry.Point{X: min(b.least.X, p.X-margin), Y: min(b.least.Y, p.Y-margin)}
		b.most = geometry.Point{X: max(b.most.X, p.X+margin), Y: max(b.most.Y, p.Y+margin)}
	}
	return b
}

// mayMeet is false if both of two points lie beyond one side of the box.
func (b box) mayMeet(p, q geometry.Point) bool {
	return max(p.X, q.X) >= b.least.X && min(p.X, q.X) <= b.most.X && max(p.Y, q.Y) >= b.least.Y && min(p.Y, q.Y) <= b.most.Y
}
