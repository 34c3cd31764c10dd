package export

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// Search is what a file holds.
type Search struct {
	Tracks  []Track
	Markers []Marker
	Shapes  []Shape
	// Span leaves out the track points and markers of other times, but for those of [lastingKinds].
	Span api.Span
}

// lastingKinds are markers that are part of the plan, like its shapes: the next shift still needs the hazards.
var lastingKinds = []string{"start", "base", "hazard"}

// Marker is a named place.
type Marker struct {
	ID, Name string
	beacons.Position
	// Time is when it was set, or zero.
	Time       time.Time
	Kind, Note string
}

// Format is a kind of file.
type Format string

// The formats.
const (
	GPX     Format = "gpx"
	GeoJSON Format = "geojson"
	CSV     Format = "csv"
	KML     Format = "kml"
	CalTopo Format = "caltopo"
)

var formats = map[Format]struct {
	extension, contentType string
	write                  func(*bufio.Writer, Search) error
}{
	GPX:     {".gpx", "application/gpx+xml", writeGPX},
	GeoJSON: {".geojson", "application/geo+json", writeGeoJSON},
	CSV:     {".csv", "text/csv; charset=utf-8; header=present", writeCSV},
	KML:     {".kml", "application/vnd.google-earth.kml+xml", writeKML},
	CalTopo: {".json", "application/json", writeCalTopo},
}

// Validate refuses an unknown format.
func (f Format) Validate() error {
	if _, ok := formats[f]; !ok {
		return fmt.Errorf("unknown format %q: want gpx, geojson, csv, kml or caltopo", f)
	}
	return nil
}

// ContentType returns the format's media type.
func (f Format) ContentType() string { return formats[f].contentType }

// Extension returns the end of a file's name, with its dot.
func (f Format) Extension() string { return formats[f].extension }

// Write streams a file to w. After an error, what was written is incomplete.
func Write(w io.Writer, f Format, s Search) error {
	if err := f.Validate(); err != nil {
		return err
	}
	s.Markers = slices.DeleteFunc(slices.Clone(s.Markers), func(m Marker) bool {
		return !s.Span.Contains(m.Time) && !slices.Contains(lastingKinds, m.Kind)
	})
	s.Tracks = slices.Clone(s.Tracks)
	segments := map[string]int{}
	for i := range s.Tracks {
		s.Tracks[i].span, s.Tracks[i].segments = s.Span, segments
	}
	// A bufio.Writer keeps its first error, so a format need check only once a point.
	out := bufio.NewWriter(w)
	if err := formats[f].write(out, s); err != nil {
		return err
	}
	return out.Flush()
}

// decimal has no exponent, which GPX forbids.
func decimal(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// timestamp is empty for an unknown time.
func timestamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02T15:04:05.999Z")
}
