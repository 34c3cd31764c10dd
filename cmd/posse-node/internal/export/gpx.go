package export

import (
	"bufio"
	"encoding/xml"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

func writeGPX(w *bufio.Writer, s Search) error {
	fmt.Fprintln(w, xml.Header+`<gpx version="1.1" creator="posse" xmlns="http://www.topografix.com/GPX/1/1">`)
	for _, m := range s.Markers {
		fmt.Fprintf(w, "<wpt %s%s</wpt>\n", gpxFix(beacons.Fix{Position: m.Position, Time: m.Time}), gpxLabels(m.Name, m.Note, m.Kind))
	}
	for _, shape := range s.Shapes {
		fmt.Fprintf(w, "<rte>%s\n", gpxLabels(shape.Name, shape.Note, string(shape.Kind)))
		for _, p := range shape.outline() {
			fmt.Fprintf(w, "<rtept %s</rtept>\n", gpxFix(beacons.Fix{Position: p}))
		}
		fmt.Fprintln(w, "</rte>")
	}
	for _, t := range s.Tracks {
		begun := false
		err := t.walk(func(p tracks.Point, _ int) error {
			if !begun {
				fmt.Fprintf(w, "<trk>%s\n<trkseg>\n", element("name", t.Name))
			} else if p.Break {
				fmt.Fprint(w, "</trkseg>\n<trkseg>\n")
			}
			begun = true
			_, err := fmt.Fprintf(w, "<trkpt %s</trkpt>\n", gpxFix(p.Fix))
			return err
		})
		if err != nil {
			return err
		}
		if begun {
			fmt.Fprint(w, "</trkseg>\n</trk>\n")
		}
	}
	_, err := fmt.Fprintln(w, "</gpx>")
	return err
}

func gpxLabels(name, note, kind string) string {
	return element("name", name) + element("desc", note) + element("type", kind)
}

// gpxFix gives a point's attributes, the end of its tag, and its first children.
func gpxFix(fix beacons.Fix) string {
	if fix.Lon == 180 {
		fix.Lon = -180 // GPX has only this name for that meridian.
	}
	s := `lat="` + decimal(fix.Lat) + `" lon="` + decimal(fix.Lon) + `">`
	if fix.AltitudeM != nil {
		s += "<ele>" + decimal(*fix.AltitudeM) + "</ele>"
	}
	if t := timestamp(fix.Time); t != "" {
		s += "<time>" + t + "</time>"
	}
	return s
}
