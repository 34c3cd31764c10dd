package export

import (
	"encoding/json"
	"encoding/xml"
	"html"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/tracks"
)

// search has one of everything, named with markup. Its area runs clockwise.
func search() Search {
	walk, handedIn := day()
	corners := []beacons.Position{{Lat: 46, Lon: 7}, {Lat: 46.1, Lon: 7}, {Lat: 46, Lon: 7.1}}
	return Search{
		Tracks:  []Track{track(markup, walk...), track("no points"), track("unit", handedIn...)},
		Markers: []Marker{{ID: "m", Name: markup, Position: beacons.Position{Lat: 3, Lon: 4}, Time: ten, Kind: "clue", Note: markup}},
		Shapes: []Shape{
			{ID: "a", Name: markup, Kind: api.Area, Points: corners, Status: "searching", Assigned: []string{"Ann", markup}, SweepM: 2.5, Note: markup},
			{ID: "l", Name: "%s Path", Kind: api.Line, Points: corners[:2], Status: "planned", SweepM: 20},
		},
	}
}

func file(t *testing.T, f Format, s Search) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, Write(&out, f, s))
	return out.String()
}

const quotedMarkup = `"=1+1, \"<b>Zoë</b>\" & ]]>"`

func TestThePlanInGeoJSON(t *testing.T) {
	t.Parallel()
	s := search()
	s.Tracks = nil
	assert.JSONEq(t, strings.ReplaceAll(`{"type":"FeatureCollection","features":[
		{"type":"Feature","geometry":{"type":"Point","coordinates":[4,3]},
		 "properties":{"kind":"marker","id":"m","name":TEXT,"note":TEXT,"marker_kind":"clue","time":"2026-05-28T10:00:00Z"}},
		{"type":"Feature","geometry":{"type":"Polygon","coordinates":[[[7,46],[7.1,46],[7,46.1],[7,46]]]},
		 "properties":{"kind":"area","id":"a","name":TEXT,"note":TEXT,"status":"searching","assigned":["Ann",TEXT],"sweep_m":2.5}},
		{"type":"Feature","geometry":{"type":"LineString","coordinates":[[7,46],[7,46.1]]},
		 "properties":{"kind":"line","id":"l","name":"%s Path","note":null,"status":"planned","assigned":[],"sweep_m":20}}]}`,
		"TEXT", quotedMarkup), file(t, GeoJSON, s))
}

func TestARingRunsCounterclockwiseAcrossLongitude180(t *testing.T) {
	t.Parallel()
	a, b, c := beacons.Position{Lat: 1, Lon: 179.9}, beacons.Position{Lat: 1, Lon: -179.9}, beacons.Position{Lat: 2, Lon: 179.9}
	for _, corners := range [][]beacons.Position{{a, b, c}, {a, c, b}} {
		assert.Equal(t, []beacons.Position{a, b, c, a}, Shape{Kind: api.Area, Points: corners}.outline())
	}
}

func TestCalTopo(t *testing.T) {
	t.Parallel()
	var got struct {
		Features []struct {
			Geometry   struct{ Coordinates json.RawMessage }
			Properties struct {
				Class, Title, Description, Status string
				Symbol                            string `json:"marker-symbol"`
			}
		}
	}
	require.NoError(t, json.Unmarshal([]byte(file(t, CalTopo, search())), &got))
	var rows [][5]string
	for _, f := range got.Features {
		p := f.Properties
		rows = append(rows, [5]string{p.Class, p.Title, p.Description, p.Status + p.Symbol, string(f.Geometry.Coordinates)})
	}
	assert.Equal(t, [][5]string{
		{"Marker", markup, markup, "clue", "[4,3,0,0]"},
		{"Assignment", markup, markup, "INPROGRESS", "[[[7,46],[7.1,46],[7,46.1],[7,46]]]"},
		{"Shape", "%s Path", "", "", "[[7,46],[7,46.1]]"},
		{"Shape", markup, "", "", "[[-0.0000001,46.5501234,-2.5,1779962400000],[0.0001,46.5502,0,1779962401250]]"},
		{"Shape", markup, "", "", "[[0.01,46.56,0,1779966000000],[0.01,46.56,0,1779966000000]]"},
		{"Shape", "unit", "", "", "[[2,1,0,0],[3,1,0,0]]"},
	}, rows)
}

// FuzzText checks that any text leaves each format well formed, and brings no HTML into a KML description.
func FuzzText(f *testing.F) {
	for _, text := range []string{markup, "\x00\x1b\xff\ufffe", "%d</name>\r\n\\", "&lt;"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s := search()
		s.Tracks[0].Name, s.Shapes[0].Name, s.Shapes[0].Note, s.Shapes[0].Assigned[0] = text, text, text, text
		s.Markers[0].Name, s.Markers[0].Kind, s.Markers[0].Note = text, text, text
		assert.True(t, json.Valid([]byte(file(t, GeoJSON, s))))
		assert.True(t, json.Valid([]byte(file(t, CalTopo, s))))
		var gpx struct {
			Notes []string `xml:"rte>desc"`
		}
		require.NoError(t, xml.Unmarshal([]byte(file(t, GPX, s)), &gpx))
		var kml struct {
			Placemarks []struct {
				Description string `xml:"description"`
			} `xml:"Document>Placemark"`
		}
		require.NoError(t, xml.Unmarshal([]byte(file(t, KML, s)), &kml))
		require.Len(t, kml.Placemarks, 5)
		assert.NotContains(t, kml.Placemarks[1].Description, "<")
		assert.Equal(t, strings.Join(gpx.Notes, ""), html.UnescapeString(kml.Placemarks[1].Description))
	})
}

func TestCSVHasNoRowsForThePlan(t *testing.T) {
	t.Parallel()
	assert.Equal(t, file(t, CSV, Search{Tracks: search().Tracks}), file(t, CSV, search()))
}

// A sparse import is joined by its own pace, however little of it a span has.
func TestASpanNeitherMovesGapsNorJoinsAcrossWhatItCuts(t *testing.T) {
	t.Parallel()
	var points []tracks.Point
	for i, seconds := range []time.Duration{-4000, -3000, -2000, -1000, 0, 1, 2, 3, 4, 5, 400, 1400, 2400, 3400} {
		points = append(points, at(1, float64(i)/1e4, ten.Add(seconds*time.Second)))
	}
	points[7].Time = time.Time{}
	sparse := track("a", points...)
	sparse.Imported = true
	var segments []string
	for row := range strings.Lines(file(t, CSV, Search{Tracks: []Track{sparse}, Span: api.Span{From: ten, To: points[10].Time}})) {
		segments = append(segments, strings.TrimSpace(row[strings.LastIndex(row, ",")+1:]))
	}
	assert.Equal(t, []string{"segment", "1", "1", "1", "2", "2", "2"}, segments)
}
