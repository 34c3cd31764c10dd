package export

import (
	"bufio"
	"encoding/xml"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func writeKML(w *bufio.Writer, s Search) error {
	fmt.Fprintln(w, xml.Header+`<kml xmlns="http://www.opengis.net/kml/2.2" xmlns:gx="http://www.google.com/kml/ext/2.2">`)
	fmt.Fprint(w, "<Document><name>posse</name>\n", kmlStyle("marker", trackColour), kmlStyle("track", trackColour))
	for _, status := range slices.Sorted(maps.Keys(statusColours)) {
		fmt.Fprint(w, kmlStyle(status, statusColours[status]))
	}
	for _, m := range s.Markers {
		when := element("when", timestamp(m.Time))
		if when != "" {
			when = "<TimeStamp>" + when + "</TimeStamp>"
		}
		fmt.Fprint(w, placemark{kind: "marker", id: m.ID, name: m.Name, note: m.Note, when: when, style: "marker", data: kmlData("marker_kind", m.Kind)},
			"<Point><coordinates>", kmlPosition(beacons.Fix{Position: m.Position}, ","), "</coordinates></Point></Placemark>\n")
	}
	for _, shape := range s.Shapes {
		writeKMLShape(w, shape)
	}
	for _, t := range s.Tracks {
		if err := writeKMLTrack(w, t); err != nil {
			return err
		}
	}
	_, err := fmt.Fprintln(w, "</Document>\n</kml>")
	return err
}

// kmlStyle has a balloon show the description alone: a viewer would take the name and the data for HTML too.
// KML writes a colour as opacity, blue, green and red.
func kmlStyle(id, rgb string) string {
	return fmt.Sprintf(`<Style id="%s"><LineStyle><color>ff%s</color><width>2</width></LineStyle><PolyStyle><color>33%[2]s</color></PolyStyle>`+
		"<BalloonStyle><text>$[description]</text></BalloonStyle></Style>\n", id, rgb[4:]+rgb[2:4]+rgb[:2])
}

// asHTML leaves quotes alone, for the programs that show a description as it is.
var asHTML = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")

// placemark is a Placemark up to its geometry. when and data are XML.
type placemark struct{ kind, id, name, note, when, style, data string }

func (p placemark) String() string {
	return "<Placemark>" + element("name", p.name) + element("description", asHTML.Replace(p.note)) + p.when + element("styleUrl", "#"+p.style) +
		"<ExtendedData>" + kmlData("kind", p.kind) + kmlData("name", p.name) + kmlData("id", p.id) + kmlData("note", p.note) + p.data + "</ExtendedData>\n"
}

func kmlData(name, value string) string {
	if value == "" {
		return ""
	}
	return `<Data name="` + name + `">` + element("value", value) + "</Data>"
}

func writeKMLShape(w *bufio.Writer, s Shape) {
	fmt.Fprint(w, placemark{kind: string(s.Kind), id: s.ID, name: s.Name, note: s.Note, style: s.Status,
		data: kmlData("status", s.Status) + kmlData("assigned", strings.Join(s.Assigned, ", ")) + kmlData("sweep_m", decimal(s.SweepM))})
	var positions []string
	for _, p := range s.outline() {
		positions = append(positions, kmlPosition(beacons.Fix{Position: p}, ","))
	}
	geometry := "<LineString><tessellate>1</tessellate>%s</LineString>"
	if s.Kind == api.Area {
		geometry = "<Polygon><tessellate>1</tessellate><outerBoundaryIs><LinearRing>%s</LinearRing></outerBoundaryIs></Polygon>"
	}
	fmt.Fprintf(w, geometry+"</Placemark>\n", element("coordinates", strings.Join(positions, " ")))
}

func kmlPosition(fix beacons.Fix, separator string) string {
	s := decimal(fix.Lon) + separator + decimal(fix.Lat)
	if fix.AltitudeM != nil {
		s += separator + decimal(*fix.AltitudeM)
	}
	return s
}
