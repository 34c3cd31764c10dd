package web

import (
	"context"
	"net/http"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getMarkers(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, each(s.Node.Markers(), markerOf))
}

func markerOf(m node.Marker) api.Marker {
	return api.Marker{Name: m.Name, Lat: m.Lat, Lon: m.Lon, By: m.By, Time: utc(m.Time)}
}

func (s *server) mark(ctx context.Context, m api.Mark) error {
	at, err := s.positionOf(m.Place)
	if err != nil {
		return err
	}
	return s.Node.Mark(ctx, m.Name, at)
}

func (s *server) unmark(w http.ResponseWriter, r *http.Request) error {
	return done(w, s.Node.Unmark(r.Context(), r.URL.Query().Get("name")))
}
