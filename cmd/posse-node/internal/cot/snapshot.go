// Package cot speaks Cursor on Target, the XML of TAK apps. A [Feed] sends the crew's map to one
// address. A [Server] takes connections from the apps, and is a bridge to their users.
package cot

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Snapshot is all that TAK should show. What leaves it is cancelled or deleted there.
type Snapshot struct {
	People  []Person
	Markers []Marker
	Shapes  []Shape
}

// Person is a member, a tracker or a guest.
type Person struct {
	// ID is stable, distinct and printable.
	ID, Name string
	// Fix is zero if there is none. Then a feed shows only an SOS.
	Fix beacons.Fix
	// Reported is when a position was reported, if nobody knows when it was measured.
	// Unless it is zero, Fix.Time is not used.
	Reported time.Time
	// SOS is true from raising until cancelling. SOSText may be empty.
	SOS     bool
	SOSText string
}

// Marker is a named place.
type Marker struct {
	// ID is stable, distinct and printable.
	ID, Name string
	beacons.Position
	// ByID is the ID of the person who last set it. It may be empty, as may Note.
	ByID, Note string
}

// Shape is an area or a line of the plan.
type Shape struct {
	// ID is stable, distinct and printable.
	ID, Name string
	// Area means that the last point is joined to the first.
	Area bool
	// Points are at least two, or the shape is left out.
	Points []beacons.Position
	// Remark is for people to read: the status, and who is to search it.
	Remark string
}

// events returns all that s may show. With chat, each person is a contact, even one who has no position.
func (s Snapshot) events(chat bool) (all []event) {
	for _, p := range s.People {
		switch {
		case p.Fix.Validate() == nil:
			all = append(all, p.event(chat), p.lastKnown())
		case chat:
			all = append(all, p.unplaced())
		}
		if p.SOS {
			all = append(all, p.alarm())
		}
	}
	for _, m := range s.Markers {
		all = append(all, m.event())
	}
	for _, shape := range s.Shapes {
		if len(shape.Points) >= 2 {
			all = append(all, shape.event())
		}
	}
	return all
}
