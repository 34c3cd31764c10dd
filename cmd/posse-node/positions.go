package main

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

// coordinates may be typed as several words, such as 46.55, 7.98.
type coordinates []string

func (words coordinates) position() (beacons.Position, error) {
	return place.Parse(strings.Join(strings.Fields(strings.Join(words, " ")), " "))
}

type fixCmd struct {
	At   coordinates `arg:"" name:"lat,lon" help:"Such as 46.55,7.98 or \"S33.68 E151.29\"."`
	Time instant     `placeholder:"TIME" help:"When we were there, in RFC 3339 (default: now)."`
}

func (cmd fixCmd) Run(ctx context.Context, node api.Client) error {
	p, err := cmd.At.position()
	if err != nil {
		return err
	}
	return node.Fix(ctx, p, time.Time(cmd.Time))
}

type markCmd struct {
	Name   string      `arg:"" optional:"" help:"The marker's name. Without one, the markers are listed."`
	At     coordinates `arg:"" optional:"" name:"lat,lon" help:"Where it is."`
	Delete bool        `help:"Delete the marker."`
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
		p, err := cmd.At.position()
		if err != nil && len(cmd.At) > 1 {
			return fmt.Errorf("%w; if the name has spaces, quote it", err)
		} else if err != nil {
			return err
		}
		return node.Mark(ctx, cmd.Name, p)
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
