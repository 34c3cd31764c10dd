// Package mbtiles reads and writes raster maps in the MBTiles format, which is an
// SQLite database.
package mbtiles

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"

	_ "modernc.org/sqlite" // the driver

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

// Magic is how every SQLite file begins.
const Magic = "SQLite format 3\x00"

// Reader is a [tile.Source].
type Reader struct {
	db    *sql.DB
	about tile.About
}

// Open opens and checks a file, which must not change while it is open.
func Open(path string) (*Reader, error) {
	db, err := connect(path, "mode=ro&immutable=1")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(4)
	r := &Reader{db: db}
	if err := r.survey(); err != nil {
		db.Close()
		return nil, err
	}
	return r, nil
}

func connect(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", "file:"+url.PathEscape(path)+"?"+options)
}

// Close closes the file.
func (r *Reader) Close() error { return r.db.Close() }

// About implements [tile.Source].
func (r *Reader) About() tile.About { return r.about }

// Tile implements [tile.Source].
func (r *Reader) Tile(ctx context.Context, id tile.ID) ([]byte, error) {
	var data []byte
	err := r.db.QueryRowContext(ctx, `SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?`,
		id.Z, id.X, id.SouthRow()).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !tile.IsImage(data) {
		return nil, nil
	}
	return data, err
}

// survey takes the zoom levels from the tiles themselves, since metadata is often missing or wrong.
func (r *Reader) survey() error {
	var sample []byte
	err := r.db.QueryRow(`SELECT tile_data, (SELECT min(zoom_level) FROM tiles), (SELECT max(zoom_level) FROM tiles)
		FROM tiles LIMIT 1`).Scan(&sample, &r.about.MinZoom, &r.about.MaxZoom)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return tile.ErrEmpty
	case err != nil:
		return fmt.Errorf("not an MBTiles file: %w", err)
	case !tile.IsImage(sample):
		return tile.ErrNotImage
	}
	if err := r.about.CheckZooms(); err != nil {
		return err
	}
	if r.about.Bounds, err = r.bounds(); err != nil {
		return fmt.Errorf("not an MBTiles file: %w", err)
	}
	r.about.Name, r.about.Attribution = metadata(r.db, "name"), metadata(r.db, "attribution")
	return nil
}

// bounds returns those of the metadata or, if they are missing or miss the map,
// the extent of the finest tiles. The coarsest may be the whole world.
func (r *Reader) bounds() (tile.Bounds, error) {
	widest, err := r.extent(r.about.MinZoom)
	if err != nil {
		return widest, err
	}
	if stated, err := tile.ParseBounds(metadata(r.db, "bounds")); err == nil && stated.Overlaps(widest) {
		return stated, nil
	}
	return r.extent(r.about.MaxZoom)
}

// extent returns the edges of the tiles at one zoom.
func (r *Reader) extent(z int) (tile.Bounds, error) {
	first, last := tile.ID{Z: z}, tile.ID{Z: z}
	err := r.db.QueryRow(`SELECT min(tile_column), ?1 - max(tile_row), max(tile_column), ?1 - min(tile_row)
		FROM tiles WHERE zoom_level = ?2`, 1<<z-1, z).Scan(&first.X, &first.Y, &last.X, &last.Y)
	return first.Bounds().Union(last.Bounds()), err
}

// metadata returns a value, or nothing: the map can be drawn without any.
func metadata(db *sql.DB, name string) (value string) {
	_ = db.QueryRow(`SELECT value FROM metadata WHERE name = ?`, name).Scan(&value)
	return value
}
