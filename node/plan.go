package node

import (
	"context"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// Shape is an area or a line of the crew's plan.
type Shape struct {
	// ID never changes. If members who were out of touch gave shapes the same Name, all but one get a number added.
	ID, Name string
	Outline
	// Assigned are the tracks of those who are to search it: people, or tracks handed in.
	Assigned []Track
	Status   Progress
	// SweepM is the width of the strip that one person is taken to search.
	SweepM float64
	Note   string
	// By is who last changed any of this, and Time when, or zero.
	By   string
	Time time.Time
	// Assignment differs each time that Assigned is set, and AssignedBy is who set it. Both are empty until then.
	Assignment, AssignedBy string
}

// Outline is the ground that a shape covers.
type Outline struct {
	// Area means that the points are corners, of which the last is joined to the first. Otherwise they are a line.
	Area   bool
	Points []beacons.Position
}

// Progress is how far the search of a shape has come.
type Progress string

// The stages of a search.
const (
	Planned   Progress = "planned"
	Searching Progress = "searching"
	Done      Progress = "done"
)

// Plan lists the shapes: those assigned to us or to our trackers first, and then by name.
func (n *Node) Plan() (all []Shape) {
	n.driver.Do(func() {
		for _, s := range n.member.Shapes() {
			all = append(all, publicShape(s))
		}
	})
	return all
}

func publicShape(s crew.Shape) Shape {
	shape := Shape{
		ID: s.ID, Name: s.Name, Outline: Outline(s.Outline), Status: Progress(s.Status), SweepM: s.SweepM, Note: s.Note,
		By: s.By, Time: s.Time, Assignment: s.Assignment, AssignedBy: s.AssignedBy,
	}
	for _, t := range s.Assigned {
		shape.Assigned = append(shape.Assigned, publicTrack(t))
	}
	return shape
}

// ShapeEdit changes the shape with an ID or, without one, that with the name. What is nil stays as it is.
// Members who are out of touch may edit different fields of one shape, and all their edits survive.
// Of two edits to the same field, the later wins.
type ShapeEdit struct {
	// With an ID, a Name renames the shape.
	ID, Name string
	// An Outline makes the shape, if there is none of that name. New makes it anyway, and numbers the name.
	New bool
	// Outline is kept to within a metre. A long one is simplified, within 10 m, and
	// refused if a radio could not carry it even then. So is an area that crosses itself.
	Outline *Outline
	// Assigned has the names or IDs of people, or of tracks that were handed in.
	Assigned *[]string
	Status   *Progress
	// SweepM is from 1 to 1,000, and 20 until it is set.
	SweepM *float64
	// Note has at most 300 bytes.
	Note *string
}

// EditShape makes or changes a shape, whole or not at all. It returns the shape's ID, and how far any new
// outline was moved to suit a radio.
func (u user) EditShape(ctx context.Context, e ShapeEdit) (id string, simplifiedM float64, err error) {
	edit := crew.ShapeEdit{ID: e.ID, Name: e.Name, New: e.New, Note: e.Note}
	edit.Status, edit.SweepM = (*crew.Status)(e.Status), e.SweepM
	if e.Outline != nil {
		fit, err := crew.Outline(*e.Outline).Fit()
		if err != nil {
			return "", 0, invalid(err)
		}
		edit.Outline, simplifiedM = &fit, fit.SimplifiedM
	}
	if e.Assigned != nil {
		keys, err := u.node.searchers(ctx, *e.Assigned)
		if err != nil {
			return "", 0, err
		}
		edit.People = &keys
	}
	id, err = u.node.decideOn(ctx, func() (string, error) { return u.as.EditShape(edit) })
	return id, simplifiedM, err
}

// searchers returns the keys of the tracks that some names stand for. It reads the tracks only if it must.
func (n *Node) searchers(ctx context.Context, names []string) (keys []string, _ error) {
	lookUp := func(others []string) (err error) {
		n.driver.Do(func() { keys, err = n.member.Searchers(names, others) })
		return invalid(err)
	}
	if lookUp(nil) == nil {
		return keys, nil
	}
	all, err := n.Tracks(ctx)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, t := range all {
		others = append(others, t.ID)
	}
	err = lookUp(others)
	return keys, err
}

// DeleteShape deletes the shape with a name or an ID.
func (n *Node) DeleteShape(ctx context.Context, nameOrID string) error {
	return n.decide(ctx, func() error { return n.member.DeleteShape(nameOrID) })
}
