package cot

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"fmt"
	"io"
)

const (
	maxEventBytes = 64 << 10 // Past it, the stream ends.
	maxDepth      = 16       // Past it, the event is dropped.
)

// newStream returns a scanner that cuts r after each event, without parsing it. So one
// malformed event costs only itself.
func newStream(r io.Reader) *bufio.Scanner {
	end := []byte("</event>")
	searched := 0 // so that an event that comes byte by byte is searched once
	s := bufio.NewScanner(r)
	s.Buffer(nil, maxEventBytes)
	s.Split(func(data []byte, _ bool) (int, []byte, error) {
		i := bytes.Index(data[searched:], end)
		if i < 0 {
			searched = max(len(data)-len(end), 0)
			return 0, nil, nil
		}
		n := searched + i + len(end)
		searched = 0
		return n, data[:n], nil
	})
	return s
}

// parse reads one piece of a stream, as UTF-8. It skips what comes before the event: a
// declaration, a DTD or a login. No entity is defined but XML's own.
func parse(piece []byte) (r report, err error) {
	piece = piece[max(bytes.Index(piece, []byte("<event")), 0):]
	// A stray control character, such as a bell in a text, is no reason to lose the event.
	piece = bytes.Map(func(c rune) rune {
		if c < ' ' && c != '\t' && c != '\n' && c != '\r' {
			return -1
		}
		return c
	}, piece)
	err = xml.NewTokenDecoder(&shallow{tokens: xml.NewDecoder(bytes.NewReader(piece))}).Decode(&r)
	return r, err
}

// shallow passes tokens on until they nest deeper than maxDepth.
type shallow struct {
	tokens xml.TokenReader
	depth  int
}

func (s *shallow) Token() (xml.Token, error) {
	token, err := s.tokens.Token()
	switch token.(type) {
	case xml.StartElement:
		if s.depth++; s.depth > maxDepth {
			return nil, fmt.Errorf("elements nest more than %d deep", maxDepth)
		}
	case xml.EndElement:
		s.depth--
	}
	return token, err
}
