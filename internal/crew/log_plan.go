package crew

import (
	"cmp"
	"fmt"
	"strings"
)

func (e placeEdit) text() string {
	if e.deleted {
		return "deleted"
	}
	return "at " + placeText(e.at)
}

// describePlanEdit gives no kind for an edit that it can read nothing of.
func (m *Member) describePlanEdit(e planEdit) (kind EntryKind, to, text string) {
	valueOf := func(f field) []byte {
		if data, edited := e.values[f]; edited {
			return data
		}
		return m.plan.value(e.item, f).data
	}
	name, kind := string(valueOf(fieldName)), EntryKind("shape")
	if valueOf(fieldOutline) == nil {
		name, kind = m.markers.nameOf(e.item, valueOf(fieldPlacement)), "marker"
	}
	var parts []string
	for _, f := range []field{fieldName, fieldOutline, fieldMarkerKind, fieldPlacement, fieldDeleted, fieldPeople, fieldStatus, fieldSweep, fieldNote} {
		data, edited := e.values[f]
		if !edited || f == fieldName && e.values[fieldOutline] != nil {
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
	if parts == nil {
		return "", "", ""
	}
	return kind, to, cmp.Or(name, e.item.String()) + ": " + strings.Join(parts, "; ")
}

func (m *Member) describeValue(f field, data []byte) string {
	switch f {
	case fieldName:
		return "renamed"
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

// nameOf returns the name in a marker's placement or, if it has none, in its place.
func (ms *markers) nameOf(id itemID, placement []byte) string {
	if p, ok := parsePlacement(placement); ok {
		return p.name
	}
	for _, p := range ms.places.all() {
		if p.ref().id() == id {
			return p.name
		}
	}
	return ""
}
