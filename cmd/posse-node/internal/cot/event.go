package cot

import (
	"encoding/xml"
	"math"
	"strconv"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// How long TAK shows each kind of event as current.
const (
	personLife = 5 * time.Minute // from the fix, not from sending
	markerLife = 24 * time.Hour
	alarmLife  = time.Minute
)

const (
	typePerson = "a-f-G-U-C"
	typeMarker = "b-m-p-s-m"
	typeAlarm  = "b-a-o-tbl"
	typeCancel = "b-a-o-can"
	typeDelete = "t-x-d-d"

	unknown = "9999999.0"

	// Colours are ARGB, as signed 32-bit numbers.
	yellow = "-256"
	grey   = "-8947849"
)

// event is one Cursor on Target message. Time, Start and Stale are filled in
// when it is sent, so that equal state gives equal events.
type event struct {
	XMLName xml.Name `xml:"event"`
	Version string   `xml:"version,attr"`
	UID     string   `xml:"uid,attr"`
	Type    string   `xml:"type,attr"`
	How     string   `xml:"how,attr"`
	Time    string   `xml:"time,attr"`
	Start   string   `xml:"start,attr"`
	Stale   string   `xml:"stale,attr"`
	Point   point    `xml:"point"`
	Detail  detail   `xml:"detail"`

	name string
	// life is how long it holds from each sending. A person's has none, and goes by fixed.
	life  time.Duration
	fixed time.Time
}

type point struct {
	Lat string `xml:"lat,attr"`
	Lon string `xml:"lon,attr"`
	HAE string `xml:"hae,attr"`
	CE  string `xml:"ce,attr"`
	LE  string `xml:"le,attr"`
}

// detail has children of many shapes, each of them a few attributes.
type detail struct{ Children []element }

type element struct {
	XMLName xml.Name
	Attrs   []xml.Attr `xml:",any,attr"`
	Text    string     `xml:",chardata"`
}

// add appends a child. Its attributes come as name, value, name, value.
func (e *event) add(name, text string, attrs ...string) {
	child := element{XMLName: xml.Name{Local: name}, Text: text}
	for i := 0; i < len(attrs); i += 2 {
		child.Attrs = append(child.Attrs, xml.Attr{Name: xml.Name{Local: attrs[i]}, Value: attrs[i+1]})
	}
	e.Detail.Children = append(e.Detail.Children, child)
}

// at leaves the height unknown: CoT counts it from the ellipsoid and a fix from
// sea level, and the two differ by up to 100 m.
func at(p beacons.Position, accuracyM *float64) point {
	ce := unknown
	if accuracyM != nil && *accuracyM > 0 {
		ce = decimal(*accuracyM)
	}
	return point{Lat: decimal(p.Lat), Lon: decimal(p.Lon), HAE: unknown, CE: ce, LE: unknown}
}

func (p Person) uid() string { return "posse-" + p.ID }

func (p Person) event() event {
	fix := p.Fix
	e := event{UID: p.uid(), Type: typePerson, How: "m-g", Point: at(fix.Position, fix.AccuracyM), fixed: fix.Time}
	e.add("contact", "", "callsign", p.Name)
	e.add("__group", "", "name", "Yellow", "role", "Team Member")
	if fix.BatteryPct != nil {
		e.add("status", "", "battery", strconv.FormatFloat(*fix.BatteryPct, 'f', 0, 64))
	}
	if fix.CourseDeg != nil && fix.SpeedMPS != nil {
		e.add("track", "", "course", decimal(math.Mod(*fix.CourseDeg, 360)), "speed", decimal(*fix.SpeedMPS))
	}
	e.add("remarks", p.remarks())
	return e
}

// remarks give the fix's time, as TAK shows only when it received an event.
func (p Person) remarks() string {
	if p.Fix.Validate() != nil {
		return "Position unknown"
	}
	return "Fix time: " + p.fixTime()
}

func (p Person) fixTime() string {
	if p.Fix.Time.IsZero() {
		return "undated"
	}
	return p.Fix.Time.UTC().Format(time.RFC3339)
}

// lastKnown is a spot marker at an old fix. ATAK removes a person who has been
// grey for five minutes, and never a spot marker.
func (p Person) lastKnown() event {
	return spot(p.uid()+"-last", p.Name+", last known "+p.fixTime(), at(p.Fix.Position, p.Fix.AccuracyM), grey)
}

// alarm is at 0,0 with unknown errors if there is no fix, as ATAK's own would be.
func (p Person) alarm() event {
	e := event{UID: p.uid() + "-9-1-1", Type: typeAlarm, How: "h-e", Point: at(p.Fix.Position, p.Fix.AccuracyM),
		name: p.Name, life: alarmLife}
	e.add("emergency", p.Name, "type", "911 Alert")
	e.add("contact", "", "callsign", p.Name+"-Alert")
	e.add("link", "", "uid", p.uid(), "type", typePerson, "relation", "p-p")
	e.add("remarks", p.remarks())
	return e
}

func (m Marker) event() event {
	e := spot("posse-marker-"+m.ID, m.Name, at(m.Position, nil), yellow)
	e.add("archive", "")
	return e
}

func spot(uid, label string, where point, colour string) event {
	e := event{UID: uid, Type: typeMarker, How: "h-g-i-g-o", Point: where, life: markerLife}
	e.add("contact", "", "callsign", label)
	e.add("color", "", "argb", colour)
	return e
}

// retraction returns the event that takes e off the map.
func (e event) retraction() event {
	r := event{UID: e.UID, Type: typeCancel, How: "h-e", Point: e.Point, life: alarmLife}
	if e.Type == typeAlarm {
		r.add("emergency", e.name, "cancel", "true")
		return r
	}
	r.UID, r.Type = e.UID+"-delete", typeDelete
	r.add("link", "", "uid", e.UID, "type", e.Type, "relation", "none")
	r.add("__forcedelete", "")
	return r
}

// marshal gives the event as one that holds from now, for span.
func (e event) marshal(now time.Time, span time.Duration) []byte {
	e.Version, e.Time, e.Start, e.Stale = "2.0", timestamp(now), timestamp(now), timestamp(now.Add(span))
	data, _ := xml.Marshal(e) // it holds only strings
	return data
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
