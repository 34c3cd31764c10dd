package table

import (
	"cmp"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/internal/tracks"
)

// candidates are a table read both as markers and as tracks, since only its last row settles which it is.
type candidates struct {
	markers, tracks candidate
	near            []beacons.Position // the last row's place, once there is one

	rows int
	// names counts the rows of each name, and segments has the last segment of each track.
	names    map[string]int
	segments map[*content.Track]string
	// timed and kinded say that some row has a time, or one of the usual kinds of marker.
	timed, kinded bool
}

// candidate is one reading of a table, up to its first fault.
type candidate struct {
	content.Content
	fault error
}

func (c *candidate) try(line int, add func() error) {
	if c.fault != nil {
		return
	}
	if err := add(); err != nil {
		c.fault = fmt.Errorf("line %d: %w", line, err)
	}
}

func (c *candidates) both(change func(*content.Content)) {
	change(&c.markers.Content)
	change(&c.tracks.Content)
}

// addPlace fails once the table can be neither.
func (c *candidates) addPlace(line int, r row, at beacons.Position) error {
	if c.rows++; c.rows == 1 {
		c.names, c.segments = map[string]int{}, map[*content.Track]string{}
	}
	c.names[content.Clip(r.text(name))]++
	c.timed = c.timed || r.cell(clock)+r.cell(date) != ""
	c.kinded = c.kinded || content.SymbolKind(r.cell(kind)) != ""
	c.markers.try(line, func() error {
		m := content.Marker{Name: r.text(name), Kind: cmp.Or(r.cell(kind), content.SymbolKind(r.cell(symbol))), Note: r.text(note)}
		m.Position = at
		return c.markers.AddMarker(m)
	})
	c.tracks.try(line, func() error { return c.addPoint(r, at) })
	if c.markers.fault == nil || c.tracks.fault == nil {
		return nil
	}
	_, err := c.choose(r.header)
	return err
}

func (c *candidates) addPoint(r row, at beacons.Position) error {
	when, hasZone, err := r.time()
	if err != nil {
		return err
	}
	if !hasZone {
		c.tracks.Notes.Count("Times with no zone, taken as UTC", 1)
	}
	details, unread := r.details()
	c.tracks.Notes.Count("Altitudes and other details that are not plain numbers, left out", unread)
	if r.cell(note) != "" {
		c.tracks.Notes.Count("Notes of track points, left out", 1)
	}
	track := c.tracks.Named(r.text(name))
	p := tracks.Point{Fix: beacons.Fix{Position: at, Time: when, Detail: details}}
	if now := r.cell(segment); now != c.segments[track] {
		c.segments[track], p.Break = content.Clip(now), true
	}
	return c.tracks.AddPoint(track, p)
}

// choose takes a table for tracks if it has the columns of our own export, or if it has
// times and most rows repeat a name. Two clues called "glove", with their times, are still markers,
// and so are a team's finds, if most have a note of their own.
func (c *candidates) choose(h header) (*content.Content, error) {
	repeats := 0
	for _, rows := range c.names {
		if rows > 1 {
			repeats += rows
		}
	}
	notes := map[string]bool{}
	for _, m := range c.markers.Markers {
		notes[m.Note] = true
	}
	delete(notes, "")
	finds := c.kinded || 2*len(notes) > c.rows
	chosen := &c.markers
	if h.has(clock) && h.has(segment) && h.has(battery) || c.timed && !finds && 2*repeats > c.rows {
		chosen = &c.tracks
	} else if c.timed {
		chosen.Notes.Say("The rows are taken as markers, without their times. To be tracks, most must repeat a name and have no note of their own, and none be a clue or the like.")
	}
	if chosen.fault != nil {
		return nil, chosen.fault
	}
	return chosen.Finish()
}
