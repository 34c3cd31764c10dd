package api

import "github.com/posse-mesh/posse/beacons"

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
