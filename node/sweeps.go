package node

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sweep"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Sweep is the ground that the people of a shape have covered.
type Sweep struct {
	// Share, from 0 to 1, is how much of an area is within half a sweep width of their tracks. It is 0 for a line.
	Share float64
	// Strips are those tracks in and around the shape, simplified. They must not be joined, or changed.
	Strips [][]beacons.Position
}

// Sweeps returns what was swept from one time to another, for each of some shapes of [Node.Plan] and in
// their order. Either time may be zero. A shape's tracks are those assigned, and imported ones that bear
// the name of one of those, with or without a number. Gaps and poor fixes sweep nothing.
func (n *Node) Sweeps(ctx context.Context, shapes []Shape, from, to time.Time) ([]Sweep, error) {
	o := n.operation()
	sweeps := make([]Sweep, len(shapes))
	var assigned []int
	for i, s := range shapes {
		if len(s.Assigned) > 0 && len(s.Points) > 0 && s.SweepM > 0 {
			assigned = append(assigned, i)
		}
	}
	if len(assigned) == 0 {
		return sweeps, nil
	}
	// If this fails, as on a full disk, the sweeps go by the points that are there. The recorder's fixes
	// are read from memory and not written, to spare the disk.
	_ = o.applyStretches(ctx, true)
	now := cmp.Or(n.Status().Date, time.Now())
	err := o.recorder.file.use(func(db *tracks.DB) error {
		keys, err := db.Keys(ctx)
		if err != nil {
			return err
		}
		imports := slices.DeleteFunc(n.describeTracks(keys, nil), func(t Track) bool { return !t.Imported })
		var all []tracks.Assignment
		for _, i := range assigned {
			s := shapes[i]
			all = append(all, tracks.Assignment{
				ID: s.ID, Shape: sweep.Shape{Points: s.Points, Area: s.Area, WidthM: s.SweepM}, Tracks: tracksOf(s.Assigned, imports),
			})
		}
		swept, err := db.Sweeps(ctx, all, tracks.Span{From: from, To: to}, now, o.recorder.batch)
		for i, s := range swept {
			sweeps[assigned[i]] = Sweep(s)
		}
		return err
	})
	return sweeps, n.explain(ctx, err)
}

// tracksOf returns the tracks that count for those assigned. imports are all that have not been removed.
func tracksOf(assigned, imports []Track) (all []tracks.Track) {
	for _, a := range assigned {
		if !a.Imported {
			all = append(all, tracks.Track{Key: a.ID})
		}
	}
	for _, t := range imports {
		file := crew.Track{Name: t.Name, Imported: true}
		if slices.ContainsFunc(assigned, func(a Track) bool { return a.ID == t.ID || file.HandedInBy(a.Name) }) {
			all = append(all, tracks.Track{Key: t.ID, Imported: true})
		}
	}
	return all
}
