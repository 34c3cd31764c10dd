package pmtiles

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

// Magic is how a file of any version begins.
const Magic = "PM"

// header is the first 127 bytes of a file.
type header struct {
	Magic                         [7]byte
	Version                       uint8
	Root, Metadata, Leaves, Tiles section
	_                             [3]uint64 // counts of tiles
	_                             uint8     // whether they are in order
	Compression, TileCompression  compression
	Type                          tileType
	MinZoom, MaxZoom              uint8
	West, South, East, North      int32   // in 10⁻⁷ degrees
	_                             [9]byte // where to open the map
}

// section is a range of bytes.
type section struct{ Offset, Length uint64 }

// part returns a range that is given from the start of s, if it lies within s.
func (s section) part(p section) (section, bool) {
	return section{s.Offset + p.Offset, p.Length}, p.Offset <= s.Length && p.Length <= s.Length-p.Offset
}

type compression uint8

const (
	unstated compression = iota
	uncompressed
	gzipped
	brotli
	zstd
)

func (c compression) check() error {
	const remedy = "and only gzip is read; write it again with gzip or with no compression"
	switch c {
	case unstated, uncompressed, gzipped:
		return nil
	case brotli:
		return errors.New("it is compressed with brotli, " + remedy)
	case zstd:
		return errors.New("it is compressed with zstd, " + remedy)
	}
	return fmt.Errorf("it is compressed by the unknown method %d, %s", c, remedy)
}

type tileType uint8

// The types that are refused unseen. A file of any other is judged by its first tile.
const (
	mapboxVector   tileType = 1
	avif           tileType = 5
	maplibreVector tileType = 6
)

func (t tileType) check() error {
	switch t {
	case mapboxVector, maplibreVector:
		return tile.ErrNotImage
	case avif:
		return errors.New("its tiles are AVIF, and the page draws only PNG, JPEG and WebP")
	}
	return nil
}

func readHeader(file io.ReaderAt, size int64) (h header, _ error) {
	if err := binary.Read(io.NewSectionReader(file, 0, size), binary.LittleEndian, &h); err != nil {
		return h, fmt.Errorf("its PMTiles header is cut short: %w", err)
	}
	if string(h.Magic[:]) != "PMTiles" || h.Version != 3 {
		return h, errors.New("it is not PMTiles of version 3; `pmtiles convert` upgrades an older file")
	}
	for _, err := range []error{h.Type.check(), h.Compression.check(), h.TileCompression.check()} {
		if err != nil {
			return h, err
		}
	}
	for _, s := range []section{h.Root, h.Metadata, h.Leaves, h.Tiles} {
		if _, ok := (section{0, uint64(size)}).part(s); !ok {
			return h, fmt.Errorf("it is cut short at %d bytes; copy it again", size)
		}
	}
	return h, nil
}

func (h header) bounds() tile.Bounds {
	const perDegree = 1e7
	return tile.Bounds{
		West: float64(h.West) / perDegree, South: float64(h.South) / perDegree,
		East: float64(h.East) / perDegree, North: float64(h.North) / perDegree,
	}
}
