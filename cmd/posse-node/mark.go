package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

type markCmd struct {
	Name   string   `arg:"" optional:"" help:"The marker's name. Without one, the markers are listed."`
	At     []string `arg:"" optional:"" name:"lat,lon" help:"Where it is."`
	Delete bool     `help:"Delete the marker."`
	output
}

func (cmd markCmd) Validate() error {
	switch {
	case cmd.Delete && (cmd.Name == "" || len(cmd.At) > 0):
		return errors.New("--delete wants one name; quote a name that has spaces")
	case !cmd.Delete && cmd.Name != "" && len(cmd.At) == 0:
		return errors.New("want a name and then LAT,LON")
	}
	return nil
}

func (cmd markCmd) Run(ctx context.Context, c console, node api.Client) error {
	if cmd.Delete {
		return node.Unmark(ctx, cmd.Name)
	}
	if len(cmd.At) > 0 {
		return cmd.set(ctx, c, node)
	}
	markers, err := node.Markers(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(markers)
	}
	rows := [][]string{{"NAME", "POSITION", "BY", "TIME"}}
	for _, m := range markers {
		rows = append(rows, []string{m.Name, formatPosition(m.Lat, m.Lon), m.By, formatTime(m.Time)})
	}
	return c.table(rows)
}

func (cmd markCmd) set(ctx context.Context, c console, node api.Client) error {
	at, err := place.AfterName(cmd.Name, cmd.At)
	if err != nil && len(cmd.At) > 1 {
		return fmt.Errorf("%w; quote a name that has spaces, and the place", err)
	} else if err != nil {
		return err
	}
	people, peopleErr := node.People(ctx)
	before, markersErr := node.Markers(ctx)
	if err := cmp.Or(peopleErr, markersErr); err != nil {
		return err
	}
	if err := node.Mark(ctx, cmd.Name, at); err != nil {
		return err
	}
	c.note("Marked %q at %s.", strings.TrimSpace(cmd.Name), place.Text(at))
	warn(c, place.Far(at, positionsOf(people)))
	warn(c, moved(ctx, node, before, at))
	return nil
}

// moved says where a marker was before it was set to at, or returns "" if it is new.
// It goes by what has changed, since only the node knows which names are the same.
func moved(ctx context.Context, node api.Client, before []api.Marker, at beacons.Position) string {
	after, err := node.Markers(ctx)
	if err != nil {
		return fmt.Sprintf("That is stored, and may have moved a marker of the same name: %v", plain(err))
	}
	for _, old := range before {
		was := place.Text(beacons.Position{Lat: old.Lat, Lon: old.Lon})
		stays := func(m api.Marker) bool { return m.Name == old.Name && m.Lat == old.Lat && m.Lon == old.Lon }
		if was != place.Text(at) && !slices.ContainsFunc(after, stays) {
			return fmt.Sprintf("That moved %q, which %s had set at %s.", old.Name, old.By, was)
		}
	}
	return ""
}
