package web

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
	"github.com/posse-mesh/posse/node"
)

func (s *server) positionOf(p api.Place) (at beacons.Position, err error) {
	switch {
	case p.Lat != nil && p.Lon != nil && p.At == "":
		at = beacons.Position{Lat: *p.Lat, Lon: *p.Lon}
		err = at.Validate()
	case p.Lat != nil || p.Lon != nil || p.At == "":
		return at, refuse(http.StatusBadRequest, `give a place as both "lat" and "lon", or as "at"`)
	default:
		at, err = place.Parse(p.At, surroundings(s.Node)...)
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
	at, err := s.positionOf(api.Place{Lat: lat, Lon: lon, At: query.Get("at")})
	if err := cmp.Or(badLat, badLon, err); err != nil {
		return err
	}
	warning := place.Far(at, positionsOf(s.Node.Who()))
	return reply(w, api.Reading{Lat: at.Lat, Lon: at.Lon, Text: place.Text(at), References: api.ReferencesOf(at), Warning: orNil(warning)})
}

// fixedPlaceWarnings has a sentence if we stay at a typed place that is far from
// everyone else. It cannot be said at the start, when nobody has been heard.
func (s *server) fixedPlaceWarnings() []string {
	if s.GPS == nil {
		return nil
	}
	source := s.GPS()
	if source.Kind != "fixed" || !source.Connected {
		return nil
	}
	at := source.LastFix.Position
	if far := place.Far(at, positionsOf(s.Node.Who()[1:])); far != "" {
		return []string{fmt.Sprintf("--gps puts us at %s. %s", place.Text(at), far)}
	}
	return nil
}

// surroundings returns the places that settle a short grid reference: the crew's and the markers'.
func surroundings(n *node.Node) []beacons.Position {
	return append(positionsOf(n.Who()), each(n.Markers(), func(m node.Marker) beacons.Position { return m.Position })...)
}

func positionsOf(people []node.Person) (all []beacons.Position) {
	for _, p := range people {
		if p.Fix != nil {
			all = append(all, p.Fix.Position)
		}
	}
	return all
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
