package geojson

import (
	"strings"
	"testing"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/formattest"
)

// geometry has its type last, as CalTopo writes it.
func geometry(kind, coordinates string) string {
	return `{"coordinates":` + coordinates + `,"type":"` + kind + `"}`
}

func feature(geometry, properties string) string {
	return `{"geometry":` + geometry + `,"type":"Feature","properties":{` + properties + `}}`
}

func collection(features ...string) string {
	return `{"features":[` + strings.Join(features, ",") + `],"type":"FeatureCollection"}`
}

const (
	ring    = "[[1,1],[2,1],[2,2],[1,1]]"
	corners = " 1,1 1,2 2,2 1,1"
)

var (
	point   = geometry("Point", "[2,1,0,0]")
	line    = geometry("LineString", "[[2,1,0,0],[4,3,0,0]]")
	polygon = geometry("Polygon", "["+ring+"]")
	timed   = geometry("LineString", "[[2,1,30,1779969600000],[4,3,null,1779969600500]]")
)

func TestPlainGeoJSON(t *testing.T) {
	t.Parallel()
	formattest.Gives(t, Read, map[string]string{
		point:               "marker: 1,2",
		point + "\n" + line: "marker: 1,2\nline: 1,2 3,4",
		"[" + polygon + "]": "area:" + corners,

		geometry("MultiPoint", "[[2,1],[0,0],[4,3]]"):                                "marker: 1,2\nmarker: 3,4\nPoints at 0,0, left out: 1.",
		geometry("MultiLineString", "["+ring+","+ring+"]"):                           "line:" + corners + "\nline:" + corners,
		geometry("MultiPolygon", "[["+ring+","+ring+"],["+ring+"]]"):                 "area:" + corners + "\narea:" + corners + "\nHoles in areas, left out: 1.",
		geometry("MultiPolygon", "[["+ring+"],["+ring+"]]"):                          "area:" + corners + "\narea:" + corners,
		`{"type":"GeometryCollection","geometries":[` + point + "," + polygon + "]}": "area:" + corners,

		feature(point, `"Name":201,"description":"<p>wet</p>","more":{"name":"no"}`): "marker 201 (wet): 1,2",
		collection(feature("null", ""), feature(point, `"kind":"Hazard"`)):           "marker [hazard]: 1,2\nFeatures with no geometry, left out: 1.",
		feature(line, `"coordTimes":["2026-05-28T12:00:00Z",null]`):                  "track: 1,2@2026-05-28T12:00:00Z 3,4",
	})
}

func TestCalTopo(t *testing.T) {
	t.Parallel()
	const walked = ": 1,2,30m@2026-05-28T12:00:00Z 3,4@2026-05-28T12:00:00.5Z"
	formattest.Gives(t, Read, map[string]string{
		collection(feature("null", `"class":"Folder"`), feature(point, `"class":"Marker","title":"CP","marker-symbol":"cp"`)): "marker CP [base]: 1,2",

		feature(point, `"class":"Clue","title":"Glove","description":"size <b>"`):           "marker Glove [clue] (size <b>): 1,2",
		feature(polygon, `"class":"Assignment","letter":"AA","number":"101","status":null`): "area AA 101:" + corners,
		feature(line, `"class":"Assignment","title":"AB","status":"INPROGRESS"`):            "line AB [searching]: 1,2 3,4",
		feature(timed, `"class":"Shape","title":"Dogs"`):                                    "track Dogs" + walked,
		feature(line, `"class":"LiveTrack","title":"Drone"`):                                "track Drone: 1,2 3,4",
	})
}

func TestOurTrackIsJoinedAgainAtLongitude180(t *testing.T) {
	t.Parallel()
	half := func(coordinates, times string) string {
		return feature(geometry("LineString", coordinates), `"kind":"track","name":"Ana","times":`+times)
	}
	formattest.Gives(t, Read, map[string]string{
		collection(half("[[179,1],[180,2]]", `["2026-05-28T12:00:00Z",null]`), half("[[-180,2],[-179,3]]", `[null,"2026-05-28T12:01:00Z"]`)): "" +
			"track Ana: 1,179@2026-05-28T12:00:00Z 3,-179@2026-05-28T12:01:00Z",
	})
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	formattest.Refuses(t, Read, map[string]string{
		`projected GeoJSON, in "EPSG:4267"`:      `{"crs":{"type":"name","properties":{"name":"EPSG:4267"}},"features":[` + point + "]}",
		"feature 2: 345942.7,6659883.4 is not":   collection(point, geometry("Point", "[345942.7,6659883.4]")),
		`has "7.98" in place of a number`:        geometry("Point", `["7.98","46.55"]`),
		"has null in place of a number":          geometry("Point", "[null,46.55,0,0]"),
		"has lists and numbers side by side":     geometry("LineString", "[[2,1],3,4]"),
		`"Circle" is not a type`:                 geometry("Circle", "[2,1]"),
		"1 times for 2 positions":                feature(line, `"times":[null]`),
		"not GeoJSON":                            `{"lat":1,"lon":2}`,
		"TopoJSON":                               `{"type":"Topology"}`,
		"cut off":                                strings.TrimSuffix(collection(point), "}"),
		"not valid JSON near byte":               point + "]",
		"nested over 32":                         strings.Repeat("[", 1000),
		"a text is over 1 MiB":                   feature(point, `"photo":"`+strings.Repeat("x", 2<<20)+`"`),
		"limit of 1000 markers, areas and lines": collection(strings.Repeat(point+",", 1000) + line),
	})
}

func FuzzRead(f *testing.F) {
	formattest.Fuzz(f, Read, collection(feature(point, `"title":"a"`), feature(timed, `"kind":"track","altitudes_m":[1,2]`), polygon))
}
