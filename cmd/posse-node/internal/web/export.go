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

// Export writes a node's shapes, and its tracks and markers in a span of time. The node need not be running.
func Export(ctx context.Context, n *node.Node, format export.Format, span api.Span, w io.Writer) error {
	all, err := n.Tracks(ctx)
	if err != nil {
		return err
	}
	return export.Write(w, format, export.Search{
		Tracks: each(all, func(t node.Track) export.Track {
			return export.Track{ID: t.ID, Name: t.Name, Imported: t.Imported, Points: points(ctx, n, t.ID)}
		}),
		Markers: each(n.Markers(), func(m node.Marker) export.Marker {
			return export.Marker{ID: m.ID, Name: m.Name, Position: m.Position, Time: m.Time, Kind: m.Kind, Note: m.Note}
		}),
		Shapes: each(n.Plan(), exportShape),
		Span:   span,
	})
}

func exportShape(s node.Shape) export.Shape {
	kind := api.Line
	if s.Area {
		kind = api.Area
	}
	return export.Shape{
		ID: s.ID, Name: s.Name, Kind: kind, Points: s.Points, Status: string(s.Status), SweepM: s.SweepM, Note: s.Note,
		Assigned: each(s.Assigned, func(t node.Track) string { return t.Name }),
	}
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
	span, err := spanOf(r)
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", format.ContentType())
	w.Header().Set("Content-Disposition", "attachment; filename=posse"+format.Extension())
	return Export(r.Context(), n, format, span, w)
}
