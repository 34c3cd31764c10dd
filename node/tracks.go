package node

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Track names the way that a member or tracker has gone, or one handed in.
type Track struct {
	// ID is a [Person.ID], unless the track was imported.
	ID   string
	Name string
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
func (n *Node) Tracks(ctx context.Context) ([]Track, error) {
	// A full disk must not keep anyone from exporting what is on it.
	if err := n.updateTracks(ctx); err != nil && ctx.Err() == nil && !n.closed.Load() {
		n.cfg.Logger.Warn("the tracks lack their latest points", "err", err)
	}
	keys, err := n.recorder.db.Keys(ctx)
	var all []Track
	for _, key := range keys {
		all = append(all, n.track(key))
	}
	return all, n.explain(ctx, err)
}

func (n *Node) track(key string) Track {
	t := Track{ID: key}
	n.driver.Do(func() { t.Name = n.member.TrackName(key) })
	return t
}

// Points yields the points of the track with an ID, in the order of their fixes.
// An error ends it.
func (n *Node) Points(ctx context.Context, id string) iter.Seq2[Point, error] {
	return func(yield func(Point, error) bool) {
		for p, err := range n.recorder.db.Points(ctx, id) {
			if !yield(Point(p), n.explain(ctx, err)) {
				return
			}
		}
	}
}

// Trails returns the tracks that have points since a time, which may be zero,
// each thinned to at most maxPoints. They may lag by a few seconds.
func (n *Node) Trails(ctx context.Context, since time.Time, maxPoints int) ([]Trail, error) {
	if maxPoints < 2 {
		return nil, invalid(fmt.Errorf("a trail has at least 2 points, not %d", maxPoints))
	}
	trails, err := n.recorder.db.Trails(ctx, since, maxPoints)
	var all []Trail
	for _, t := range trails {
		all = append(all, Trail{n.track(t.Key), t.Segments})
	}
	return all, n.explain(ctx, err)
}

// Import adds a handed-in track under a name, whole or not at all, and returns how
// many of its points were new. The crew gets it at once if the node is running,
// and otherwise when it next runs.
func (n *Node) Import(ctx context.Context, name string, points []Point) (added int, err error) {
	var key string
	if n.driver.Do(func() { key, err = n.member.ImportKey(name) }); err != nil {
		return 0, invalid(err)
	}
	converted := make([]tracks.Point, len(points))
	for i, p := range points {
		converted[i] = tracks.Point(p)
	}
	added, err = n.recorder.db.Import(ctx, key, converted)
	if _, ok := errors.AsType[tracks.Refusal](err); ok {
		return 0, invalid(err)
	}
	if added > 0 {
		n.recorder.note(importNews)
		n.changes.fire()
	}
	return added, n.explain(ctx, err)
}
