package web

import (
	"context"
	"io"
	"iter"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/export"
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
		each(all, func(t node.Track) export.Track {
			return export.Track{Name: t.Name, Imported: t.Imported, Points: points(ctx, n, t.ID)}
		}),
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

func getExport(n *node.Node, w http.ResponseWriter, r *http.Request) error {
	format := export.Format(r.URL.Query().Get("format"))
	if err := format.Validate(); err != nil {
		return refuse(http.StatusBadRequest, "%v", err)
	}
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Disposition", "attachment; filename=posse."+string(format))
	return Export(r.Context(), n, format, w)
}

// Tracks lists a node's tracks. The node need not be running.
func Tracks(ctx context.Context, n *node.Node) ([]api.Track, error) {
	all, err := n.Tracks(ctx)
	return each(all, func(t node.Track) api.Track {
		return api.Track{TrackName: trackName(t), Imported: t.Imported, Ours: t.Ours}
	}), err
}

func trackName(t node.Track) api.TrackName { return api.TrackName{ID: t.ID, Name: t.Name} }

func (s *server) getTracks(w http.ResponseWriter, r *http.Request) error {
	all, err := Tracks(r.Context(), s.Node)
	if err != nil {
		return err
	}
	return reply(w, all)
}

func (s *server) renameTrack(w http.ResponseWriter, r *http.Request) error {
	return command(func(ctx context.Context, t api.TrackName) error { return s.Node.RenameTrack(ctx, t.ID, t.Name) })(w, r)
}

func (s *server) removeTrack(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Node.RemoveTrack(r.Context(), r.URL.Query().Get("id")))
}
