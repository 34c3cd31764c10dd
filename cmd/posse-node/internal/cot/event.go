package cot

import (
	"encoding/xml"
	"strconv"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// How long TAK shows each kind of event as current.
const (
	personLife = 5 * time.Minute // from the fix, not from sending
	markerLife = 24 * time.Hour
	alarmLife  = time.Minute
	chatLife   = 24 * time.Hour
	pongLife   = 20 * time.Second
)

const (
	typePerson = "a-f-G-U-C"
	typeMarker = "b-m-p-s-m"
	typeShape  = "u-d-f"
	typeAlarm  = "b-a-o-tbl"
	typeCancel = "b-a-o-can"
	typeDelete = "t-x-d-d"
	typeChat   = "b-t-f"
	typePing   = "t-x-c-t"
	typePong   = "t-x-c-t-r"

	// ours begins the uid of all that we put on a map, so that none of it is taken back in.
	ours = "posse-"

	unknown = "9999999.0"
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
	// life is how long it holds from each sending. A person's position has none, and goes by dated.
	life  time.Duration
	dated time.Time
	// owner is the ID of the person whose own it is, if anyone's.
	owner string
	// onceGrey is the uid of an earlier event. If it is set, this one is shown only while that one is grey.
	onceGrey string
}

type point struct {
	Lat string `xml:"lat,attr"`
	Lon string `xml:"lon,attr"`
	HAE string `xml:"hae,attr"`
	CE  string `xml:"ce,attr"`
	LE  string `xml:"le,attr"`
}

// detail is kept as XML, so that an event is cheap to compare and to send to many.
type detail struct {
	XML string `xml:",innerxml"`
}

// add appends a child that holds text. Its attributes come as name, value, name, value.
func (e *event) add(name, text string, attrs ...string) {
	e.Detail.XML += element(name, escape(text), attrs...)
}

// element returns an element around inner, which is XML already.
func element(name, inner string, attrs ...string) string {
	tag := name
	for i := 0; i < len(attrs); i += 2 {
		tag += " " + attrs[i] + `="` + escape(attrs[i+1]) + `"`
	}
	return "<" + tag + ">" + inner + "</" + name + ">"
}

// escape also replaces the characters that XML does not allow.
func escape(text string) string {
	var b strings.Builder
	_ = xml.EscapeText(&b, []byte(text)) // a Builder takes everything
	return b.String()
}

// nowhere is what ATAK sends when it has no position.
var nowhere = at(beacons.Position{}, nil)

// at leaves the height unknown: CoT counts it from the ellipsoid and a fix from
// sea level, and the two differ by up to 100 m.
func at(p beacons.Position, accuracyM *float64) point {
	ce := unknown
	if accuracyM != nil && *accuracyM > 0 {
		ce = decimal(*accuracyM)
	}
	return point{Lat: decimal(p.Lat), Lon: decimal(p.Lon), HAE: unknown, CE: ce, LE: unknown}
}

// pong answers a ping.
var pong = event{UID: "takPong", Type: typePong, How: "h-g-i-g-o", Point: nowhere, life: pongLife}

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
