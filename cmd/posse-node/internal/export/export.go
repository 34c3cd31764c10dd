// Package export writes tracks and markers as GPX, GeoJSON or CSV.
package export

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strconv"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Track is someone's way. One with no points is left out.
type Track struct {
	Name string
	// Points must be in fix order, as [tracks.DB.Points] gives them.
	Points iter.Seq2[tracks.Point, error]
	// Imported tracks are read twice, first for their [tracks.Pace].
	Imported bool

	segments map[string]int // how many have been written, by name
}

// Marker is a named place.
type Marker struct {
	Name string
	beacons.Position
	// Time is when it was set, or zero.
	Time time.Time
}

// Format is a kind of file, and also its extension.
type Format string

// The formats.
const (
	GPX     Format = "gpx"
	GeoJSON Format = "geojson"
	CSV     Format = "csv"
)

var formats = map[Format]struct {
	contentType string
	write       func(*bufio.Writer, []Track, []Marker) error
}{
	GPX:     {"application/gpx+xml", writeGPX},
	GeoJSON: {"application/geo+json", writeGeoJSON},
	CSV:     {"text/csv; charset=utf-8; header=present", writeCSV},
}

// Validate refuses an unknown format.
func (f Format) Validate() error {
	if _, ok := formats[f]; !ok {
		return fmt.Errorf("unknown format %q: want gpx, geojson or csv", f)
	}
	return nil
}

// ContentType returns the format's media type.
func (f Format) ContentType() string { return formats[f].contentType }

// Write streams a file to w, with tracks split wherever [tracks.Rule.Gap] says.
// After an error, what was written is incomplete.
func Write(w io.Writer, f Format, all []Track, markers []Marker) error {
	if err := f.Validate(); err != nil {
		return err
	}
	all, segments := slices.Clone(all), map[string]int{}
	for i := range all {
		all[i].segments = segments
	}
	// A bufio.Writer keeps its first error, so a format need check only once a point.
	out := bufio.NewWriter(w)
	if err := formats[f].write(out, all, markers); err != nil {
		return err
	}
	return out.Flush()
}

// walk visits each point, with Break set on the first and after every gap, and
// with the number of its segment, from 1. Tracks of one name share the numbers,
// so that a name and a number stand for one line.
func (t Track) walk(visit func(p tracks.Point, segment int) error) error {
	rule, err := t.rule()
	if err != nil {
		return fmt.Errorf("track %q: %w", t.Name, err)
	}
	var last tracks.Point
	first := true
	for p, err := range t.Points {
		if err != nil {
			return fmt.Errorf("track %q: %w", t.Name, err)
		}
		if p.Break = first || rule.Gap(last, p); p.Break {
			t.segments[t.Name]++
		}
		if err := visit(p, t.segments[t.Name]); err != nil {
			return err
		}
		last, first = p, false
	}
	return nil
}

func (t Track) rule() (tracks.Rule, error) {
	var pace tracks.Pace
	if t.Imported {
		for p, err := range t.Points {
			if err != nil {
				return tracks.Rule{}, err
			}
			pace.Add(p)
		}
	}
	return pace.Rule(), nil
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
