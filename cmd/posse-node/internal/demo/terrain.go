package demo

import (
	"math"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
)

// The terrain is invented: a river runs from west to east, with a road along the slope
// to its south. Paths and brooks take turns to lead down from the road. All of it is
// made of functions of metres east and north of the hut, so the search can follow it.

// hut is where the base stands, at the origin of the air's flat map.
var hut = beacons.Position{Lat: 46.585, Lon: 7.961}

const degreeM = 111_195 // of latitude

var lonDegreeM = degreeM * math.Cos(hut.Lat*math.Pi/180)

func position(p air.Place) beacons.Position {
	return beacons.Position{Lat: hut.Lat + p.NorthM/degreeM, Lon: hut.Lon + p.EastM/lonDegreeM}
}

// riverAt and roadAt return how far north each is.
func riverAt(eastM float64) float64 {
	return 720 + 55*math.Sin(eastM/260+0.6) + 18*math.Sin(eastM/83) + 0.05*eastM
}

func roadAt(eastM float64) float64 { return 40 + 45*math.Sin(eastM/330) + 0.06*eastM }

// lanesAt returns how many times spacingM a place is east of the hut, along the road's bends.
// Paths lie at the even numbers, and brooks at the odd.
func lanesAt(p air.Place) float64 { return (p.EastM - bendAt(p.NorthM)) / spacingM }

func bendAt(northM float64) float64 { return 26*math.Sin(northM/150) + 7*math.Sin(northM/47) }

// ground is what there is at one place.
type ground struct {
	heightM float64
	// wood is above zero in woods.
	wood float64
	// The rest are metres from the middle of the nearest of each, with a sign.
	riverM, roadM, brookM, pathM float64
}

func groundAt(p air.Place) ground {
	g := ground{riverM: p.NorthM - riverAt(p.EastM), roadM: p.NorthM - roadAt(p.EastM)}
	lanes := lanesAt(p)
	g.pathM, g.brookM = math.Remainder(lanes, 2)*spacingM, math.Remainder(lanes-1, 2)*spacingM

	// The hills rise from the river, and each brook has cut a ravine into them.
	fromRiverM := math.Hypot(g.riverM, 60) - 60
	slope := 1 - math.Exp(-fromRiverM/420)
	ravine := math.Exp(-math.Hypot(g.brookM, 30)/130) * (1 - smoothstep(700, 1400, fromRiverM))
	hills := noise(p.EastM/900, p.NorthM/900) + noise(p.EastM/370+9, p.NorthM/370)/3 + noise(p.EastM/140, p.NorthM/140+9)/14
	g.heightM = 900 - 0.02*p.EastM + 300*math.Tanh(fromRiverM/2200) + slope*(75*hills-55*ravine)

	g.wood = noise(p.EastM/430+3, p.NorthM/430+7) + noise(p.EastM/130, p.NorthM/130)/2.5 + noise(p.EastM/40, p.NorthM/40)/9 +
		0.6*ravine - 0.1 - 1.5*math.Exp(-math.Abs(g.riverM)/45) - 2*math.Exp(-math.Hypot(p.EastM, p.NorthM)/110)
	return g
}

// noise is smooth, from -1 to 1, and unrelated at points more than 1 apart.
func noise(x, y float64) float64 {
	west, south := math.Floor(x), math.Floor(y)
	corner := func(east, north float64) float64 {
		h := uint32(int32(west+east))*0x9e3779b1 ^ uint32(int32(south+north))*0x85ebca77
		h = (h ^ h>>15) * 0x2c1b3c6d
		return float64(int32(h^h>>13)*0x297a2d39) / (1 << 31)
	}
	along, up := smoothstep(0, 1, x-west), smoothstep(0, 1, y-south)
	return between(between(corner(0, 0), corner(1, 0), along), between(corner(0, 1), corner(1, 1), along), up)
}

func between(a, b, share float64) float64 { return a + (b-a)*share }

// smoothstep rises from 0 to 1 as x goes from one value to another.
func smoothstep(from, to, x float64) float64 {
	t := min(max((x-from)/(to-from), 0), 1)
	return t * t * (3 - 2*t)
}
