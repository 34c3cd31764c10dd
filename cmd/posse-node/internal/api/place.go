package api

import (
	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/grid"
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
	References
	// Warning is nil unless the place is far from the whole crew.
	Warning *string `json:"warning"`
}

// References are a place on the grids, to the metre. Both are nil near the poles.
type References struct {
	UTM  *string `json:"utm"`
	MGRS *string `json:"mgrs"`
}

// ReferencesOf writes p on each grid.
func ReferencesOf(p beacons.Position) References {
	utm, badUTM := grid.UTM(p)
	mgrs, badMGRS := grid.MGRS(p)
	if badUTM != nil || badMGRS != nil {
		return References{}
	}
	return References{UTM: &utm, MGRS: &mgrs}
}
