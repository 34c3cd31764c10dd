package grid

import (
	"errors"
	"fmt"
	"math"

	"github.com/posse-mesh/posse/beacons"
)

// reachM is how far from the crew a short reference is looked for. Letters that
// fit no square so near are a slip, or belong to another grid.
const reachM = 150_000

// ErrShort is the error for a short reference when there is no crew to be near.
var ErrShort = errors.New("a short grid reference is read as the nearest to the crew and its markers, and nobody has a position: " +
	"give the zone and the square too, as in 32T MS 218 556 (national grids, such as the British, are not read)")

// nearest finds the cell that is nearest to anyone in the crew, in any 100 km
// square if square is empty.
func nearest(square string, c cell, crew []beacons.Position) (beacons.Position, error) {
	if len(crew) == 0 {
		return beacons.Position{}, ErrShort
	}
	best, bestM := point{}, float64(reachM)
	for _, member := range crew {
		// Around Svalbard, the next zone is two numbers on.
		for _, step := range []int{0, -1, 1, -2, 2} {
			from := project(member, modulo(zoneOf(member)-1+step, zones)+1)
			closest := from.moved(math.Remainder(c.eastM-from.eastM, squareM), math.Remainder(c.northM-from.northM, squareM))
			for _, at := range closest.around(squareM) {
				awayM := math.Hypot(at.eastM-from.eastM, at.northM-from.northM)
				if awayM < bestM && (square == "" || square == at.square()) && at.inZone(c.sideM) {
					best, bestM = at, awayM
				}
			}
		}
	}
	switch {
	case best != point{}:
		return best.position(), nil
	case square == "":
		return beacons.Position{}, ErrPolar
	}
	return beacons.Position{}, fmt.Errorf("no MGRS square %s is near the crew: give the zone too, as in 32T MS 218 556 "+
		"(national grids, such as the British, are not read)", square)
}

// around returns p, and the eight points that are a step from it.
func (p point) around(stepM float64) (all [9]point) {
	for i := range all {
		all[i] = p.moved(float64(i%3-1)*stepM, float64(i/3-1)*stepM)
	}
	return all
}

// inZone reports whether the cell at p, or one beside it, is in p's zone. The edge of a zone cuts cells.
func (p point) inZone(sideM float64) bool {
	for _, near := range p.around(sideM) {
		if at, err := near.belowPole(); err == nil && zoneOf(at) == p.zone {
			return true
		}
	}
	return false
}
