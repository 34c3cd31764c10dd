package node

import (
	"context"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Marker is a named place that the whole crew shares.
type Marker struct {
	Name string
	beacons.Position
	// By is who last set it, and Time when, or zero.
	By   string
	Time time.Time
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

// Unmark deletes a marker.
func (n *Node) Unmark(ctx context.Context, name string) error {
	return n.decide(ctx, func() error { return n.member.Unmark(name) })
}
