// Package xmlscan reads an XML document in bounded memory. It goes by local names alone,
// as real files get namespaces and versions wrong, and never fetches an entity.
package xmlscan

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// maxAttributes, [content.MaxDepth] and [content.MaxPieceBytes] bound what encoding/xml holds.
const maxAttributes = 256

// ErrCutOff means that a document ends with elements still open.
var ErrCutOff = errors.New("the file is cut off")

// Scanner is a place in a document.
type Scanner struct {
	decoder *xml.Decoder
	token   *content.Limited
	unread  *bufio.Reader // what the decoder reads from
	depth   int           // how many elements are open
}

// New starts at the beginning of a document.
func New(r io.Reader) *Scanner {
	s := &Scanner{token: &content.Limited{R: r, Over: fmt.Errorf("a tag or text is over %d MiB long", content.MaxPieceBytes>>20)}}
	s.unread = bufio.NewReader(s.token)
	s.decoder = xml.NewDecoder(s.unread)
	s.decoder.CharsetReader = func(label string, r io.Reader) (io.Reader, error) {
		if strings.HasPrefix(strings.ToLower(label), "utf-16") {
			return r, nil // had it still been UTF-16, we could not have read the label
		}
		decoded, err := charset.NewReaderLabel(label, r)
		s.unread = bufio.NewReader(decoded)
		return s.unread, err
	}
	return s
}

// Each calls visit with each element that begins before the current one ends, or the
// document does. It goes into those that visit does not read to their end.
func (s *Scanner) Each(visit func(xml.StartElement) error) error {
	for depth := s.depth; s.depth >= depth; {
		token, err := s.next()
		if element, ok := token.(xml.StartElement); ok {
			err = visit(element)
		} else if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Text reads to the end of the current element, and returns all the text within it.
func (s *Scanner) Text() (string, error) {
	var text strings.Builder
	for depth := s.depth; s.depth >= depth; {
		token, err := s.next()
		if err != nil {
			return "", err
		}
		if more, ok := token.(xml.CharData); ok {
			if text.Len()+len(more) > content.MaxPieceBytes {
				return "", s.Fault(s.token.Over)
			}
			text.Write(more)
		}
	}
	return text.String(), nil
}

// Attr returns the value of an attribute, or "".
func Attr(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// next returns the next token. The last error is io.EOF, ErrCutOff or a fault.
func (s *Scanner) next() (xml.Token, error) {
	s.token.Left = content.MaxPieceBytes
	token, err := s.decoder.Token()
	if _, syntax := errors.AsType[*xml.SyntaxError](err); syntax && s.atEnd() {
		if s.depth == 0 {
			return nil, io.EOF
		}
		return nil, ErrCutOff
	}
	if errors.Is(err, s.token.Over) {
		return nil, s.Fault(err)
	}
	switch token := token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > content.MaxDepth {
			return nil, s.Fault(fmt.Errorf("elements are nested over %d deep, which no GPX or KML file needs", content.MaxDepth))
		}
		if len(token.Attr) > maxAttributes {
			return nil, s.Fault(fmt.Errorf("an element has over %d attributes", maxAttributes))
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}

// atEnd reports whether nothing is left but the zeros that a power cut leaves in a file.
func (s *Scanner) atEnd() bool {
	rest, err := io.ReadAll(s.unread)
	return err == nil && len(bytes.Trim(rest, "\x00 \t\r\n")) == 0
}

// Depth returns how many elements are open.
func (s *Scanner) Depth() int { return s.depth }

// Line returns the number of the current line.
func (s *Scanner) Line() int {
	line, _ := s.decoder.InputPos()
	return line
}

// Fault adds the current line to an error, if there is one.
func (s *Scanner) Fault(err error) error { return OnLine(s.Line(), err) }

// OnLine adds a line to an error, if there is one.
func OnLine(line int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("line %d: %w", line, err)
}
