package web

import (
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"os"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/net/html"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/mbtiles"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/pmtiles"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

// Tiles is the page's base map.
type Tiles struct {
	source tile.Source
	about  api.Map
	file   *os.File // nil if the map has none
}

// NewTiles returns a map that has no file, and need not be closed.
func NewTiles(source tile.Source) *Tiles {
	a := source.About()
	return &Tiles{source: source, about: api.Map{
		Name: a.Name, Attribution: plainText(a.Attribution), MinZoom: a.MinZoom, MaxZoom: a.MaxZoom,
		Bounds: [4]float64{a.Bounds.West, a.Bounds.South, a.Bounds.East, a.Bounds.North},
	}}
}

// OpenTiles opens and checks a raster MBTiles or PMTiles file. Errors name the file and the cause.
func OpenTiles(path string) (_ *Tiles, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	source, err := openSource(file, info.Size())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	t := NewTiles(source)
	t.file, t.about.File, t.about.Bytes = file, new(info.Name()), new(info.Size())
	return t, nil
}

// openSource tells the formats apart by their first bytes.
func openSource(file *os.File, size int64) (tile.Source, error) {
	start, err := io.ReadAll(io.LimitReader(file, int64(len(mbtiles.Magic))))
	switch {
	case err != nil:
		return nil, err
	case string(start) == mbtiles.Magic:
		return mbtiles.Open(file.Name())
	case strings.HasPrefix(string(start), pmtiles.Magic):
		return pmtiles.Open(file, size)
	}
	return nil, errors.New("not an MBTiles file or a PMTiles file; `posse-node map get` makes one")
}

// Close closes the file of a map from [OpenTiles].
func (t *Tiles) Close() error {
	var err error
	if source, ok := t.source.(io.Closer); ok {
		err = source.Close()
	}
	return errors.Join(err, t.file.Close())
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

var errNoMapFile = refuse(http.StatusNotFound, "the node has no map file")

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
	id := tile.ID{Z: z, X: x, Y: y}
	if errors.Join(errZ, errX, errY) != nil || !id.Valid() {
		return refuse(http.StatusBadRequest, "no map has such a tile")
	}
	if s.Tiles == nil {
		return errNoMapFile
	}
	data, err := s.Tiles.source.Tile(r.Context(), id)
	if data == nil {
		return done(w, err)
	}
	w.Header().Set("Content-Type", http.DetectContentType(data))
	_, err = w.Write(data)
	return err
}

// getMapFile serves the file that was opened, even if another has since taken its path.
func (s *server) getMapFile(w http.ResponseWriter, r *http.Request) error {
	if s.Tiles == nil || s.Tiles.file == nil {
		return errNoMapFile
	}
	info, err := s.Tiles.file.Stat()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": portableName(info.Name())}))
	http.ServeContent(w, r, "", info.ModTime(), io.NewSectionReader(s.Tiles.file, 0, info.Size()))
	return nil
}

// portableName replaces what some system does not allow in a file's name, or does not show.
func portableName(name string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || strings.ContainsRune(`"*/:<>?\|`, r) {
			return '_'
		}
		return r
	}, name)
}
