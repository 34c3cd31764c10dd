package api

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	"github.com/posse-mesh/posse/beacons"
)

// Place is a position in a request: either Lat and Lon, or At.
type Place struct {
	Lat *float64 `json:"lat,omitempty"`
	Lon *float64 `json:"lon,omitempty"`
	// At is coordinates as people type them.
	At string `json:"at,omitempty"`
}

func place(p beacons.Position) Place { return Place{Lat: &p.Lat, Lon: &p.Lon} }

// Reading is how the node understands a [Place].
type Reading struct {
	Lat float64 `json:"lat"`
	Lon float64 `json:"lon"`
	// Text says the place back, for a person to check.
	Text string `json:"text"`
	// Warning is nil unless the place is far from the whole crew.
	Warning *string `json:"warning"`
}

// Place says a position back, and changes nothing.
func (c Client) Place(ctx context.Context, p beacons.Position) (Reading, error) {
	query := url.Values{"lat": {fmt.Sprint(p.Lat)}, "lon": {fmt.Sprint(p.Lon)}}
	return ask[Reading](ctx, c, http.MethodGet, "/place?"+query.Encode(), nil)
}
