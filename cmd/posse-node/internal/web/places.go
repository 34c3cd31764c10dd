package web

import (
	"cmp"
	"net/http"
	"net/url"
	"strconv"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

func positionOf(p api.Place) (at beacons.Position, err error) {
	switch {
	case p.Lat != nil && p.Lon != nil && p.At == "":
		at = beacons.Position{Lat: *p.Lat, Lon: *p.Lon}
		err = at.Validate()
	case p.Lat != nil || p.Lon != nil || p.At == "":
		return at, refuse(http.StatusBadRequest, `give a place as both "lat" and "lon", or as "at"`)
	default:
		at, err = place.Parse(p.At)
	}
	if err != nil {
		return at, refuse(http.StatusBadRequest, "%v", err)
	}
	return at, nil
}

func (s *server) getPlace(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	lat, badLat := degreesIn(query, "lat")
	lon, badLon := degreesIn(query, "lon")
	at, err := positionOf(api.Place{Lat: lat, Lon: lon, At: query.Get("at")})
	if err := cmp.Or(badLat, badLon, err); err != nil {
		return err
	}
	var crew []beacons.Position
	for _, p := range s.Node.Who() {
		if p.Fix != nil {
			crew = append(crew, p.Fix.Position)
		}
	}
	return reply(w, api.Reading{Lat: at.Lat, Lon: at.Lon, Text: place.Text(at), Warning: orNil(place.Far(at, crew))})
}

// degreesIn returns nil if the query lacks the key.
func degreesIn(query url.Values, key string) (*float64, error) {
	if !query.Has(key) {
		return nil, nil
	}
	degrees, err := strconv.ParseFloat(query.Get(key), 64)
	if err != nil {
		return nil, refuse(http.StatusBadRequest, "%q must be a number of degrees, such as 46.55, not %.40q", key, query.Get(key))
	}
	return &degrees, nil
}
