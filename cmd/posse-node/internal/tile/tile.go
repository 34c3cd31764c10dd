// Package tile is the Web Mercator grid of map tiles, and what the formats of
// map files have in common.
package tile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strings"
)

const (
	// MaxZoom keeps a tile's column and row within 31 bits.
	MaxZoom = 30
	// MaxBytes is the size of the largest image that is downloaded, or read from PMTiles.
	MaxBytes = 4 << 20
)

// The reasons for which a map file of any format may be refused.
var (
	ErrEmpty    = errors.New("the map has no tiles")
	ErrNotImage = errors.New("its tiles are vectors or otherwise not images, and the page draws only PNG, JPEG and WebP")
)

// ID names a tile. Columns count from the west, and rows from the north.
type ID struct{ Z, X, Y int }

// String returns Z/X/Y.
func (t ID) String() string { return fmt.Sprintf("%d/%d/%d", t.Z, t.X, t.Y) }

// Valid reports whether the grid has such a tile.
func (t ID) Valid() bool { return min(t.Z, t.X, t.Y) >= 0 && t.Z <= MaxZoom && max(t.X, t.Y) < 1<<t.Z }

// SouthRow returns the tile's row as counted from the south, as MBTiles and TMS do.
func (t ID) SouthRow() int { return 1<<t.Z - 1 - t.Y }

// Bounds returns the tile's edges.
func (t ID) Bounds() Bounds {
	lon := func(column int) float64 { return math.Ldexp(float64(column), -t.Z)*360 - 180 }
	lat := func(row int) float64 { return math.Atan(math.Sinh(lon(1<<t.Z-row)*math.Pi/180)) * 180 / math.Pi }
	return Bounds{West: lon(t.X), South: lat(t.Y + 1), East: lon(t.X + 1), North: lat(t.Y)}
}

// Source is a raster map. Its methods are safe for concurrent use.
type Source interface {
	About() About
	// Tile returns the image of a valid tile, or nil if the map has none there.
	Tile(ctx context.Context, id ID) ([]byte, error)
}

// About describes a map.
type About struct {
	Name string
	// Attribution is HTML.
	Attribution      string
	MinZoom, MaxZoom int
	Bounds           Bounds
}

// CheckZooms refuses zoom levels that the grid does not have.
func (a About) CheckZooms() error {
	if a.MinZoom < 0 || a.MinZoom > a.MaxZoom || a.MaxZoom > MaxZoom {
		return fmt.Errorf("its zoom levels, %d to %d, are not within 0 to %d", a.MinZoom, a.MaxZoom, MaxZoom)
	}
	return nil
}

// IsImage reports whether data begins as an image does.
func IsImage(data []byte) bool { return strings.HasPrefix(http.DetectContentType(data), "image/") }
