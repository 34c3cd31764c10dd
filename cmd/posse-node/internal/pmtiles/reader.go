// Package pmtiles reads raster maps in version 3 of the PMTiles format.
//
// Directories, metadata and tiles may be gzipped. None may be larger than
// [tile.MaxBytes], packed or unpacked. A directory has at most 262,144 entries, and
// leaves lie at most three deep.
package pmtiles

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

const (
	maxEntries = 1 << 18
	maxDepth   = 3
	keptLeaves = 8 // A screenful of tiles needs a few.
)

var (
	errDamaged  = errors.New("a PMTiles directory is damaged")
	errTooLarge = fmt.Errorf("a tile or a directory is larger than %d MiB", tile.MaxBytes>>20)
)

// Reader is a [tile.Source].
type Reader struct {
	file   io.ReaderAt
	header header
	root   directory
	leaves *lru.Cache[section, directory]
	about  tile.About
}

// Open checks a file of some size, which must stay open while the reader is used.
func Open(file io.ReaderAt, size int64) (*Reader, error) {
	h, err := readHeader(file, size)
	if err != nil {
		return nil, err
	}
	r := &Reader{file: file, header: h, about: tile.About{MinZoom: int(h.MinZoom), MaxZoom: int(h.MaxZoom), Bounds: h.bounds()}}
	if err := r.about.CheckZooms(); err != nil {
		return nil, err
	}
	if r.about.Bounds.Validate() != nil {
		r.about.Bounds = tile.ID{}.Bounds()
	}
	if r.leaves, err = lru.New[section, directory](keptLeaves); err != nil {
		return nil, err
	}
	if r.root, err = r.directory(h.Root); err != nil {
		return nil, err
	} else if len(r.root) == 0 {
		return nil, tile.ErrEmpty
	}
	if sample, err := r.lookUp(r.root[0].first); err != nil {
		return nil, err
	} else if !tile.IsImage(sample) {
		return nil, tile.ErrNotImage
	}
	var words struct{ Name, Attribution string }
	if text, err := r.read(h.Metadata, h.Compression); err == nil {
		_ = json.Unmarshal(text, &words) // The map can be drawn without them.
	}
	r.about.Name, r.about.Attribution = words.Name, words.Attribution
	return r, nil
}

// About implements [tile.Source]. If the file's bounds are not valid, they are the whole world.
func (r *Reader) About() tile.About { return r.about }

// Tile implements [tile.Source].
func (r *Reader) Tile(_ context.Context, id tile.ID) ([]byte, error) {
	data, err := r.lookUp(indexOf(id))
	if err != nil || !tile.IsImage(data) {
		return nil, err
	}
	return data, nil
}

// lookUp returns the bytes of a tile, or nil.
func (r *Reader) lookUp(index uint64) ([]byte, error) {
	dir := r.root
	for range maxDepth + 1 {
		e, ok := dir.find(index)
		if !ok {
			return nil, nil
		}
		if e.run > 0 {
			at, ok := r.header.Tiles.part(e.section)
			if !ok {
				return nil, errDamaged
			}
			return r.read(at, r.header.TileCompression)
		}
		var err error
		if dir, err = r.leaf(e.section); err != nil {
			return nil, err
		}
	}
	return nil, fmt.Errorf("its directories lie more than %d deep", maxDepth)
}

func (r *Reader) leaf(s section) (directory, error) {
	if dir, ok := r.leaves.Get(s); ok {
		return dir, nil
	}
	at, ok := r.header.Leaves.part(s)
	if !ok {
		return nil, errDamaged
	}
	dir, err := r.directory(at)
	if err == nil {
		r.leaves.Add(s, dir)
	}
	return dir, err
}

func (r *Reader) directory(at section) (directory, error) {
	data, err := r.read(at, r.header.Compression)
	if err != nil {
		return nil, err
	}
	return parseDirectory(data)
}

// read unpacks a section that lies within the file.
func (r *Reader) read(at section, c compression) ([]byte, error) {
	if at.Length > tile.MaxBytes {
		return nil, errTooLarge
	}
	data := make([]byte, at.Length)
	if _, err := r.file.ReadAt(data, int64(at.Offset)); err != nil || c != gzipped {
		return data, err
	}
	unpacked, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(unpacked, tile.MaxBytes+1))
	}
	if err != nil {
		return nil, fmt.Errorf("it is damaged at byte %d: %w", at.Offset, err)
	} else if len(data) > tile.MaxBytes {
		return nil, errTooLarge
	}
	return data, nil
}
