package place

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/beacons"
)

// farM is beyond a day's walk, and under what a slip of one degree costs in most of the world.
const farM = 50_000

// Far returns a warning if p is far from all of the crew's positions, and else "".
// It names the usual slip, if one would put p among them.
func Far(p beacons.Position, crew []beacons.Position) string {
	if len(crew) == 0 || nearestM(p, crew) <= farM {
		return ""
	}
	warning := fmt.Sprintf("That is far from the whole crew: the nearest is %.0f km away.", nearestM(p, crew)/1000)
	slips := []beacons.Position{
		{Lat: p.Lon, Lon: p.Lat}, {Lat: -p.Lat, Lon: p.Lon}, {Lat: p.Lat, Lon: -p.Lon}, {Lat: -p.Lat, Lon: -p.Lon},
	}
	for _, meant := range slips {
		if meant.Validate() == nil && nearestM(meant, crew) <= farM {
			return fmt.Sprintf("%s Did you mean %s?", warning, Text(meant))
		}
	}
	return warning
}

func nearestM(p beacons.Position, crew []beacons.Position) float64 {
	return p.DistanceM(slices.MinFunc(crew, func(a, b beacons.Position) int { return cmp.Compare(p.DistanceM(a), p.DistanceM(b)) }))
}
