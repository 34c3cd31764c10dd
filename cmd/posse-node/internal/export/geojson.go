package export

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// writeGeoJSON writes a feature for each marker, segment and shape. A position has
// no height, which RFC 7946 counts from the ellipsoid: altitudes are a property.
func writeGeoJSON(w *bufio.Writer, s Search) error {
	g := geoJSON{features: beginFeatures(w)}
	for _, m := range s.Markers {
		g.begin()
		fmt.Fprintf(w, `"Point","coordinates":%s},"properties":{"kind":"marker","name":%s,"time":%s,"id":%s,"marker_kind":%s,"note":%s}}`,
			coordinates(m.Position), quote(m.Name), jsonTime(m.Time), quote(m.ID), quoteOrNull(m.Kind), quoteOrNull(m.Note))
	}
	for _, t := range s.Tracks {
		err := t.walk(func(p tracks.Point, segment int) error {
			if p.Break {
				g.endLine()
				g.track, g.segment = t, segment
			} else if math.Abs(p.Lon-g.last.Lon) > 180 {
				g.cut(p.Position)
			}
			return g.add(p.Fix)
		})
		if err != nil {
			return err
		}
		g.endLine()
	}
	for _, shape := range s.Shapes {
		g.beginShape(shape)
		fmt.Fprintf(w, `{"kind":"%s","name":%s,"id":%s,"note":%s,"status":%s,"assigned":%s,"sweep_m":%s}}`,
			shape.Kind, quote(shape.Name), quote(shape.ID), quoteOrNull(shape.Note), quote(shape.Status),
			quoteAll(shape.Assigned), decimal(shape.SweepM))
	}
	return g.end()
}

// geoJSON streams features. Of the line in hand it keeps only the times and
// altitudes, which follow the geometry, and the last point: a line needs two, so
// a segment of one becomes a Point.
type geoJSON struct {
	*features

	track            Track
	segment, count   int
	last             beacons.Position
	times, altitudes bytes.Buffer // each value after a comma
}

func (g *geoJSON) add(fix beacons.Fix) (err error) {
	g.times.WriteString("," + jsonTime(fix.Time))
	g.altitudes.WriteString("," + cmp.Or(cell(fix.AltitudeM), "null"))
	switch g.count++; g.count {
	case 1:
		g.begin()
	case 2:
		fmt.Fprint(g.w, `"LineString","coordinates":[`+coordinates(g.last))
		fallthrough
	default:
		_, err = fmt.Fprint(g.w, ","+coordinates(fix.Position))
	}
	g.last = fix.Position
	return err
}

// cut ends the line where it meets the antimeridian on its way to next, and begins
// another on the far side. Uncut, it would be drawn the long way round the world.
func (g *geoJSON) cut(next beacons.Position) {
	edge := beacons.Position{Lat: g.last.Lat, Lon: math.Copysign(180, g.last.Lon)}
	if across := next.Lon + 2*edge.Lon - g.last.Lon; across != 0 {
		edge.Lat += (next.Lat - g.last.Lat) * (edge.Lon - g.last.Lon) / across
		edge.Lat = math.Round(edge.Lat*1e7) / 1e7
	}
	_ = g.add(beacons.Fix{Position: edge}) // The writer keeps its error for the next point.
	g.endLine()
	edge.Lon = -edge.Lon
	_ = g.add(beacons.Fix{Position: edge})
}

func (g *geoJSON) endLine() {
	switch g.count {
	case 0:
		return
	case 1:
		fmt.Fprint(g.w, `"Point","coordinates":`+coordinates(g.last))
	default:
		fmt.Fprint(g.w, "]")
	}
	fmt.Fprintf(g.w, `},"properties":{"kind":"track","name":%s,"segment":%d,"times":[%s],"altitudes_m":[%s],"id":%s}}`,
		quote(g.track.Name), g.segment, g.times.Bytes()[1:], g.altitudes.Bytes()[1:], quote(g.track.ID))
	g.count = 0
	g.times.Reset()
	g.altitudes.Reset()
}

func jsonTime(t time.Time) string { return quoteOrNull(timestamp(t)) }
