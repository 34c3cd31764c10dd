package web

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	_ "modernc.org/sqlite" // the driver

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// maxZoom keeps a tile's column and row within 31 bits.
const maxZoom = 30

// Tiles is an MBTiles file of raster tiles, open for reading.
type Tiles struct {
	db    *sql.DB
	about api.Map
}

// OpenTiles opens and checks a map file. Errors name the file and the cause.
func OpenTiles(path string) (*Tiles, error) {
	// SQLite says only "unable to open", whatever the cause.
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	f.Close()
	db, err := sql.Open("sqlite", "file:"+url.PathEscape(path)+"?mode=ro&immutable=1")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	db.SetMaxOpenConns(4)
	t := &Tiles{db: db}
	if err := t.survey(); err != nil {
		db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// Close closes the file.
func (t *Tiles) Close() error { return t.db.Close() }

// survey takes the zoom levels from the tiles themselves, since metadata is often missing or wrong.
func (t *Tiles) survey() error {
	var sample []byte
	err := t.db.QueryRow(`SELECT tile_data, (SELECT min(zoom_level) FROM tiles), (SELECT max(zoom_level) FROM tiles)
		FROM tiles LIMIT 1`).Scan(&sample, &t.about.MinZoom, &t.about.MaxZoom)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		return errors.New("the map has no tiles")
	case err != nil:
		return fmt.Errorf("not an MBTiles file: %w", err)
	case !isImage(sample):
		return errors.New("its tiles are vectors or otherwise not images, and the page draws only PNG, JPEG and WebP")
	case t.about.MinZoom < 0 || t.about.MaxZoom > maxZoom:
		return fmt.Errorf("its zoom levels, %d to %d, are not within 0 to %d", t.about.MinZoom, t.about.MaxZoom, maxZoom)
	}

	if t.about.Bounds, err = t.bounds(); err != nil {
		return fmt.Errorf("not an MBTiles file: %w", err)
	}
	t.about.Name, t.about.Attribution = t.metadata("name"), plainText(t.metadata("attribution"))
	return nil
}

// bounds returns those of the metadata or, if they are missing or miss the map,
// the extent of the finest tiles. The coarsest may be the whole world.
func (t *Tiles) bounds() ([4]float64, error) {
	widest, err := t.extent(t.about.MinZoom)
	if err != nil {
		return widest, err
	}
	var west, south, east, north float64
	_, err = fmt.Sscanf(strings.ReplaceAll(t.metadata("bounds"), ",", " "), "%f %f %f %f", &west, &south, &east, &north)
	onGlobe := -180 <= west && east <= 180 && -90 <= south && north <= 90
	onMap := max(west, widest[0]) < min(east, widest[2]) && max(south, widest[1]) < min(north, widest[3])
	if err == nil && onGlobe && onMap {
		return [4]float64{west, south, east, north}, nil
	}
	return t.extent(t.about.MaxZoom)
}

// extent returns the west, south, east and north edges of the tiles at one zoom.
func (t *Tiles) extent(z int) ([4]float64, error) {
	var west, south, east, north float64
	err := t.db.QueryRow(`SELECT min(tile_column), min(tile_row), max(tile_column)+1, max(tile_row)+1
		FROM tiles WHERE zoom_level = ?`, z).Scan(&west, &south, &east, &north)
	lon := func(column float64) float64 { return math.Ldexp(column, -z)*360 - 180 }
	lat := func(row float64) float64 { return math.Atan(math.Sinh(lon(row)*math.Pi/180)) * 180 / math.Pi }
	return [4]float64{lon(west), lat(south), lon(east), lat(north)}, err
}

// metadata returns a value, or nothing: the map can be drawn without any.
func (t *Tiles) metadata(name string) (value string) {
	_ = t.db.QueryRow(`SELECT value FROM metadata WHERE name = ?`, name).Scan(&value)
	return value
}

// plainText returns the words of an attribution, which is HTML.
func plainText(markup string) string {
	var text strings.Builder
	if root, err := html.Parse(strings.NewReader(markup)); err == nil {
		for n := range root.Descendants() {
			if n.Type == html.TextNode {
				text.WriteString(n.Data)
			}
		}
	}
	return text.String()
}

func isImage(data []byte) bool { return strings.HasPrefix(http.DetectContentType(data), "image/") }

// tile returns an image, or nil if the file has none there. Rows count from the
// north on the web, and from the south in the file.
func (t *Tiles) tile(ctx context.Context, z, x, y int) ([]byte, error) {
	var data []byte
	err := t.db.QueryRowContext(ctx, `SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?`,
		z, x, 1<<z-1-y).Scan(&data)
	if errors.Is(err, sql.ErrNoRows) || err == nil && !isImage(data) {
		return nil, nil
	}
	return data, err
}

func (s *server) getMap(w http.ResponseWriter, _ *http.Request) error {
	var about *api.Map
	if s.Tiles != nil {
		about = &s.Tiles.about
	}
	return reply(w, about)
}

func (s *server) getTile(w http.ResponseWriter, r *http.Request) error {
	z, errZ := strconv.Atoi(r.PathValue("z"))
	x, errX := strconv.Atoi(r.PathValue("x"))
	y, errY := strconv.Atoi(r.PathValue("y"))
	if errors.Join(errZ, errX, errY) != nil || min(z, x, y) < 0 || z > maxZoom || max(x, y) >= 1<<z {
		return refuse(http.StatusBadRequest, "no map has such a tile")
	}
	if s.Tiles == nil {
		return refuse(http.StatusNotFound, "the node has no map file")
	}
	data, err := s.Tiles.tile(r.Context(), z, x, y)
	if data == nil {
		return done(w, err)
	}
	w.Header().Set("Content-Type", http.DetectContentType(data))
	_, err = w.Write(data)
	return err
}

func (s *server) getMapFile(w http.ResponseWriter, r *http.Request) error { return unknownRoute(w, r) }
