package kml

import (
	"strings"
	"testing"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/formattest"
)

func document(placemarks ...string) string {
	return "<kml><Folder><name>Day 1</name><Placemark>" + strings.Join(placemarks, "</Placemark>\n<Placemark>") + "</Placemark></Folder></kml>"
}

const (
	point   = "<Point><coordinates> 2,1,0 </coordinates></Point>"
	line    = "<LineString><coordinates>2,1\n4 , 3,9</coordinates></LineString>"
	ring    = "<LinearRing><coordinates>1,1 2,1 2,2 1,1</coordinates></LinearRing>"
	polygon = "<Polygon><outerBoundaryIs>" + ring + "</outerBoundaryIs></Polygon>"
	holed   = "<Polygon><innerBoundaryIs>" + ring + ring + "</innerBoundaryIs><outerBoundaryIs>" + ring + "</outerBoundaryIs></Polygon>"
	times   = "<when>2026-05-28T12:00:00Z</when><when>2026-05-28T14:01:00+02:00</when>"
	track   = "<gx:Track>" + times + "<gx:coord>2 1 30</gx:coord><gx:coord>4 3 0</gx:coord></gx:Track>"
	corners = " 1,1 1,2 2,2 1,1"
	walked  = " 1,2,30m@2026-05-28T12:00:00Z 3,4@2026-05-28T12:01:00Z"
)

func TestWhatEachPlacemarkBecomes(t *testing.T) {
	t.Parallel()
	data := func(name, value string) string {
		return `<ExtendedData><Data name="` + name + `"><displayName>x</displayName><value>` + value + "</value></Data></ExtendedData>"
	}
	described := func(description string) string {
		return document("<description>" + description + "</description>" + point)
	}
	icon := "<Style><IconStyle><Icon><href>http://base.example/icon.png?cfg=clue%2Cff0000</href></Icon></IconStyle></Style>"
	formattest.Gives(t, Read, map[string]string{
		document(icon + point + "<name> Glove </name><atom:author><atom:name>Al</atom:name></atom:author>"): "marker Glove [clue]: 1,2",
		document("<MultiGeometry>" + point + polygon + line + "</MultiGeometry>"):                           "area:" + corners + "\nline: 1,2 3,4",
		document("<gx:MultiTrack>" + track + track + "</gx:MultiTrack><name>Ana</name>"):                    "track Ana:" + walked + " |" + walked,

		document(holed):                            "area:" + corners + "\nHoles in areas, left out: 2.",
		document(data("kind", "track") + line):     "track: 1,2 3,4,9m",
		document(data("status", "done") + polygon): "area [done]:" + corners,
		document(data("note", "&lt;b>") + point):   "marker (<b>): 1,2",
		document(point, "<name>Idea</name>"):       "marker: 1,2\nPlacemarks with no point, line or polygon, left out: 1.",

		described("<![CDATA[<style>p{}</style><td>Size</td><td><b>X</b>L &amp; wet</td><script>x()</script>]]>"): "marker (Size XL & wet): 1,2",
		described("depth &lt; 5, owner &lt;unknown>\nask Al"):                                                    "marker (depth < 5, owner <unknown>\nask Al): 1,2",
	})
}

func TestGPSBabelsPlacemarksOfATrackAreOne(t *testing.T) {
	t.Parallel()
	step := func(name, style, minute string) string {
		return "<name>" + name + "</name><TimeStamp><when>2026-05-28T12:" + minute + ":00Z</when></TimeStamp><styleUrl>" + style + "</styleUrl>" + point
	}
	formattest.Gives(t, Read, map[string]string{
		document(step("Walk-0", "#track", "00"), step("Walk-1", "#track", "01")): "track Walk: 1,2@2026-05-28T12:00:00Z 1,2@2026-05-28T12:01:00Z",
		document(step("Clue-1", "#waypoint", "00")):                              "marker Clue-1: 1,2",
	})
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	with := func(from, to string) string { return document(point, strings.Replace(point, from, to, 1)) }
	formattest.Refuses(t, Read, map[string]string{
		"Links to other files, not followed: 1": "<kml><NetworkLink><Link><href>more.kml</href></Link></NetworkLink></kml>",
		"cut off":                               strings.TrimSuffix(document(point), "</kml>"),
		"line 2: latitude 100":                  with("2,1", "2,100"),
		`line 2: "7,98,46,55,0" is not`:         with("2,1", "7,98,46,55"),
		"needs a longitude and a latitude":      with("2,1,0", "2 1"),
		"4 times for 2 positions":               document(strings.Replace(track, times, times+times, 1)),
		"limit of 1000 markers":                 document(strings.Repeat(point, 1001)),
		"limit of 200000 points":                document(strings.Replace(line, "2,1", strings.Repeat("2,1 ", 200_000), 1)),
		"nested over 32":                        document(strings.Repeat("<MultiGeometry>", 40)),
	})
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Read, document(point+"<description>&lt;b>a</description>", line, holed, track))
}
