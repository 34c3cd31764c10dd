package content

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxFileBytes is the largest file, and the most that a packed one may unpack to.
	MaxFileBytes = 64 << 20
	// MaxPieceBytes is the longest tag, text or row: readers hold one at a time.
	MaxPieceBytes = 1 << 20
	// MaxDepth is how deep a file may nest. Real ones reach about 10.
	MaxDepth = 32
)

// ErrTooLarge means that a file is over [MaxFileBytes].
var ErrTooLarge = fmt.Errorf("over the limit of %d MiB", MaxFileBytes>>20)

// Reader reads one format.
type Reader func(io.Reader) (*Content, error)

// Read reads a file of at most [MaxFileBytes] with the reader that choose picks, given the
// file's first 64 KiB less leading space. Text with a byte order mark reaches both as UTF-8.
func Read(r io.Reader, choose func(head []byte) Reader) (*Content, error) {
	file := &Limited{R: r, Left: MaxFileBytes, Over: ErrTooLarge}
	text := bufio.NewReaderSize(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), 64<<10)
	head, end := text.Peek(text.Size())
	var c *Content
	err := errors.New("the file is empty")
	if head = bytes.TrimLeft(head, " \t\r\n"); len(head) > 0 || end == nil {
		c, err = choose(head)(text)
	}
	switch {
	case file.err != nil:
		return nil, file.err // A file that could not be read is not one that was cut off.
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return nil, errors.New(`its text is not in UTF-8: save it again with that encoding, which a spreadsheet calls "CSV UTF-8"`)
	}
	return c, err
}

// Pieces returns UTF-8 text that fails at a piece of over [MaxPieceBytes]. The caller sets Left before each.
func Pieces(r io.Reader, piece string) *Limited {
	return &Limited{
		R: transform.NewReader(r, encoding.UTF8Validator), Left: MaxPieceBytes,
		Over: fmt.Errorf("%s is over %d MiB long", piece, MaxPieceBytes>>20),
	}
}

// Limited fails with Over once it has given more bytes than are Left, and keeps its first error.
type Limited struct {
	R    io.Reader
	Left int
	Over error
	err  error
}

func (l *Limited) Read(p []byte) (int, error) {
	if l.err != nil {
		return 0, l.err
	}
	n, err := l.R.Read(p)
	if l.Left -= n; l.Left < 0 {
		err = l.Over
	}
	if !errors.Is(err, io.EOF) {
		l.err = err
	}
	return n, err
}
