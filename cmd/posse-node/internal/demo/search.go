package demo

import (
	"context"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/node"
)

// sector is the ground between a path and a brook, in a band that runs along the valley.
type sector struct {
	// west is its western edge, as [lanesAt] counts.
	west         float64
	south, north func(eastM float64) float64
}

// beside is an edge some way north of the road or the river, which it would otherwise hide on the map.
func beside(course func(float64) float64, northM float64) func(float64) float64 {
	return func(eastM float64) float64 { return course(eastM) + northM }
}

// belowRoad is a sector between the road and the river.
func belowRoad(west float64) sector { return sector{west, beside(roadAt, 18), beside(riverAt, -30)} }

// aboveRoad is one that reaches up the slope from the road.
func aboveRoad(west float64) sector { return sector{west, beside(roadAt, -320), beside(roadAt, -18)} }

// at returns the place that is some share of the way across, to the east, and up, to the north.
func (s sector) at(across, up float64) air.Place {
	straightM := (s.west + across) * spacingM
	p := air.Place{EastM: straightM}
	for range 3 { // East depends on north, and north on east, but both only a little.
		p.NorthM = between(s.south(p.EastM), s.north(p.EastM), up)
		p.EastM = straightM + bendAt(p.NorthM)
	}
	return p
}

func (s sector) outline() *node.Outline {
	const cornersPerSide = 6
	var sides [4][]beacons.Position
	for i := range cornersPerSide {
		share := float64(i) / cornersPerSide
		for side, p := range []air.Place{s.at(share, 0), s.at(1, share), s.at(1-share, 1), s.at(0, 1-share)} {
			sides[side] = append(sides[side], position(p))
		}
	}
	return &node.Outline{Area: true, Points: slices.Concat(sides[:]...)}
}

// dogTeam is a track that was handed in, and dogSector what it has searched.
const dogTeam = "Dog team"

var dogSector = aboveRoad(-2)

var markers = []struct {
	name, kind, note string
	at               air.Place
}{
	{"Hut", "base", "Ana has the plan, and the spare batteries.", air.Place{}},
	{"Last seen", "start", "Left the road here yesterday, in a red jacket.", air.Place{EastM: 480, NorthM: roadAt(480)}},
	{"Red glove", "clue", "A left glove, dry. Cho left it where it lay.", sectorOf(1).at(0.2, 0.2)},
}

// plan gives each walker a sector, and the map what else a morning's search would have left on it.
func (c *Crew) plan(ctx context.Context) error {
	shapes := []node.ShapeEdit{
		{Name: "E", Outline: dogSector.outline(), Assigned: &[]string{dogTeam}, Status: new(node.Done), SweepM: new(60.0)},
		{Name: "F", Outline: aboveRoad(1).outline(), Note: new("Steep near the brook. Next, if the river bank gives nothing.")},
	}
	for i, m := range c.line {
		shapes = append(shapes, node.ShapeEdit{
			Name: string(rune('A' + i)), Outline: sectorOf(i).outline(),
			Assigned: &[]string{m.name}, Status: new(node.Searching), SweepM: new(45.0),
		})
	}
	for _, shape := range shapes {
		if _, _, err := c.base.EditShape(ctx, shape); err != nil {
			return err
		}
	}
	for _, m := range markers {
		edit := node.MarkerEdit{Name: m.name, At: new(position(m.at)), Kind: &m.kind, Note: &m.note}
		if _, err := c.base.EditMarker(ctx, edit); err != nil {
			return err
		}
	}
	return nil
}
