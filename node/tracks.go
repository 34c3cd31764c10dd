package node

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Track names the way that a member or tracker has gone, or one handed in.
type Track struct {
	// ID is a [Person.ID], unless the track was imported.
	ID   string
	Name string
	// Ours is true of our own track, our trackers' and those handed in to us.
	Imported, Ours bool
}

// Point is one fix of a track. An imported one may have no time.
type Point struct {
	beacons.Fix
	// Break says that the recorder began a new segment at this point.
	Break bool
}

// Trail is a track thinned for drawing.
type Trail struct {
	Track
	// Segments are oldest first. Nothing is known of the way from one to the next.
	Segments [][]beacons.Fix
}

// Tracks lists every track, having first written all that the node has heard.
// Another member's track is its beacons until an IP link brings the rest.
func (n *Node) Tracks(ctx context.Context) (all []Track, _ error) {
	o := n.operation()
	err := o.recorder.file.use(func(db *tracks.DB) error {
		// A full disk must not keep anyone from exporting what is on it.
		if err := o.updateTracks(ctx); err != nil && ctx.Err() == nil && !n.closed.Load() {
			n.cfg.Logger.Warn("the tracks cannot be written, and may lack their latest points", "err", err)
		}
		keys, err := db.Keys(ctx)
		all = n.describeTracks(keys, o.recorder.waiting())
		return err
	})
	return all, n.explain(ctx, err)
}

// describeTracks lists those that are written or waiting to be, and not removed.
func (n *Node) describeTracks(written []string, waiting map[string][]beacons.Fix) (all []Track) {
	keys := slices.AppendSeq(written, maps.Keys(waiting))
	slices.Sort(keys)
	n.driver.Do(func() {
		for _, key := range slices.Compact(keys) {
			if t := n.member.Track(key); !t.Removed {
				all = append(all, publicTrack(t))
			}
		}
	})
	return all
}

func publicTrack(t crew.Track) Track {
	return Track{ID: t.Key, Name: t.Name, Imported: t.Imported, Ours: t.Ours}
}

// Points yields the points of the track with an ID, in the order of their fixes.
// An error ends it.
func (n *Node) Points(ctx context.Context, id string) iter.Seq2[Point, error] {
	o := n.operation()
	return func(yield func(Point, error) bool) {
		db, waiting := o.recorder.file.db(), o.recorder.waiting()[id]
		var last time.Time
		for p, err := range db.Points(ctx, id) {
			if replaced, _ := o.recorder.file.mend(db, err); replaced {
				err = fmt.Errorf("%w; it is set aside, and the tracks will be rebuilt: try again", err)
			}
			if last = p.Time; !yield(Point(p), n.explain(ctx, err)) || err != nil {
				return
			}
		}
		// On a full disk, the latest stay unwritten.
		slices.SortFunc(waiting, func(a, b beacons.Fix) int { return a.Time.Compare(b.Time) })
		for _, fix := range waiting {
			if fix.Time.Truncate(time.Millisecond).After(last) {
				if last = fix.Time; !yield(Point{Fix: fix}, nil) {
					return
				}
			}
		}
	}
}

// Trails returns the tracks that have points since a time, which may be zero,
// each thinned to at most maxPoints. Poor fixes are left out.
func (n *Node) Trails(ctx context.Context, since time.Time, maxPoints int) ([]Trail, error) {
	return n.TrailsFunc(ctx, func(Track) time.Time { return since }, maxPoints)
}

// TrailsFunc is [Node.Trails] with a time for each track.
func (n *Node) TrailsFunc(ctx context.Context, since func(Track) time.Time, maxPoints int) ([]Trail, error) {
	return n.trails(ctx, since, time.Time{}, maxPoints)
}

// TrailsBetween is [Node.Trails] up to a second time, which may be zero too.
func (n *Node) TrailsBetween(ctx context.Context, from, to time.Time, maxPoints int) ([]Trail, error) {
	return n.trails(ctx, func(Track) time.Time { return from }, to, maxPoints)
}

func (n *Node) trails(ctx context.Context, since func(Track) time.Time, until time.Time, maxPoints int) (trails []Trail, _ error) {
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
			segments, err := db.Trail(ctx, t.ID, tracks.View{
				Since: since(t), Until: until, MaxPoints: maxPoints, Imported: t.Imported, Unwritten: waiting[t.ID],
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
