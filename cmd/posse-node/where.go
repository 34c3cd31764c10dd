package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/grid"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

type whereCmd struct {
	At []string `arg:"" name:"place" help:"A place in degrees, UTM, MGRS or USNG, or a link to a map. Only a short grid reference needs a running node."`
	output
}

func (cmd whereCmd) Run(ctx context.Context, c console, dir dataDir) error {
	at, err := readAnywhere(ctx, c, dir, oneText(cmd.At))
	if err != nil {
		return err
	}
	refs := api.ReferencesOf(at)
	if cmd.JSON {
		return c.json(struct {
			api.Place
			api.References
		}{api.Place{Lat: &at.Lat, Lon: &at.Lon}, refs})
	}
	if refs.UTM == nil {
		c.note("UTM and MGRS end at 84°N and 80°S, and the polar grid (UPS) is not supported.")
		return c.table([][]string{{"Degrees", place.Text(at)}})
	}
	return c.table([][]string{{"Degrees", place.Text(at)}, {"UTM", *refs.UTM}, {"MGRS", *refs.MGRS}})
}

// readAnywhere reads a place, and asks a running node where the crew is only if
// that matters. With no crew it takes the S in UTM for the band, as where itself
// writes it, and says so. A command that stores a place refuses instead.
func readAnywhere(ctx context.Context, c console, dir dataDir, typed string) (beacons.Position, error) {
	at, err := place.Parse(typed)
	both, ambiguous := errors.AsType[*grid.AmbiguousError](err)
	if !ambiguous && !errors.Is(err, grid.ErrShort) {
		return at, err
	}
	crew, err := runningCrew(ctx, dir)
	if err != nil {
		return at, err
	}
	if ambiguous && len(crew) == 0 {
		warn(c, fmt.Sprintf("S was read as the band from 32°N to 40°N. If it means south, write %q.", both.South))
		typed = both.North
	}
	return place.Parse(typed, crew...)
}

// runningCrew returns the places of the crew and its markers, or none if no node runs on dir.
func runningCrew(ctx context.Context, dir dataDir) ([]beacons.Position, error) {
	node, err := dir.client()
	if errors.Is(err, endpoint.ErrStopped) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	_, near, err := surroundings(ctx, node)
	return near, err
}
