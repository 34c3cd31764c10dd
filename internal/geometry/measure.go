package geometry

import (
	"math"

	"github.com/posse-mesh/posse/beacons"
)

// LengthM returns the length of the line through some places.
func LengthM(line []beacons.Position) (length float64) {
	for i := 1; i < len(line); i++ {
		pl := PlaneAround(line[i-1 : i+1])
		a, b := pl.Point(line[i-1]), pl.Point(line[i])
		length += math.Hypot(b.X-a.X, b.Y-a.Y)
	}
	return length
}

// AreaM2 returns the area within a ring of corners, which must not cross itself.
func AreaM2(ring []beacons.Position) float64 {
	if len(ring) < 3 {
		return 0
	}
	points, twice := PlaneAround(ring).Points(ring), 0.0
	for i, a := range points {
		b := points[(i+1)%len(points)]
		twice += a.X*b.Y - b.X*a.Y
	}
	return math.Abs(twice) / 2
}

// Crossing returns the first corners of two edges of a ring that cross, if any do. Edges that
// only touch do not cross. Its cost grows with the square of the corners.
func Crossing(ring []beacons.Position) (first, second int, crosses bool) {
	if len(ring) < 4 {
		return 0, 0, false
	}
	points := PlaneAround(ring).Points(ring)
	for i, a := range points {
		for j := i + 2; j < len(points); j++ {
			b, c, d := points[i+1], points[j], points[(j+1)%len(points)]
			if side(a, b, c)*side(a, b, d) < 0 && side(c, d, a)*side(c, d, b) < 0 {
				return i, j, true
			}
		}
	}
	return 0, 0, false
}

// side is positive if p is left of the line from a to b, and negative if it is right of it.
func side(a, b, p Point) float64 {
	return float64((b.X-a.X)*(p.Y-a.Y)) - float64((b.Y-a.Y)*(p.X-a.X)) // The conversions forbid a fused multiply, which would miss a zero.
}
