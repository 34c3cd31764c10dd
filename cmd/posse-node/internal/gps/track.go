package gps

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
)

// MaxFileBytes is the largest file that [ReadTrack] takes.
const MaxFileBytes = 64 << 20

// ErrTooLarge means that a file is over [MaxFileBytes].
var ErrTooLarge = fmt.Errorf("over the limit of %d MiB", MaxFileBytes>>20)

// Track is what a GPX or NMEA file holds.
type Track struct {
	// Points are in the file's order, with the file's times, and never empty. A
	// GPX file with no track gives its routes or, failing those, its waypoints,
	// each a segment of its own.
	Points []tracks.Point
	// Waypoints are a GPX file's named places.
	Waypoints []Waypoint
	// Skipped counts damaged NMEA lines, and GPX points at 0,0.
	Skipped int
}

// Waypoint is a named place.
type Waypoint struct {
	Name string
	beacons.Fix
}

// ReadTrack reads a GPX or NMEA file, whichever its content is. Errors begin with name.
func ReadTrack(name string, r io.Reader) (Track, error) {
	track, err := readTrack(r)
	if err != nil {
		return Track{}, fmt.Errorf("%s: %w", name, err)
	}
	return track, nil
}

func readTrack(r io.Reader) (Track, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxFileBytes+1))
	if err != nil {
		return Track{}, err
	}
	if len(data) > MaxFileBytes {
		return Track{}, ErrTooLarge
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return Track{}, err
	}
	switch text := bytes.TrimSpace(data); {
	case len(text) == 0:
		return Track{}, errors.New("the file is empty")
	case text[0] == '<':
		return readGPX(data)
	default:
		return readNMEA(data)
	}
}

func readNMEA(data []byte) (track Track, err error) {
	var n nmea
	var valid int
	var damage error
	for lines := scanLines(bytes.NewReader(data)); lines.Scan(); {
		if err := n.decode(lines.Text()); err == nil {
			valid++
		} else if !errors.Is(err, errForeign) {
			track.Skipped++
			damage = err
		}
	}
	n.flush()
	for i, fix := range n.take() {
		track.Points = append(track.Points, tracks.Point{Fix: fix, Break: i == 0})
	}
	switch {
	case len(track.Points) > 0:
		return track, nil
	case valid > 0:
		return track, fmt.Errorf("no position: none of its %d NMEA sentences is an RMC with a fix, and %d more are damaged", valid, track.Skipped)
	case damage != nil:
		return track, fmt.Errorf("neither GPX nor valid NMEA: %d lines are damaged (%w)", track.Skipped, damage)
	}
	return track, errors.New("neither GPX nor NMEA")
}
