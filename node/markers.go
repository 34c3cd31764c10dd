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
	// ID never changes. If members who were out of touch gave markers the same Name, all but one get a number added.
	ID string
	// Kind is a word in lower case, such as "start", "clue", "hazard" or "base". It may be empty, as may Note.
	Kind, Note string
	// ByID is the [Person.ID] of By.
	ByID string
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

// MarkerEdit changes the marker with an ID or, without one, that with the name. What is nil stays as it is.
type MarkerEdit struct {
	ID, Name string
	// At makes the marker, if there is none of that name. New makes it anyway, and numbers the name.
	// One made with New, a Kind or a Note stays apart from any that another member gives that name meanwhile.
	New bool
	At  *beacons.Position
	// Kind has at most 20 bytes, and Note 300.
	Kind, Note *string
}

// EditMarker makes or changes a marker, and returns its ID.
func (u user) EditMarker(ctx context.Context, e MarkerEdit) (id string, _ error) {
	return u.node.decideOn(ctx, func() (string, error) { return u.as.EditMarker(crew.MarkerEdit(e)) })
}

// Unmark deletes the marker with a name or an ID.
func (u user) Unmark(ctx context.Context, name string) error {
	return u.node.decide(ctx, func() error { return u.as.Unmark(name) })
}
