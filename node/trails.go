package node

import (
	"context"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Trail is a track thinned for drawing.
type Trail struct {
	Track
	// Segments are oldest first. Nothing is known of the way from one to the next.
	Segments [][]beacons.Fix
}

// Trails returns the tracks that have points since a time, which may be zero,
// each thinned to at most maxPoints. Poor fixes are left out.
func (n *Node) Trails(ctx context.Context, since time.Time, maxPoints int) ([]Trail, error) {
	return n.TrailsFunc(ctx, func(Track) (from, to time.Time) { return since, time.Time{} }, maxPoints)
}

// TrailsFunc is [Node.Trails] with a range of time for each track. Either end may be zero.
func (n *Node) TrailsFunc(ctx context.Context, span func(Track) (from, to time.Time), maxPoints int) (trails []Trail, _ error) {
	o := n.operation()
	if maxPoints < 2 {
		return nil, invalid(fmt.Errorf("a trail has at least 2 points, not %d", maxPoints))
	}
	waiting := o.recorder.waiting()
	err := o.recorder.file.use(func(db *tracks.DB) error {
		keys, err := db.Keys(ctx)
		if err != nil {
			return err
		}
		trails = nil
		for _, t := range n.describeTracks(keys, waiting) {
			from, to := span(t)
			segments, err := db.Trail(ctx, t.ID, tracks.View{
				Since: from, Until: to, MaxPoints: maxPoints, Imported: t.Imported, Unwritten: waiting[t.ID],
			})
			if err != nil {
				return err
			}
			if len(segments) > 0 {
				trails = append(trails, Trail{t, segments})
			}
		}
		return nil
	})
	return trails, n.explain(ctx, err)
}
