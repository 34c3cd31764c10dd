package web

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/export"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/node"
)

// Export writes a node's tracks and markers. The node need not be running.
func Export(ctx context.Context, n *node.Node, format export.Format, w io.Writer) error {
	all, err := n.Tracks(ctx)
	if err != nil {
		return err
	}
	return export.Write(w, format,
		each(all, func(t node.Track) export.Track { return export.Track{Name: t.Name, Points: points(ctx, n, t.ID)} }),
		each(n.Markers(), func(m node.Marker) export.Marker {
			return export.Marker{Name: m.Name, Position: m.Position, Time: m.Time}
		}))
}

func points(ctx context.Context, n *node.Node, id string) iter.Seq2[tracks.Point, error] {
	return func(yield func(tracks.Point, error) bool) {
		for p, err := range n.Points(ctx, id) {
			if !yield(tracks.Point(p), err) {
				return
			}
		}
	}
}

// Import gives a node a GPX or NMEA track under the name as. Errors call it
// file. The node need not be running.
func Import(ctx context.Context, n *node.Node, as, file string, content io.Reader) (api.Imported, error) {
	track, err := gps.ReadTrack(file, content)
	if errors.Is(err, gps.ErrTooLarge) {
		return api.Imported{}, refuse(http.StatusRequestEntityTooLarge, "%v", err)
	} else if err != nil {
		return api.Imported{}, refuse(http.StatusBadRequest, "%v", err)
	}
	added, err := n.Import(ctx, as, each(track.Points, func(p tracks.Point) node.Point { return node.Point(p) }))
	if err != nil {
		return api.Imported{}, err
	}
	return api.Imported{Name: as, Points: len(track.Points), Added: added, Skipped: track.Skipped}, nil
}

func (s *server) export(w http.ResponseWriter, r *http.Request) error {
	format := export.Format(r.URL.Query().Get("format"))
	if err := format.Validate(); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Disposition", "attachment; filename=posse."+string(format))
	return Export(r.Context(), s.Node, format, w)
}

func (s *server) importTrack(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	file := cmp.Or(query.Get("file"), "the file")
	if r.ContentLength > gps.MaxFileBytes {
		return refuse(http.StatusRequestEntityTooLarge, "%s: %v", file, gps.ErrTooLarge)
	}
	imported, err := Import(r.Context(), s.Node, query.Get("as"), file, r.Body)
	if err != nil {
		return err
	}
	return reply(w, imported)
}

func (s *server) getTracks(w http.ResponseWriter, r *http.Request) error { return unknownRoute(w, r) }

func (s *server) renameTrack(w http.ResponseWriter, r *http.Request) error { return unknownRoute(w, r) }

func (s *server) removeTrack(w http.ResponseWriter, r *http.Request) error { return unknownRoute(w, r) }
