package geometry

import "github.com/posse-mesh/posse/beacons"

// Simplify drops points of a line, so that none lay further than a tolerance from what is left.
// It keeps both ends, and returns how far the furthest lay. It is Douglas and Peucker's method,
// whose cost grows at worst with the points given times those kept.
func Simplify(line []beacons.Position, toleranceM float64) (kept []beacons.Position, offM float64) {
	return SimplifyTo(line, toleranceM, len(line))
}

// SimplifyTo is [Simplify], but gives up and returns nil once it must keep more than most points, which is 2 at least.
func SimplifyTo(line []beacons.Position, toleranceM float64, most int) (kept []beacons.Position, offM float64) {
	if len(line) < 3 {
		return line, 0
	}
	points := PlaneAround(line).Points(line)
	kept = append(kept, line[0])
	for from, ends := 0, []int{len(line) - 1}; len(ends) > 0; {
		if len(kept)+len(ends) > most {
			return nil, 0
		}
		to := ends[len(ends)-1]
		if i, distance := furthest(points, from, to); distance > toleranceM {
			ends = append(ends, i)
		} else {
			kept, offM, from, ends = append(kept, line[to]), max(offM, distance), to, ends[:len(ends)-1]
		}
	}
	return kept, offM
}

// furthest finds the point between two others that is furthest from the segment which joins them.
func furthest(points []Point, from, to int) (index int, distance float64) {
	for i := from + 1; i < to; i++ {
		if d := points[i].DistanceTo(points[from], points[to]); d > distance {
			index, distance = i, d
		}
	}
	return index, distance
}
