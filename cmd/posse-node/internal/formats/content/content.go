// Package content is what a handed-in file holds, whatever its format, and the limits on that.
package content

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// The limits of one file. Its tracks have at most [tracks.MaxImportPoints].
const (
	// MaxItems counts markers and shapes together. Each goes to the whole crew by radio.
	MaxItems = 1000
	// MaxCorners counts the points of all shapes, before they are simplified.
	MaxCorners = 200_000
	MaxTracks  = 10_000
	// maxTextBytes is beyond what the crew keeps of a name or a note.
	maxTextBytes = 1024
)

// ErrTooManyPoints means that a file is over [tracks.MaxImportPoints].
var ErrTooManyPoints = fmt.Errorf("over the limit of %d points", tracks.MaxImportPoints)

var errTooManyItems = fmt.Errorf("over the limit of %d markers, areas and lines: export only the part that the crew needs", MaxItems)

// Content is what a file holds. Every position in it is valid. The zero value is empty.
type Content struct {
	// Tracks have a point each, at least.
	Tracks  []*Track
	Markers []Marker
	Shapes  []Shape
	// Skipped counts damaged NMEA lines, and points at 0,0.
	Skipped int
	// Estimated counts the points that the receiver reckoned and did not measure.
	Estimated int
	// CutOff says that a GPX file ends before its closing tags.
	CutOff bool
	// Notes tell a person all this, and what else was left out.
	Notes Notes

	points, corners int
	named           map[string]*Track
}

// Track is where someone went, in the file's order and with the file's times. Its name may be empty.
type Track struct {
	Name string
	tracks.Log
}

// Marker is a place. Its name, kind and note may be empty.
type Marker struct {
	Name, Kind, Note string
	beacons.Fix
}

// Shape is an area or a line, with its points as the file has them.
type Shape struct {
	Name, Note string
	Area       bool
	Points     []beacons.Position
	// Status is "planned", "searching" or "done". It is empty, and SweepM is 0, if the file does not say.
	Status string
	SweepM float64
}

// Points yields the points of each track in turn.
func (c *Content) Points(yield func(tracks.Point) bool) {
	for _, t := range c.Tracks {
		for p := range t.Points {
			if !yield(p) {
				return
			}
		}
	}
}

// Len returns the number of [Content.Points].
func (c *Content) Len() (n int) {
	for _, t := range c.Tracks {
		n += t.Len()
	}
	return n
}

// AddPoint appends a point to a track, which becomes one of c's with its first.
func (c *Content) AddPoint(t *Track, p tracks.Point) error {
	if c.points++; c.points > tracks.MaxImportPoints {
		return ErrTooManyPoints
	}
	if t.Len() > 0 {
		return t.Add(p)
	}
	if len(c.Tracks) == MaxTracks {
		return fmt.Errorf("over the limit of %d tracks or routes", MaxTracks)
	}
	c.Tracks, p.Break = append(c.Tracks, t), true
	return t.Add(p)
}

// Named returns the same track for every call with one name.
func (c *Content) Named(name string) *Track {
	if c.named == nil {
		c.named = map[string]*Track{}
	}
	if name = Clip(name); c.named[name] == nil {
		c.named[name] = &Track{Name: name}
	}
	return c.named[name]
}

// AddMarker adds a marker, unless it is not on the Earth or the file has too many.
func (c *Content) AddMarker(m Marker) error {
	if len(c.Markers)+len(c.Shapes) == MaxItems {
		return errTooManyItems
	}
	m.Name, m.Kind, m.Note = Clip(m.Name), Clip(m.Kind), Clip(m.Note)
	c.Markers = append(c.Markers, m)
	return m.Validate()
}

// AddShapes adds shapes, all or none.
func (c *Content) AddShapes(shapes ...Shape) error {
	corners := c.corners
	for _, s := range shapes {
		corners += len(s.Points)
	}
	switch {
	case len(c.Markers)+len(c.Shapes)+len(shapes) > MaxItems:
		return errTooManyItems
	case corners > MaxCorners:
		return fmt.Errorf("its areas and lines are over the limit of %d points", MaxCorners)
	}
	for _, s := range shapes {
		s.Name, s.Note = Clip(s.Name), Clip(s.Note)
		c.Shapes = append(c.Shapes, s)
	}
	c.corners = corners
	return nil
}

// SkipNoFix reports whether p is 0,0, which programs write for no place at all, and then counts it as left out.
func (c *Content) SkipNoFix(p beacons.Position) bool {
	if p != (beacons.Position{}) {
		return false
	}
	c.Skipped++
	c.Notes.Count("Points at 0,0, left out", 1)
	return true
}

// Finish returns c, or an error if there is nothing in it to import.
func (c *Content) Finish() (*Content, error) {
	if len(c.Tracks)+len(c.Markers)+len(c.Shapes) > 0 {
		return c, nil
	}
	return nil, errors.New(strings.Join(slices.Insert(c.Notes.Sentences(), 0, "it has no track, marker, area or line with a position"), ". "))
}

// Clip trims a name or a note, and bounds the memory that it holds on to.
func Clip(text string) string {
	text = strings.TrimSpace(text)
	return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], ""))
}
