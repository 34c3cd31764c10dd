package crew

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Shape is an area or a line of the plan.
type Shape struct {
	ID, Name string
	Outline
	// Assigned are the tracks of those who are to search it.
	Assigned []Track
	Status   Status
	SweepM   float64
	Note     string
	// By is who last changed it, and Time when, or zero.
	By   string
	Time time.Time
	// Assignment differs each time that Assigned is set, and AssignedBy is who set it.
	Assignment, AssignedBy string
}

// Ours reports whether the shape is assigned to us, or to a tracker of ours.
func (s Shape) Ours() bool {
	return slices.ContainsFunc(s.Assigned, func(t Track) bool { return t.Ours && !t.Imported })
}

// maxShapes caps the shapes that a member makes. It still accepts more from others, who may have been out of touch.
const maxShapes = 1000

var errTooManyShapes = fmt.Errorf("a plan has at most %d areas and lines", maxShapes)

// shapes reads and edits the items of the plan that have an outline. It has no state of its own.
type shapes struct {
	rand   *rand.Rand
	plan   *plan
	roster *roster
	tracks *tracks
}

// names lists the shapes that are not deleted, in the order in which they were named.
func (ss *shapes) names() ([]naming, takenNames) {
	var all []naming
	named := map[itemID]time.Time{}
	for id := range ss.plan.items {
		name := ss.plan.value(id, fieldName)
		if name.data != nil && ss.plan.value(id, fieldOutline).data != nil && !isSet(ss.plan.value(id, fieldDeleted).data) {
			all, named[id] = append(all, naming{id: id, name: string(name.data)}), name.time
		}
	}
	slices.SortFunc(all, func(a, b naming) int {
		return cmp.Or(named[a.id].Compare(named[b.id]), bytes.Compare(a.id[:], b.id[:]))
	})
	return all, labelAll(all, func(n *naming) *naming { return n })
}

func isSet(flag []byte) bool { return len(flag) > 0 && flag[0] != 0 }

// list puts ours first, and then goes by name.
func (ss *shapes) list() []Shape {
	names, _ := ss.names()
	sortByName(names, func(n naming) string { return n.label })
	var ours, others []Shape
	for _, n := range names {
		if s := ss.describe(n); s.Ours() {
			ours = append(ours, s)
		} else {
			others = append(others, s)
		}
	}
	return append(ours, others...)
}

func (ss *shapes) describe(n naming) Shape {
	values := map[field]fieldValue{}
	var latest fieldValue
	for _, f := range sortedKeys(ss.plan.items[n.id]) {
		values[f] = ss.plan.value(n.id, f)
		if latest.author.member == nil || values[f].author.member != nil && !values[f].time.Before(latest.time) {
			latest = values[f]
		}
	}
	s := Shape{
		ID: n.id.String(), Name: n.label, Note: string(values[fieldNote].data),
		Assigned: ss.assigned(values[fieldPeople].data), Status: parseStatus(values[fieldStatus].data), SweepM: parseSweep(values[fieldSweep].data),
		By: ss.roster.writerName(latest.author), Time: latest.time,
	}
	s.Outline, _ = parseOutline(values[fieldOutline].data) // It was checked as it came.
	if people := values[fieldPeople]; people.author.member != nil {
		s.Assignment, s.AssignedBy = hex.EncodeToString(people.edit[:]), ss.roster.writerName(people.author)
	}
	return s
}

// ShapeEdit changes the shape with an ID or, without one, that with the name. What is nil stays as it is.
type ShapeEdit struct {
	// With an ID, a Name renames the shape.
	ID, Name string
	// An Outline makes the shape, if there is none of that name. New makes it anyway.
	New     bool
	Outline *FitOutline
	Note    *string
	Assignment
}

// edit implements [User.EditShape].
func (ss *shapes) edit(e ShapeEdit) (itemID, []unposted, error) {
	id, values, err := ss.target(e)
	if err != nil {
		return id, nil, err
	}
	if e.Outline != nil {
		if held, err := parseOutline(ss.plan.value(id, fieldOutline).data); err == nil && held.Area != e.Outline.outline.Area {
			return id, nil, errors.New("an area cannot become a line, nor a line an area: choose another name")
		}
		values[fieldOutline] = e.Outline.data
	}
	if e.Note != nil {
		values[fieldNote], err = noteBytes(*e.Note)
	}
	// The assignment has a message of its own: with the largest outline, it would be too much for a radio.
	assignment, badAssignment := ss.assignmentValues(id, e.Assignment)
	return id, append(ss.plan.edit(id, values, fromPerson), ss.plan.set(id, assignment, fromPerson)...), cmp.Or(err, badAssignment)
}

// target finds or makes the shape that an edit is for, and returns any name that it is to get.
func (ss *shapes) target(e ShapeEdit) (itemID, fieldValues, error) {
	all, taken := ss.names()
	wanted := cmp.Or(e.ID, e.Name)
	i := slices.IndexFunc(all, func(n naming) bool { return n.is(wanted) })
	name, badName := CleanName(e.Name)
	switch makes := e.ID == "" && e.Outline != nil && (e.New || i < 0); {
	case makes && len(all) >= maxShapes:
		return itemID{}, nil, errTooManyShapes
	case makes:
		return itemID(binary.BigEndian.AppendUint64(nil, ss.rand.Uint64())), fieldValues{fieldName: []byte(taken.take(name))}, badName
	case i < 0:
		return itemID{}, nil, errNoShape(wanted)
	case e.ID == "" || e.Name == "":
		return all[i].id, fieldValues{}, nil
	case taken.has(name) && !all[i].is(name):
		return itemID{}, nil, fmt.Errorf("another area or line is called %q", name)
	}
	return all[i].id, fieldValues{fieldName: []byte(name)}, badName
}

func errNoShape(name string) error { return fmt.Errorf("there is no area or line called %q", name) }

func (ss *shapes) remove(nameOrID string) ([]unposted, error) {
	id, _, err := ss.target(ShapeEdit{Name: nameOrID})
	return ss.plan.edit(id, fieldValues{fieldDeleted: {1}}, fromPerson), err
}
