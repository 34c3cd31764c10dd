package sweep

import (
	"cmp"
	"math"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/geometry"
)

const (
	// tolerance is how far a strip's centre line may be from the track, in sweep widths.
	tolerance = 0.2
	// simplifySteps are simplified at once, since that can cost their square.
	simplifySteps = 256
	// recentStrips are searched for one that a line carries on.
	recentStrips = 64
)

// addStrips adds the parts of a line that are in or near the shape.
func (t *Tally) addStrips(line []beacons.Position) {
	if len(line) == 1 {
		t.addStep(line[0], line[0])
	}
	for first := 0; first < len(line)-1; first += simplifySteps {
		kept, _ := geometry.Simplify(line[first:min(first+simplifySteps+1, len(line))], tolerance*t.shape.WidthM)
		for i, b := range kept[1:] {
			t.addStep(kept[i], b)
		}
	}
}

func (t *Tally) addStep(a, b beacons.Position) {
	for _, part := range t.nearParts(t.plane.Point(a), t.plane.Point(b)) {
		from, to := between(a, b, part.from), between(a, b, part.to)
		if strip := t.stripEndingAt(from); from != to {
			*strip = append(*strip, to)
		}
	}
}

// stripEndingAt begins a new strip, unless a recent one ends at a place.
func (t *Tally) stripEndingAt(p beacons.Position) *[]beacons.Position {
	for i := len(t.strips) - 1; i >= max(0, len(t.strips)-recentStrips); i-- {
		if strip := t.strips[i]; strip[len(strip)-1] == p {
			return &t.strips[i]
		}
	}
	t.strips = append(t.strips, []beacons.Position{p})
	return &t.strips[len(t.strips)-1]
}

// nearParts returns the parts of a step that are in or near the shape, in order, from 0 at a to 1 at b.
func (t *Tally) nearParts(a, b geometry.Point) (near []interval) {
	along, length := heading(a, b)
	start, outline := along.of(a), along.ofAll(t.outline)
	var parts []interval
	if t.shape.Area {
		parts = within(outline, start.Y)
	}
	for i, corner := range outline[1:] {
		c := newCapsule(outline[i], corner, t.reachM())
		if part := c.at(start.Y); part.from < part.to {
			parts = append(parts, part)
		}
	}
	slices.SortFunc(parts, func(p, q interval) int { return cmp.Compare(p.from, q.from) })
	length = max(length, 1e-6) // A lone point is a very short step.
	for _, part := range parts {
		from, to := max((part.from-start.X)/length, 0), min((part.to-start.X)/length, 1)
		if last := len(near) - 1; last >= 0 && from <= near[last].to {
			near[last].to = max(near[last].to, to)
		} else if from < to {
			near = append(near, interval{from, to})
		}
	}
	return near
}

// between returns the place that lies a fraction of the way from a to b.
func between(a, b beacons.Position, fraction float64) beacons.Position {
	if fraction == 1 {
		return b
	}
	east := math.Remainder(b.Lon-a.Lon, 360)
	return beacons.Position{Lat: a.Lat + fraction*(b.Lat-a.Lat), Lon: math.Remainder(a.Lon+fraction*east, 360)}
}
