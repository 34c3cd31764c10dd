package web

import (
	"context"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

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

func (s *server) renameTrack(ctx context.Context, t api.TrackName) error {
	return s.Node.RenameTrack(ctx, t.ID, t.Name)
}

func (s *server) removeTrack(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Node.RemoveTrack(r.Context(), r.URL.Query().Get("id")))
}
