package main

import (
	"cmp"
	"context"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// oneText joins the words of a place that was not quoted.
func oneText(words []string) string {
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func positionsOf(people []api.Person) (all []beacons.Position) {
	for _, p := range people {
		if p.Lat != nil && p.Lon != nil {
			all = append(all, beacons.Position{Lat: *p.Lat, Lon: *p.Lon})
		}
	}
	return all
}

// surroundings returns the people, and the places that settle a short grid reference: theirs and the markers'.
func surroundings(ctx context.Context, node api.Client) (people []api.Person, near []beacons.Position, _ error) {
	people, peopleErr := node.People(ctx)
	markers, markersErr := node.Markers(ctx)
	near = positionsOf(people)
	for _, m := range markers {
		near = append(near, beacons.Position{Lat: m.Lat, Lon: m.Lon})
	}
	return people, near, cmp.Or(peopleErr, markersErr)
}
