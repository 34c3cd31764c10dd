package gps

import (
	"bufio"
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

var errTooManyPoints = fmt.Errorf("over the limit of %d points", tracks.MaxImportPoints)

// Track is what a GPX or NMEA file holds. It has a point or a waypoint at least.
type Track struct {
	// Logs are the file's tracks or, if it has none, its routes. Their points are
	// in the file's order, with the file's times.
	Logs []*tracks.Log
	// Waypoints are a GPX file's places, unless it has over [MaxWaypoints].
	Waypoints []Waypoint
	// Skipped counts damaged NMEA lines, and GPX points at 0,0.
	Skipped int
	// Estimated counts the points that the receiver reckoned and did not measure.
	Estimated int
	// CutOff says that a GPX file ends before its closing tags.
	CutOff bool
	// Notes tell a person all this, and what else was left out.
	Notes []string
}

// Waypoint is a named place.
type Waypoint struct {
	Name string
	beacons.Fix
}

// Points yields the points of each log in turn.
func (t Track) Points(yield func(tracks.Point) bool) {
	for _, log := range t.Logs {
		for p := range log.Points {
			if !yield(p) {
				return
			}
		}
	}
}

// Len returns the number of [Track.Points].
func (t Track) Len() (n int) {
	for _, log := range t.Logs {
		n += log.Len()
	}
	return n
}

// note adds a note about some things, if there are any.
func (t *Track) note(what string, count int) {
	if count > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s: %d.", what, count))
	}
}

// ReadTrack reads a GPX or NMEA file, whichever its content is. It holds only a
// piece of the file at a time. Errors begin with name.
func ReadTrack(name string, r io.Reader) (Track, error) {
	file := &limited{r: r, left: MaxFileBytes, over: ErrTooLarge}
	track, err := readTrack(file)
	if file.err != nil {
		err = file.err // A file that could not be read is not one that was cut off.
	}
	if err != nil {
		return Track{}, fmt.Errorf("%s: %w", name, err)
	}
	return track, nil
}

func readTrack(r io.Reader) (Track, error) {
	text := bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), 64<<10)
	start, end := text.Peek(text.Size())
	switch start = bytes.TrimSpace(start); {
	case len(start) == 0 && end != nil:
		return Track{}, errors.New("the file is empty")
	case bytes.HasPrefix(start, []byte("<")):
		return readGPX(text)
	}
	return readNMEA(text)
}

// limited fails once it has given more bytes than are left, and keeps its first error.
type limited struct {
	r    io.Reader
	left int
	over error
	err  error
}

func (l *limited) Read(p []byte) (int, error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.r.Read(p)
	if l.left -= n; l.left < 0 {
		err = l.over
	}
	if !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}
