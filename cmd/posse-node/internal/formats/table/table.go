// Package table reads CSV, and tables with semicolons, tabs or bars between their cells,
// within the limits of [content]. A header says which column is which.
package table

import (
	"bufio"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// Begins reports whether the start of a file has a header that names a position.
func Begins(head []byte) bool { return findHeader(head).index != nil }

// Reader reads a table as markers, one a row, or as tracks. The places that
// it is near settle its first grid reference, and each row settles the next.
func Reader(near ...beacons.Position) content.Reader {
	return func(r io.Reader) (*content.Content, error) { return read(r, near) }
}

func read(r io.Reader, near []beacons.Position) (*content.Content, error) {
	text := bufio.NewReaderSize(r, 64<<10)
	head, _ := text.Peek(text.Size()) // Reading on meets the error again.
	h, end := findHeader(head), lineEnd(head)[0]
	switch {
	case h.index == nil:
		return nil, errors.New("no header names the columns lat and lon, or position")
	case h.repeats(latitude) || h.repeats(longitude):
		return nil, fmt.Errorf("line %d: two columns have the name of a latitude or a longitude: delete or rename one", h.line)
	}
	piece := content.Pieces(text, "a row")
	if end == '\r' {
		piece.R = transform.NewReader(piece.R, runes.Map(newline))
	}
	rows := h.reader(piece, head)
	for range h.line {
		_, _ = text.ReadSlice(end) // These lines are within head.
	}
	all := candidates{near: near}
	for {
		piece.Left = content.MaxPieceBytes
		cells, err := rows.Read()
		if errors.Is(err, io.EOF) {
			return all.choose(h)
		} else if err != nil {
			return nil, belowLine(h.line, err)
		}
		line, _ := rows.FieldPos(0)
		if err := all.add(h.line+line, row{h, cells}); err != nil {
			return nil, err
		}
	}
}

func newline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

// belowLine numbers the line of a fault in quoting as the whole file does.
func belowLine(above int, err error) error {
	if fault, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf("line %d: %w", above+fault.StartLine, fault.Err)
	}
	return err
}

// add gives a row to both candidates, unless it is no place.
func (c *candidates) add(line int, r row) error {
	if blank(r.cells) {
		return nil
	}
	at, err := r.position(c.near)
	switch {
	case errors.Is(err, errNoPosition) || slices.Contains([]string{"total", "sum"}, strings.ToLower(r.cell(name))):
		c.both(func(each *content.Content) { each.Notes.Count("Rows with no position, left out", 1) })
		return nil
	case len(r.cells) > len(r.names) && !blank(r.cells[len(r.names):]):
		return fmt.Errorf("line %d has more cells than the header: put quotes around any that has a %q in it", line, r.separator)
	case err != nil:
		return fmt.Errorf("line %d: %w", line, err)
	case at == beacons.Position{}:
		c.both(func(each *content.Content) { each.SkipNoFix(at) })
		return nil
	}
	c.near = []beacons.Position{at}
	return c.addPlace(line, r, at)
}

func blank(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) == "" }
