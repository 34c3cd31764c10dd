package geojson

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// scanner reads JSON in bounded memory. One feature may be most of a file, so none is decoded whole.
type scanner struct {
	decoder *json.Decoder
	piece   *content.Limited
	depth   int
}

func newScanner(r io.Reader) *scanner {
	piece := content.Pieces(r, "a text")
	return &scanner{decoder: json.NewDecoder(piece), piece: piece}
}

// value reads the next value, and returns its first token. It calls member for each key of an
// object, and element for each element of an array, to read one value. Either may be nil, to skip those.
func (s *scanner) value(member func(key string) error, element func() error) (json.Token, error) {
	first, err := s.token()
	if _, nests := first.(json.Delim); !nests {
		return first, err
	}
	if s.depth++; s.depth > content.MaxDepth {
		return nil, fmt.Errorf("values are nested over %d deep, which no GeoJSON file needs", content.MaxDepth)
	}
	for err == nil && s.decoder.More() {
		if first == json.Delim('{') {
			err = s.member(member)
		} else if element != nil {
			err = element()
		} else {
			err = s.skip()
		}
	}
	if s.depth--; err == nil {
		_, err = s.token()
	}
	return first, err
}

func (s *scanner) member(read func(key string) error) error {
	token, err := s.token()
	if key, ok := token.(string); ok && read != nil {
		return read(key)
	} else if err != nil {
		return err
	}
	return s.skip()
}

func (s *scanner) token() (json.Token, error) {
	s.piece.Left = content.MaxPieceBytes
	token, err := s.decoder.Token()
	if _, syntax := errors.AsType[*json.SyntaxError](err); syntax {
		return nil, fmt.Errorf("not valid JSON near byte %d: %w", s.decoder.InputOffset(), err)
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, errors.New("the file is cut off")
	}
	return token, err
}

func (s *scanner) skip() error {
	_, err := s.value(nil, nil)
	return err
}

func (s *scanner) object(member func(key string) error) error {
	_, err := s.value(member, nil)
	return err
}

func (s *scanner) array(element func() error) error {
	_, err := s.value(nil, element)
	return err
}

// scalars calls use with a value or, if that is an array, with all that is in it and in the arrays within it.
func (s *scanner) scalars(use func(json.Token) error) error {
	token, err := s.value(nil, func() error { return s.scalars(use) })
	if _, nests := token.(json.Delim); nests || err != nil {
		return err
	}
	return use(token)
}

// text reads a string or a number, or the last of an array of them. Anything else is "".
func (s *scanner) text() (text string, _ error) {
	err := s.scalars(func(token json.Token) error {
		if number, ok := token.(float64); ok {
			text = strconv.FormatFloat(number, 'f', -1, 64)
		} else {
			text, _ = token.(string)
		}
		return nil
	})
	return text, err
}
