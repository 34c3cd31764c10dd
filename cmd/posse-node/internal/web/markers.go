package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getMarkers(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, each(s.Node.Markers(), markerOf))
}

func markerOf(m node.Marker) api.Marker {
	return api.Marker{Name: m.Name, Lat: m.Lat, Lon: m.Lon, By: m.By, Time: utc(m.Time), ID: m.ID, ByID: m.ByID, Kind: orNil(m.Kind), Note: orNil(m.Note)}
}

func (s *server) mark(ctx context.Context, m api.Mark) error {
	_, err := s.editMarker(ctx, m, false)
	return err
}

func (s *server) newMarker(w http.ResponseWriter, r *http.Request) error {
	m, err := read[api.Mark](w, r)
	if err != nil {
		return err
	}
	id, err := s.editMarker(r.Context(), m, true)
	if err != nil {
		return err
	}
	all := s.Node.Markers()
	i := slices.IndexFunc(all, func(m node.Marker) bool { return m.ID == id })
	if i < 0 {
		return errDeletedMeanwhile
	}
	return reply(w, markerOf(all[i]))
}

var errDeletedMeanwhile = refuse(http.StatusConflict, "that was stored, but someone has deleted it meanwhile")

func (s *server) editMarker(ctx context.Context, m api.Mark, isNew bool) (id string, _ error) {
	if m.ID != "" && (isNew || m.Name != "") {
		return "", refuse(http.StatusBadRequest, `"id" names a marker that exists, in place of "name"`)
	}
	edit := node.MarkerEdit{ID: m.ID, Name: m.Name, New: isNew, Kind: m.Kind, Note: m.Note}
	if isNew || m.Place != (api.Place{}) || m.Kind == nil && m.Note == nil {
		at, err := s.positionOf(m.Place)
		if err != nil {
			return "", err
		}
		edit.At = &at
	}
	return userOf(ctx).EditMarker(ctx, edit)
}

func unmark(w http.ResponseWriter, r *http.Request) error {
	return done(w, userOf(r.Context()).Unmark(r.Context(), r.URL.Query().Get("name")))
}
