package export

import (
	"bufio"
	"cmp"
	"fmt"

	"github.com/posse-mesh/posse/internal/tracks"
)

// CalTopo's names for a marker's kind and a shape's status.
var (
	calTopoSymbols  = map[string]string{"start": "c:target1", "clue": "clue", "hazard": "warning", "base": "cp"}
	calTopoStatuses = map[string]string{"planned": "PREPARED", "searching": "INPROGRESS", "done": "COMPLETED"}
)

// writeCalTopo writes GeoJSON as CalTopo does. A position of a marker or a track goes on
// with metres above sea level and Unix milliseconds, each 0 if it is unknown. What CalTopo has
// no property for keeps the name that it has in our GeoJSON.
func writeCalTopo(w *bufio.Writer, s Search) error {
	file := beginFeatures(w)
	for _, m := range s.Markers {
		file.begin()
		fmt.Fprintf(w, `"Point","coordinates":[%s,%s,0,0]},"properties":{"class":"Marker","title":%s,"description":%s,`+
			`"marker-symbol":%s,"marker-color":"FF0000","marker_kind":%s}}`,
			decimal(m.Lon), decimal(m.Lat), quote(m.Name), quote(m.Note), quote(cmp.Or(calTopoSymbols[m.Kind], "point")), quoteOrNull(m.Kind))
	}
	for _, shape := range s.Shapes {
		file.beginShape(shape)
		fmt.Fprintf(w, `{%s,"title":%s,"description":%s,"stroke":"#%s","stroke-width":2,"fill":"#%[4]s","fill-opacity":0.1,"sweep_m":%s}}`,
			calTopoClass(shape), quote(shape.Name), quote(shape.Note), statusColours[shape.Status], decimal(shape.SweepM))
	}
	for _, t := range s.Tracks {
		err := t.lines(
			func() {
				file.begin()
				fmt.Fprint(w, `"LineString","coordinates":[`)
			},
			func(p tracks.Point) error { return writeCalTopoPosition(w, p) },
			func() {
				fmt.Fprintf(w, `]},"properties":{"class":"Shape","title":%s,"stroke":"#%s","stroke-width":2,"kind":"track"}}`, quote(t.Name), trackColour)
			})
		if err != nil {
			return err
		}
	}
	return file.end()
}

// calTopoClass gives the properties that make a shape an assignment, once it has people or has been begun.
func calTopoClass(s Shape) string {
	if len(s.Assigned) == 0 && s.Status == "planned" {
		return `"class":"Shape"`
	}
	return fmt.Sprintf(`"class":"Assignment","letter":%s,"status":%s,"assigned":%s`,
		quote(s.Name), quote(calTopoStatuses[s.Status]), quoteAll(s.Assigned))
}

func writeCalTopoPosition(w *bufio.Writer, p tracks.Point) error {
	var millis int64
	if !p.Time.IsZero() {
		millis = p.Time.UnixMilli()
	}
	if !p.Break {
		fmt.Fprint(w, ",")
	}
	_, err := fmt.Fprintf(w, "[%s,%s,%s,%d]", decimal(p.Lon), decimal(p.Lat), cmp.Or(cell(p.AltitudeM), "0"), millis)
	return err
}
