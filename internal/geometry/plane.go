// Package geometry measures and simplifies outlines on the ground.
//
// It suits what a crew can search. Lengths and areas are on the WGS 84 ellipsoid, and within 0.1%
// for an outline up to 100 km across that lies below latitude 80. An outline may cross longitude
// 180, and may not go round a pole.
package geometry

import (
	"math"

	"github.com/posse-mesh/posse/beacons"
)

// WGS 84.
const (
	equatorRadiusM = 6378137
	eccentricity2  = 0.00669437999014
)

const radians = math.Pi / 180

// Point is metres east and north of the origin of a [Plane].
type Point struct{ X, Y float64 }

// Plane is a flat map of the ground near an origin. Meridians and parallels are straight in it,
// so its east-west scale is off by about tan(latitude) × 0.016% for each km north or south.
type Plane struct {
	origin        beacons.Position
	eastM, northM float64 // in a degree
}

// PlaneAround returns the plane whose origin is the middle of some places' bounds. There must be one at least.
func PlaneAround(places []beacons.Position) Plane {
	first := places[0]
	south, north, west, east := first.Lat, first.Lat, 0.0, 0.0
	for _, p := range places {
		lon := wrap(p.Lon - first.Lon)
		south, north, west, east = min(south, p.Lat), max(north, p.Lat), min(west, lon), max(east, lon)
	}
	origin := beacons.Position{Lat: (south + north) / 2, Lon: wrap(first.Lon + (west+east)/2)}
	sin, cos := math.Sincos(origin.Lat * radians)
	w := math.Sqrt(1 - eccentricity2*sin*sin)
	return Plane{origin, equatorRadiusM / w * cos * radians, equatorRadiusM * (1 - eccentricity2) / (w * w * w) * radians}
}

// Point returns where a place lies in the plane.
func (pl Plane) Point(p beacons.Position) Point {
	return Point{wrap(p.Lon-pl.origin.Lon) * pl.eastM, (p.Lat - pl.origin.Lat) * pl.northM}
}

// Points is [Plane.Point] for each of some places.
func (pl Plane) Points(places []beacons.Position) []Point {
	points := make([]Point, len(places))
	for i, p := range places {
		points[i] = pl.Point(p)
	}
	return points
}

// wrap returns a longitude between -180 and 180.
func wrap(degrees float64) float64 { return math.Remainder(degrees, 360) }

// DistanceTo returns how far p is from the nearest point of the segment from a to b.
func (p Point) DistanceTo(a, b Point) float64 {
	dx, dy, along := b.X-a.X, b.Y-a.Y, 0.0
	if a != b {
		along = min(max(((p.X-a.X)*dx+(p.Y-a.Y)*dy)/(dx*dx+dy*dy), 0), 1)
	}
	x, y := p.X-a.X-along*dx, p.Y-a.Y-along*dy
	return math.Sqrt(x*x + y*y)
}
