package crew

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/mvds"
)

func (e placeEdit) text() string {
	if e.deleted {
		return "deleted"
	}
	return "at " + placeText(e.at)
}

func (ms *markers) logPlace(e *Entry, _ message, edit placeEdit) {
	if ms.isNews(edit) {
		e.Kind, e.Text = "marker", edit.name+": "+edit.text()
	}
}

// isNews reports whether the log tells of a place: not if it came with a placement, or only clears an old name.
func (ms *markers) isNews(e placeEdit) bool {
	clears := e.deleted && ms.hasOldName(e)
	return !clears && !slices.Contains(ms.placed[e.ref()].logged, e.version)
}

// pastName is a name that a shape was given, and when.
type pastName struct {
	name      string
	timestamp int64
	seq       mvds.Seq
}

func (n pastName) compare(other pastName) int {
	return cmp.Or(cmp.Compare(n.timestamp, other.timestamp), cmp.Compare(n.seq, other.seq))
}

// nameBefore returns what a shape was called before a message, or else its first name. It must have one.
func (p *plan) nameBefore(id itemID, msg message) string {
	names := slices.SortedFunc(slices.Values(p.names[id]), pastName.compare)
	i, _ := slices.BinarySearchFunc(names, pastName{timestamp: msg.raw.Timestamp, seq: msg.seq}, pastName.compare)
	return names[max(i-1, 0)].name
}

// logPlanEdit passes over a copy, a repair, and an edit that it can read nothing of.
func (m *Member) logPlanEdit(entry *Entry, msg message, e planEdit) {
	var kind EntryKind
	var name, to string
	if m.plan.names[e.item] != nil {
		name, kind = m.plan.nameBefore(e.item, msg), "shape"
	} else {
		name, kind = m.markers.nameIn(e), "marker"
	}
	var parts []string
	for _, f := range []field{fieldName, fieldOutline, fieldMarkerKind, fieldPlacement, fieldDeleted, fieldPeople, fieldStatus, fieldSweep, fieldNote} {
		data, edited := e.values[f]
		if !edited || f == fieldName && string(data) == name {
			continue
		}
		if f == fieldPeople || f == fieldStatus || f == fieldSweep {
			kind = "assignment"
		}
		if f == fieldPeople {
			to = m.shapes.peopleText(data)
		}
		parts = append(parts, m.describeValue(f, data))
	}
	if parts == nil || e.origin == fromCopy || e.origin == fromRepair {
		return
	}
	entry.Kind, entry.To, entry.Text = kind, to, cmp.Or(name, e.item.String())+": "+strings.Join(parts, "; ")
}

func (m *Member) describeValue(f field, data []byte) string {
	switch f {
	case fieldName:
		return "renamed to " + string(data)
	case fieldOutline:
		o, _ := parseOutline(data)
		if o.Area {
			return fmt.Sprintf("area of %d corners from %s", len(o.Points), placeText(o.Points[0]))
		}
		return fmt.Sprintf("line of %d points from %s", len(o.Points), placeText(o.Points[0]))
	case fieldDeleted:
		if isSet(data) {
			return "deleted"
		}
		return "restored"
	case fieldPeople:
		return "assigned to " + cmp.Or(m.shapes.peopleText(data), "nobody")
	case fieldStatus:
		return string(parseStatus(data))
	case fieldSweep:
		return fmt.Sprintf("sweep width %v m", parseSweep(data))
	case fieldPlacement:
		p, _ := parsePlacement(data)
		return p.text()
	case fieldMarkerKind:
		return cmp.Or(string(data), "no kind")
	}
	return "note: " + cmp.Or(string(data), "none")
}

func (ss *shapes) peopleText(people []byte) string {
	var names []string
	for _, t := range ss.assigned(people) {
		names = append(names, t.Name)
	}
	return strings.Join(names, ", ")
}

// nameIn returns the name that an edit gives a marker or, if it gives none, the present one.
func (ms *markers) nameIn(e planEdit) string {
	if p, ok := parsePlacement(e.values[fieldPlacement]); ok {
		return p.name
	}
	p, _ := ms.placeOf(e.item)
	return p.name
}
