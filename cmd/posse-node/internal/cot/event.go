package cot

import (
	"encoding/xml"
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
)

// event is one Cursor on Target message. An empty Time, Start or Stale is
// filled in when it is sent, so that equal state gives equal events.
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
	life time.Duration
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
	if accuracyM != nil {
		ce = decimal(*accuracyM)
	}
	return point{Lat: decimal(p.Lat), Lon: decimal(p.Lon), HAE: unknown, CE: ce, LE: unknown}
}

func (p Person) uid() string { return "posse-" + p.ID }

func (p Person) event() event {
	fix := p.Fix
	e := event{UID: p.uid(), Type: typePerson, How: "m-g", Point: at(fix.Position, fix.AccuracyM), life: personLife}
	if !fix.Time.IsZero() {
		e.Start, e.Stale = timestamp(fix.Time), timestamp(fix.Time.Add(personLife))
	}
	e.add("contact", "", "callsign", p.Name)
	e.add("__group", "", "name", "Yellow", "role", "Team Member")
	if fix.BatteryPct != nil {
		e.add("status", "", "battery", strconv.FormatFloat(*fix.BatteryPct, 'f', 0, 64))
	}
	if fix.CourseDeg != nil && fix.SpeedMPS != nil {
		e.add("track", "", "course", decimal(*fix.CourseDeg), "speed", decimal(*fix.SpeedMPS))
	}
	return e
}

// alarm is at 0,0 with unknown errors if there is no fix, as ATAK's own would be.
func (p Person) alarm() event {
	e := event{UID: p.uid() + "-9-1-1", Type: typeAlarm, How: "h-e", Point: at(p.Fix.Position, p.Fix.AccuracyM),
		name: p.Name, life: alarmLife}
	e.add("emergency", p.Name, "type", "911 Alert")
	e.add("contact", "", "callsign", p.Name+"-Alert")
	e.add("link", "", "uid", p.uid(), "type", typePerson, "relation", "p-p")
	return e
}

func (m Marker) event() event {
	e := event{UID: "posse-marker-" + m.ID, Type: typeMarker, How: "h-g-i-g-o", Point: at(m.Position, nil), life: markerLife}
	e.add("contact", "", "callsign", m.Name)
	e.add("color", "", "argb", "-256")
	e.add("archive", "")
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

func (e event) marshal(now time.Time) []byte {
	e.Version, e.Time = "2.0", timestamp(now)
	if e.Start == "" {
		e.Start, e.Stale = e.Time, timestamp(now.Add(e.life))
	}
	data, _ := xml.Marshal(e) // it holds only strings
	return data
}

func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

func timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }
