package gps

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/posse-mesh/posse/beacons"
)

// A decoder turns a receiver's lines into fixes.
type decoder interface {
	// decode takes a line. An error means that it was skipped.
	decode(line string) error
	// flush ends the fix in hand, as no more is coming for it.
	flush()
	// take hands over the fixes that are complete.
	take() []beacons.Fix
}

// errForeign marks a line that does not even claim to be in the protocol, such as a comment.
var errForeign = errors.New("not a report")

// epoch merges the several reports that a receiver makes of one moment, so that
// each moment gives one fix, even from a receiver that has frozen.
type epoch struct {
	fix      beacons.Fix
	pending  bool
	complete []beacons.Fix
}

func (e *epoch) update(fix beacons.Fix) error {
	if fix.Position == (beacons.Position{}) {
		return nil // no fix, whatever the receiver says
	}
	if err := fix.Validate(); err != nil {
		return err
	}
	if !fix.Time.Equal(e.fix.Time) {
		e.flush()
		e.pending = true
	}
	e.fix = fix
	return nil
}

func (e *epoch) flush() {
	if e.pending {
		e.complete, e.pending = append(e.complete, e.fix), false
	}
}

func (e *epoch) take() (fixes []beacons.Fix) {
	fixes, e.complete = e.complete, nil
	return fixes
}

// maxLineBytes is beyond gpsd's longest report. A longer line is cut there.
const maxLineBytes = 32 << 10

// scanLines splits at CR or LF, and never fails on a long line.
func scanLines(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		if i := bytes.IndexAny(data, "\r\n"); i >= 0 {
			return i + 1, data[:i], nil
		}
		if len(data) >= maxLineBytes || atEOF && len(data) > 0 {
			return len(data), data, nil
		}
		return 0, nil, nil
	})
	return lines
}
