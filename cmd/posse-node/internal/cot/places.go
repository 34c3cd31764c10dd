package cot

import (
	"slices"
	"strings"
)

// Colours are ARGB, as signed 32-bit numbers.
const (
	yellow      = "-256"
	faintYellow = "553647872"
	grey        = "-8947849"
)

func (m Marker) event() event {
	e := spot(ours+"marker-"+m.ID, m.Name, at(m.Position, nil), yellow)
	e.owner = m.ByID
	if m.Note != "" {
		e.add("remarks", m.Note)
	}
	e.add("archive", "")
	return e
}

func spot(uid, label string, where point, colour string) event {
	e := event{UID: uid, Type: typeMarker, How: "h-g-i-g-o", Point: where, life: markerLife}
	e.add("contact", "", "callsign", label)
	e.add("color", "", "argb", colour)
	return e
}

// event draws s as a line, which TAK takes for an area if it ends where it began.
func (s Shape) event() event {
	points := s.Points
	if s.Area {
		points = append(slices.Clip(points), points[0])
	}
	var links strings.Builder
	for _, p := range points {
		links.WriteString(element("link", "", "point", decimal(p.Lat)+","+decimal(p.Lon)))
	}
	e := event{UID: ours + "shape-" + s.ID, Type: typeShape, How: "h-e", Point: at(points[0], nil),
		Detail: detail{links.String()}, life: markerLife}
	e.add("contact", "", "callsign", s.Name)
	e.add("strokeColor", "", "value", yellow)
	e.add("strokeWeight", "", "value", "3.0")
	if s.Area {
		e.add("fillColor", "", "value", faintYellow)
	}
	e.add("remarks", s.Remark)
	e.add("archive", "")
	return e
}
