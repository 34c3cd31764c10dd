package node

import (
	"context"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// Marker is a named place that the whole crew shares.
type Marker struct {
	Name string
	beacons.Position
	// By is who last set it, and Time when, or zero.
	By   string
	Time time.Time
	// ID never changes. Of markers that were given one name apart, all but one have a number added to it.
	ID string
	// Kind is a word in lower case, such as "start", "clue", "hazard" or "base". It may be empty, as may Note.
	Kind, Note string
}

// Markers lists the markers by name.
func (n *Node) Markers() []Marker {
	var all []Marker
	n.driver.Do(func() {
		for _, m := range n.member.Markers() {
			all = append(all, Marker(m))
		}
	})
	return all
}

// Mark sets or moves a marker. Names that differ only in case are one marker, and
// of two edits made apart the later wins.
func (n *Node) Mark(ctx context.Context, name string, at beacons.Position) error {
	return n.decide(ctx, func() error { return n.member.Mark(name, at) })
}

// ImportMarkers sets handed-in markers, and moves none: one whose name is taken by
// a marker elsewhere gets a number, as in "Clue (2)", and a long name is cut. It
// returns the name that each got, or "" for one that was there already. Like
// [Node.Import], it does not wait for [Node.Run].
func (n *Node) ImportMarkers(ctx context.Context, markers []Marker) ([]string, error) {
	var names []string
	var converted []crew.Marker
	for _, m := range markers {
		converted = append(converted, crew.Marker{Name: m.Name, Position: m.Position})
	}
	err := n.decideNow(ctx, func() (err error) {
		names, err = n.member.AddMarkers(converted)
		return err
	})
	if err != nil {
		return nil, err
	}
	return names, nil
}

// Unmark deletes a marker.
func (n *Node) Unmark(ctx context.Context, name string) error {
	return n.decide(ctx, func() error { return n.member.Unmark(name) })
}
