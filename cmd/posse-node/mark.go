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
	At     []string `arg:"" optional:"" name:"place" help:"Where it is, such as 46.55,7.98, 32T MS 218 556 or a link to a map."`
	Kind   *string  `placeholder:"KIND" help:"What the marker is: start, clue, hazard, base or another word (default: as it was, or none)."`
	Note   *string  `placeholder:"TEXT" help:"What others should know of the marker, in at most 300 bytes (default: as it was, or none)."`
	New    bool     `help:"If the name is taken, make another marker with a number added, and do not move that one."`
	Delete bool     `help:"Delete the marker."`
	output
}

func (cmd markCmd) Validate() error {
	switch details := cmd.Kind != nil || cmd.Note != nil; {
	case cmd.Delete && (cmd.Name == "" || len(cmd.At) > 0 || details || cmd.New):
		return errors.New("--delete wants one name; quote a name that has spaces")
	case cmd.Name == "" && details, len(cmd.At) == 0 && (cmd.New || cmd.Name != "" && !cmd.Delete && !details):
		return errors.New("want a name and then a place, such as LAT,LON")
	}
	return nil
}

func (cmd markCmd) Run(ctx context.Context, c console, node api.Client) error {
	switch {
	case cmd.Delete:
		return node.Unmark(ctx, cmd.Name)
	case len(cmd.At) > 0:
		return cmd.set(ctx, c, node)
	case cmd.Name != "":
		return node.EditMarker(ctx, api.Mark{Name: cmd.Name, Kind: cmd.Kind, Note: cmd.Note})
	}
	markers, err := node.Markers(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(markers)
	}
	rows := [][]string{{"NAME", "POSITION", "BY", "TIME", "KIND", "NOTE"}}
	for _, m := range markers {
		rows = append(rows, []string{m.Name, formatPosition(m.Lat, m.Lon), m.By, formatTime(m.Time), or(m.Kind, unknown), or(m.Note, "")})
	}
	return c.table(rows)
}

func (cmd markCmd) set(ctx context.Context, c console, node api.Client) error {
	people, near, nearErr := surroundings(ctx, node)
	before, markersErr := node.Markers(ctx)
	if err := cmp.Or(nearErr, markersErr); err != nil {
		return err
	}
	at, err := place.AfterName(cmd.Name, cmd.At, near...)
	if err != nil && len(cmd.At) > 1 {
		return fmt.Errorf("%w; quote a name that has spaces, and the place", err)
	} else if err != nil {
		return err
	}
	mark := api.Mark{Name: cmd.Name, Place: api.Place{Lat: &at.Lat, Lon: &at.Lon}, Kind: cmd.Kind, Note: cmd.Note}
	made := api.Marker{Name: strings.TrimSpace(cmd.Name)}
	if cmd.New {
		made, err = node.NewMarker(ctx, mark)
	} else {
		err = node.EditMarker(ctx, mark)
	}
	if err != nil {
		return err
	}
	c.note("Marked %q at %s.", made.Name, place.Echo(at, oneText(cmd.At)))
	warnIfCutOff(ctx, c, node)
	warn(c, place.Far(at, positionsOf(people)))
	if !cmd.New {
		warn(c, moved(ctx, node, before, at))
	} else if cmd.JSON {
		return c.json(made)
	}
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
