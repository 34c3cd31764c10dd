package content

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// Feature is a GeoJSON feature or a KML placemark: geometry, and what is said of it.
type Feature struct {
	Properties
	Parts []Part
}

// Properties are those that mean something to us.
type Properties struct {
	Name, Note string
	// Kind is "marker", "track", "area" or "line" in our own exports.
	Kind                     string
	MarkerKind, Symbol       string
	Status, SweepM, Assigned string
}

// Set takes a property by the name that our own exports give it, and ignores any other.
func (p *Properties) Set(key, value string) {
	switch strings.ToLower(key) {
	case "name":
		p.Name = value
	case "note":
		p.Note = value
	case "kind":
		p.Kind = value
	case "marker_kind":
		p.MarkerKind = value
	case "status":
		p.Status = value
	case "sweep_m":
		p.SweepM = value
	case "assigned":
		p.Assigned = value
	}
}

// Part is one simple piece of a feature's geometry.
type Part struct {
	Form     Form
	Vertices []Vertex
	// Continues says that a track goes on here from its last part, with no gap.
	Continues bool
}

// Form is what a [Part] is.
type Form int

// The forms. A Ring is the outside of a polygon, and a Trace is a line that someone travelled.
const (
	Point Form = iota
	Line
	Ring
	Hole
	Trace
)

// Vertex is a position of a [Part]. An unknown altitude is NaN, and an unknown time zero.
type Vertex struct {
	beacons.Position
	AltitudeM float64
	Time      time.Time
}

// MaxVertices is the most that a reader need hold: a file within the limits has no more.
const MaxVertices = tracks.MaxImportPoints + MaxCorners + MaxItems

// NewVertex reads a longitude, a latitude and perhaps an altitude, for which programs write 0 if they have none.
func NewVertex(numbers []float64) (Vertex, error) {
	if len(numbers) < 2 {
		return Vertex{}, fmt.Errorf("the position %v needs a longitude and a latitude", numbers)
	}
	v := Vertex{Position: beacons.Position{Lon: numbers[0], Lat: numbers[1]}, AltitudeM: math.NaN()}
	if len(numbers) > 2 && numbers[2] != 0 {
		v.AltitudeM = numbers[2]
	}
	if v.Position == (beacons.Position{}) {
		return v, nil
	}
	return v, v.Validate()
}

// AddFeature adds a marker for each point, an area for each ring and a line for each line,
// and gathers the traces in the track of that name.
func (c *Content) AddFeature(f Feature) error {
	labelled := slices.ContainsFunc(f.Parts, func(p Part) bool { return p.Form == Ring })
	for _, part := range f.Parts {
		part.Vertices = slices.DeleteFunc(part.Vertices, func(v Vertex) bool { return c.SkipNoFix(v.Position) })
		var err error
		switch {
		case len(part.Vertices) == 0:
		case part.Form == Trace || f.Kind == "track":
			err = c.addTrace(f.Name, part)
		case part.Form == Hole:
			c.Notes.Count("Holes in areas, left out", 1)
		case part.Form != Point:
			err = c.addOutline(f.Properties, part)
		case !labelled: // A point beside a polygon only says where to write its name.
			err = c.addPoints(f.Properties, part)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Content) addTrace(name string, part Part) error {
	if v := part.Vertices; len(v) == 2 && v[0].Position == v[1].Position && v[0].Time.Equal(v[1].Time) {
		part.Vertices = v[:1] // A line needs two, so a lone point is written twice.
	}
	track := c.Named(name)
	for i, v := range part.Vertices {
		p := tracks.Point{Fix: beacons.Fix{Position: v.Position, Time: v.Time}, Break: i == 0 && !part.Continues}
		if !math.IsNaN(v.AltitudeM) {
			p.AltitudeM = &v.AltitudeM
		}
		if err := c.AddPoint(track, p); err != nil {
			return err
		}
	}
	return nil
}

func (c *Content) addOutline(p Properties, part Part) error {
	s := Shape{Name: p.Name, Note: p.Note, Area: part.Form == Ring, Status: statuses[strings.ToLower(strings.TrimSpace(p.Status))]}
	if width, err := strconv.ParseFloat(strings.TrimSpace(p.SweepM), 64); err == nil && width >= 1 && width <= 1000 {
		s.SweepM = width
	}
	if strings.TrimSpace(p.Assigned) != "" {
		c.Notes.Count("Areas and lines whose people are not taken from the file", 1)
	}
	for _, v := range part.Vertices {
		s.Points = append(s.Points, v.Position)
	}
	return c.AddShapes(s)
}

func (c *Content) addPoints(p Properties, part Part) error {
	m := Marker{Name: p.Name, Note: p.Note, Kind: cmp.Or(p.MarkerKind, SymbolKind(p.Kind), SymbolKind(p.Symbol))}
	for _, v := range part.Vertices {
		m.Position = v.Position
		if err := c.AddMarker(m); err != nil {
			return err
		}
	}
	return nil
}
