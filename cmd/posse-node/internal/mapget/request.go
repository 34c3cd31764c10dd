package mapget

import (
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

const (
	// maxTiles take nearly three hours at the least.
	maxTiles = 100_000
	// guessedBytes is the size that a tile is taken to have, for the estimate.
	guessedBytes = 25 << 10
)

// Request says what to download.
type Request struct {
	Source Source
	// Bounds must be valid.
	Bounds           tile.Bounds
	MinZoom, MaxZoom int
	// Attribution is plain text. The default is what the file has, or else the source's.
	Attribution string
	Path        string
}

// tiles lists the request's tiles, if it is within the limits.
func (r Request) tiles() (tiles []tile.ID, _ error) {
	if r.MinZoom > r.MaxZoom {
		return nil, fmt.Errorf("the least zoom, %d, is above the greatest, %d", r.MinZoom, r.MaxZoom)
	} else if r.MaxZoom > r.Source.maxZoom {
		return nil, fmt.Errorf("%s has no zoom above %d", r.Source, r.Source.maxZoom)
	}
	for z := r.MinZoom; z <= r.MaxZoom; z++ {
		if count := int64(len(tiles)) + r.Bounds.Count(z); count > maxTiles {
			return nil, fmt.Errorf("the box has %d tiles up to zoom %d, and the limit is %d; check its signs, make it smaller, or stop at zoom %d",
				count, z, maxTiles, z-1)
		}
		tiles = slices.AppendSeq(tiles, r.Bounds.Tiles(z))
	}
	return tiles, nil
}

// Progress counts the tiles of a request.
type Progress struct {
	// Stored are in the file, and Absent are known not to be on the server.
	Total, Stored, Absent int
	// Finest is the greatest zoom among the stored.
	Finest int
}

// Left returns how many are still to be fetched.
func (p Progress) Left() int { return p.Total - p.Stored - p.Absent }

// Estimate returns a guess at the size of what is left, and the least time that it takes.
func (p Progress) Estimate() (bytes int64, least time.Duration) {
	return int64(p.Left()) * guessedBytes, time.Duration(p.Left()) * time.Second / requestsPerSecond
}

func (p *Progress) count(id tile.ID, stored bool) {
	if stored {
		p.Stored, p.Finest = p.Stored+1, max(p.Finest, id.Z)
	} else {
		p.Absent++
	}
}
