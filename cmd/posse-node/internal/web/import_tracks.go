package web

import (
	"cmp"
	"context"
	"fmt"
	"hash/maphash"
	"iter"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/node"
)

// maxTrackNames is the most of one file. Each is a row in everyone's list.
const maxTrackNames = 500

// takeTracks imports a file's tracks, name by name, and adds what came of them to got.
func (in Import) takeTracks(ctx context.Context, n *node.Node, all []*content.Track, got *api.Imported) error {
	var names []string
	named := map[string][]*content.Track{}
	for _, t := range all {
		name := cmp.Or(in.As, fitName(t.Name), in.stem())
		if named[name] == nil {
			names = append(names, name)
		}
		named[name] = append(named[name], t)
	}
	if len(names) > maxTrackNames {
		return refuse(http.StatusBadRequest, "%s: its tracks have %d names, and the limit is %d: give them one, with --as",
			got.Name, len(names), maxTrackNames)
	}
	for _, name := range names {
		if in.Preview {
			got.Tracks = append(got.Tracks, api.TrackName{Name: name})
			continue
		}
		if err := in.takeNamed(ctx, n, name, named[name], got); err != nil && got.Added > 0 {
			return fmt.Errorf("the tracks before %q were taken, and nothing else: %w", name, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (in Import) takeNamed(ctx context.Context, n *node.Node, name string, file []*content.Track, got *api.Imported) error {
	if in.As == "" { // The file may be the crew's own export.
		held, err := namesakesOf(ctx, n, name)
		if err != nil {
			return err
		}
		if file = slices.DeleteFunc(file, held.have); len(file) == 0 {
			got.Tracks = append(got.Tracks, each(held.tracks, trackName)...)
			return nil
		}
	}
	into, added, err := n.ImportTracks(ctx, name, each(file, trackPoints)...)
	got.Added, got.Tracks = got.Added+added, append(got.Tracks, each(into, trackName)...)
	for _, t := range into {
		if t.Name != norm.NFC.String(strings.TrimSpace(name)) {
			got.Notes = append(got.Notes, fmt.Sprintf("A track overlaps in time with another of that name, so it is called “%s”.", t.Name))
		}
	}
	return err
}

func trackPoints(t *content.Track) iter.Seq[node.Point] {
	return func(yield func(node.Point) bool) {
		t.Points(func(p tracks.Point) bool { return yield(node.Point(p)) })
	}
}

// fitName makes a name that a node takes of whatever a file has for one. It may be empty.
func fitName(text string) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, ""), func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	name := norm.NFC.String(strings.Join(words, " "))
	return strings.TrimSpace(strings.ToValidUTF8(name[:min(len(name), crew.MaxName)], ""))
}

// namesakes are the tracks that the crew has under one name, and a hash of each of their points.
type namesakes struct {
	tracks []node.Track
	seed   maphash.Seed
	points map[uint64]struct{}
}

func namesakesOf(ctx context.Context, n *node.Node, name string) (namesakes, error) {
	all, err := n.Tracks(ctx)
	if err != nil {
		return namesakes{}, err
	}
	held := namesakes{seed: maphash.MakeSeed(), points: map[uint64]struct{}{}}
	held.tracks = slices.DeleteFunc(all, func(t node.Track) bool { return fitName(t.Name) != name })
	for _, t := range held.tracks {
		for p, err := range n.Points(ctx, t.ID) {
			if err != nil {
				return namesakes{}, err
			}
			held.points[held.hash(p.Fix)] = struct{}{}
		}
	}
	return held, nil
}

func (held namesakes) hash(fix beacons.Fix) uint64 {
	return maphash.Comparable(held.seed, struct {
		at beacons.Position
		ms int64
	}{fix.Position, fix.Time.UnixMilli()})
}

// have reports whether they have every point of a track.
func (held namesakes) have(t *content.Track) bool {
	for p := range t.Points {
		if _, ok := held.points[held.hash(p.Fix)]; !ok {
			return false
		}
	}
	return true
}
