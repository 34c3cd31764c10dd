package export

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// writeGeoJSON writes a feature for each marker and each segment.
func writeGeoJSON(w *bufio.Writer, all []Track, markers []Marker) error {
	g := geoJSON{w: w}
	fmt.Fprint(w, `{"type":"FeatureCollection","features":[`)
	for _, m := range markers {
		g.begin()
		fmt.Fprintf(w, `"Point","coordinates":%s},"properties":{"kind":"marker","name":%s,"time":%s}}`,
			coordinates(beacons.Fix{Position: m.Position}), quote(m.Name), jsonTime(m.Time))
	}
	for _, t := range all {
		err := t.walk(func(p tracks.Point, segment int) error {
			if p.Break {
				g.endSegment()
				g.name, g.segment = t.Name, segment
			}
			return g.add(p.Fix)
		})
		if err != nil {
			return err
		}
		g.endSegment()
	}
	_, err := fmt.Fprint(w, "\n]}\n")
	return err
}

// geoJSON streams features. Of the segment in hand it keeps only the times,
// which follow the geometry, and the first point: a line needs two, so a
// segment of one becomes a Point.
type geoJSON struct {
	w     *bufio.Writer
	begun bool

	name    string
	segment int
	first   string
	times   []string
}

// begin writes a feature up to the type of its geometry.
func (g *geoJSON) begin() {
	if g.begun {
		fmt.Fprint(g.w, ",")
	}
	g.begun = true
	fmt.Fprint(g.w, "\n"+`{"type":"Feature","geometry":{"type":`)
}

func (g *geoJSON) add(fix beacons.Fix) error {
	g.times = append(g.times, jsonTime(fix.Time))
	switch len(g.times) {
	case 1:
		g.begin()
		g.first = coordinates(fix)
		return nil
	case 2:
		fmt.Fprint(g.w, `"LineString","coordinates":[`+g.first)
	}
	_, err := fmt.Fprint(g.w, ","+coordinates(fix))
	return err
}

func (g *geoJSON) endSegment() {
	switch len(g.times) {
	case 0:
		return
	case 1:
		fmt.Fprint(g.w, `"Point","coordinates":`+g.first)
	default:
		fmt.Fprint(g.w, "]")
	}
	fmt.Fprintf(g.w, `},"properties":{"kind":"track","name":%s,"segment":%d,"times":[%s]}}`,
		quote(g.name), g.segment, strings.Join(g.times, ","))
	g.times = g.times[:0]
}

func coordinates(fix beacons.Fix) string {
	s := "[" + decimal(fix.Lon) + "," + decimal(fix.Lat)
	if fix.AltitudeM != nil {
		s += "," + decimal(*fix.AltitudeM)
	}
	return s + "]"
}

func jsonTime(t time.Time) string {
	if t.IsZero() {
		return "null"
	}
	return `"` + timestamp(t) + `"`
}

func quote(s string) []byte {
	quoted, _ := json.Marshal(s) // a string cannot fail
	return quoted
}
