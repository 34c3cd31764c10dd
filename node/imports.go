package node

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Import is [Node.ImportTracks] for one track.
func (n *Node) Import(ctx context.Context, name string, points []Point) (added int, err error) {
	_, added, err = n.ImportTracks(ctx, name, slices.Values(points))
	return added, err
}

// ImportTracks adds handed-in tracks under a name, whole or not at all. It reads
// each more than once. One that overlaps in time with another of that name gets
// a number, as in "Team 3 (2)". It returns the tracks that now hold them, and how
// many of their points were new.
//
// The crew gets them at once if the node is running, and otherwise when it next runs.
func (n *Node) ImportTracks(ctx context.Context, name string, all ...iter.Seq[Point]) (into []Track, added int, err error) {
	o := n.operation()
	if o.entry.Last != 0 {
		return nil, 0, ErrStopped
	}
	o.recorder.importing.Lock()
	defer o.recorder.importing.Unlock()
	var converted []iter.Seq[tracks.Point]
	for _, track := range all {
		converted = append(converted, func(yield func(tracks.Point) bool) {
			track(func(p Point) bool { return yield(tracks.Point(p)) })
		})
	}
	var targets []crew.Track
	var counts map[string]int
	err = o.recorder.file.use(func(db *tracks.DB) (err error) {
		if targets, err = o.importTargets(ctx, db, name); err != nil {
			return err
		}
		var keys []string
		for _, t := range targets {
			keys = append(keys, t.Key)
		}
		counts, err = db.Import(ctx, keys, converted...)
		return err
	})
	if _, ok := errors.AsType[tracks.Refusal](err); ok {
		return nil, 0, invalid(err)
	} else if err != nil {
		return nil, 0, n.explain(ctx, err)
	}
	for _, t := range targets {
		if count, used := counts[t.Key]; used {
			into, added = append(into, publicTrack(t)), added+count
		}
	}
	if added == 0 {
		return into, 0, nil
	}
	o.recorder.note(importNews)
	defer n.changes.fire()
	return into, added, n.nameImports(ctx, into)
}

func (o *operation) importTargets(ctx context.Context, db *tracks.DB, name string) (targets []crew.Track, err error) {
	if err := o.updateTracks(ctx); err != nil {
		return nil, err
	}
	keys, err := db.Keys(ctx)
	if err != nil {
		return nil, err
	}
	o.driver.Do(func() { targets, err = o.member.ImportTargets(name, keys) })
	return targets, invalid(err)
}

// nameImports gives new tracks their names where those differ from the ones in their keys, as
// when a track that was since renamed or removed still has the key.
func (n *Node) nameImports(ctx context.Context, imports []Track) error {
	for _, t := range imports {
		var held crew.Track
		if n.driver.Do(func() { held = n.member.Track(t.ID) }); held.Name == t.Name || held.Removed {
			continue
		}
		if err := n.decideNow(ctx, func() error { return n.member.RenameTrack(t.ID, t.Name) }); err != nil {
			return err
		}
	}
	return nil
}

// RenameTrack gives an imported track, whoever took it in, another name for the
// whole crew. Like [Node.Import], it does not wait for [Node.Run].
func (n *Node) RenameTrack(ctx context.Context, id, name string) error {
	return n.editTrack(ctx, id, func() error { return n.member.RenameTrack(id, name) })
}

// RemoveTrack takes an imported track out of the whole crew's [Node.Tracks] and
// [Node.Trails]. Like [Node.Import], it does not wait for [Node.Run].
func (n *Node) RemoveTrack(ctx context.Context, id string) error {
	return n.editTrack(ctx, id, func() error { return n.member.RemoveTrack(id) })
}

func (n *Node) editTrack(ctx context.Context, id string, edit func() error) error {
	all, err := n.Tracks(ctx)
	if err != nil {
		return err
	}
	switch i := slices.IndexFunc(all, func(t Track) bool { return t.ID == id }); {
	case i < 0:
		return invalid(fmt.Errorf("there is no track with the id %q", id))
	case !all[i].Imported:
		return invalid(fmt.Errorf("the track of %q was not imported, so it cannot be renamed or removed", all[i].Name))
	}
	return n.decideNow(ctx, edit)
}
