package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/posse-mesh/posse/node"
)

// maxLine is as much of a line as is kept: a text, and any likely padding.
const maxLine = 16 * node.MaxTextBytes

// line is a line of input that is not blank. It has a text, or says why not.
type line struct {
	number int
	text   string
	err    error
}

// readLines yields each line as soon as it has ended, in LF, CRLF or CR.
func readLines(r io.Reader) iter.Seq[line] {
	return func(yield func(line) bool) {
		in := bufio.NewReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
		var text []byte
		var last byte
		for number := 1; ; {
			b, err := in.ReadByte()
			switch {
			case err != nil && !errors.Is(err, io.EOF):
				yield(line{number: number, err: fmt.Errorf("the input ends here: %w", err)})
				return
			case b == '\n' && last == '\r':
			case b == '\n', b == '\r', err != nil:
				if l := newLine(number, string(text)); (l.text != "" || l.err != nil) && !yield(l) || err != nil {
					return
				}
				number, text = number+1, text[:0]
			case len(text) < maxLine:
				text = append(text, b)
			}
			last = b
		}
	}
}

func newLine(number int, raw string) line {
	text := strings.TrimSpace(strings.TrimPrefix(raw, "\ufeff")) // Joined files have a BOM each.
	switch {
	case len(text) > node.MaxTextBytes || len(raw) == maxLine:
		return line{number: number, err: fmt.Errorf("the text is over the limit of %d bytes", node.MaxTextBytes)}
	case !utf8.ValidString(text) || strings.ContainsRune(text, 0):
		return line{number: number, err: errors.New("this is not plain UTF-8 text; save the file in that encoding")}
	}
	return line{number: number, text: text}
}
