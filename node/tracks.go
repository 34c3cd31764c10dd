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
			last = p.Time
			if !yield(Point(p), n.explain(ctx, err)) || err != nil {
				return
			}
		}
		// On a full disk, the latest stay unwritten.
		slices.SortFunc(waiting, func(a, b beacons.Fix) int { return a.Time.Compare(b.Time) })
		for _, fix := range waiting {
			if fix.Time.Truncate(time.Millisecond).After(last) {
				last = fix.Time
				if !yield(Point{Fix: fix}, nil) {
					return
				}
			}
		}
	}
}
