package web

import (
	"net/http"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
)

func positionOf(p api.Place) (beacons.Position, error) {
	switch {
	case p.Lat != nil && p.Lon != nil && p.At == "":
		return beacons.Position{Lat: *p.Lat, Lon: *p.Lon}, nil
	case p.Lat != nil || p.Lon != nil || p.At == "":
		return beacons.Position{}, refuse(http.StatusBadRequest, `give a place as both "lat" and "lon", or as "at"`)
	}
	at, err := gps.ParsePosition(p.At)
	if err != nil {
		return at, refuse(http.StatusBadRequest, "%v", err)
	}
	return at, nil
}

func (s *server) getPlace(w http.ResponseWriter, r *http.Request) error { return unknownRoute(w, r) }
