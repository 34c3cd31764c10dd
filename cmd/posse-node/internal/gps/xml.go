package gps

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"
)

// These bound what encoding/xml holds in memory. Real files nest about 8 deep.
const (
	maxDepth      = 32
	maxAttributes = 256
	maxTokenBytes = 1 << 20
)

// errCutOff means that a document ends with elements still open.
var errCutOff = errors.New("the file is cut off")

// tokens reads an XML document in bounded memory.
type tokens struct {
	decoder *xml.Decoder
	token   *limited
	unread  *bufio.Reader // what the decoder reads from
	depth   int           // how many elements are open
}

func newTokens(r io.Reader) *tokens {
	t := &tokens{token: &limited{r: r, over: fmt.Errorf("a tag or text is over %d MiB long", maxTokenBytes>>20)}}
	t.unread = bufio.NewReader(t.token)
	t.decoder = xml.NewDecoder(t.unread)
	t.decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil // had it still been UTF-16, we could not have read the label
		}
		decoded, err := charset.NewReaderLabel(label, r)
		t.unread = bufio.NewReader(decoded)
		return t.unread, err
	}
	return t
}

// next returns the next token. The last error is io.EOF, errCutOff or a fault.
func (t *tokens) next() (xml.Token, error) {
	t.token.left = maxTokenBytes
	token, err := t.decoder.Token()
	if _, syntax := errors.AsType[*xml.SyntaxError](err); syntax && t.atEnd() {
		if t.depth == 0 {
			return nil, io.EOF
		}
		return nil, errCutOff
	}
	if errors.Is(err, t.token.over) {
		return nil, t.fault(err)
	}
	switch token := token.(type) {
	case xml.StartElement:
		if t.depth++; t.depth > maxDepth {
			return nil, t.fault(fmt.Errorf("elements are nested over %d deep, which no GPX file needs", maxDepth))
		}
		if len(token.Attr) > maxAttributes {
			return nil, t.fault(fmt.Errorf("an element has over %d attributes", maxAttributes))
		}
	case xml.EndElement:
		t.depth--
	}
	return token, err
}

// atEnd reports whether nothing is left but the zeros that a power cut leaves in a file.
func (t *tokens) atEnd() bool {
	rest, err := io.ReadAll(t.unread)
	return err == nil && len(bytes.Trim(rest, "\x00 \t\r\n")) == 0
}

func (t *tokens) line() int {
	line, _ := t.decoder.InputPos()
	return line
}

func (t *tokens) fault(err error) error { return fmt.Errorf("line %d: %w", t.line(), err) }
