package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/place"
)

type fixCmd struct {
	At   []string `arg:"" name:"place" help:"Where we are, such as 46.55,7.98, 32T MS 218 556 or a link to a map."`
	Time instant  `placeholder:"TIME" help:"The time of the fix, such as 2026-05-28T14:30:00Z (default: now)."`
	For  *string  `placeholder:"NAME" help:"Plot a team that has reported by voice, instead of ourselves. The first fix makes the team."`
}

func (cmd fixCmd) Run(ctx context.Context, c console, node api.Client) error {
	people, near, err := surroundings(ctx, node)
	if err != nil {
		return err
	}
	typed := oneText(cmd.At)
	at, err := place.Parse(typed, near...)
	if err != nil {
		return err
	}
	when := time.Time(cmd.Time)
	if cmd.For != nil {
		return plotTeam(ctx, c, node, *cmd.For, at, typed, when, people)
	}
	if err := node.Fix(ctx, at, when); err != nil {
		return err
	}
	if when.IsZero() {
		c.note("We are at %s.", place.Echo(at, typed))
	} else {
		c.note("We were at %s at %s.", place.Echo(at, typed), formatTime(&when))
	}
	// Our own last fix may be the same slip, so it counts only if no one else has any.
	crew := positionsOf(people[1:])
	if len(crew) == 0 {
		crew = positionsOf(people)
	}
	warn(c, place.Far(at, crew))
	warn(c, overruled(ctx, node, at, when))
	warnOfFaults(ctx, c, node)
	return nil
}

func plotTeam(ctx context.Context, c console, node api.Client, team string, at beacons.Position, typed string, when time.Time, before []api.Person) error {
	if strings.TrimSpace(team) == "" {
		return errors.New("--for needs the team's name")
	}
	if err := node.FixFor(ctx, team, at, when); err != nil {
		return err
	}
	i := slices.IndexFunc(before, func(p api.Person) bool { return strings.EqualFold(p.Name, strings.TrimSpace(team)) })
	if i < 0 {
		c.note("%s is a new team, which reports by voice.", team)
	} else if later := before[i].FixTime; later != nil && !when.IsZero() && later.After(when) {
		warn(c, fmt.Sprintf("That only joins its track. The crew still sees a later fix, of %s.", formatTime(later)))
	}
	c.note("%s is plotted at %s.", team, place.Echo(at, typed))
	warn(c, place.Far(at, positionsOf(before)))
	warnOfFaults(ctx, c, node)
	return nil
}

// overruled says why the crew will not go on seeing the fix just given, or returns "".
func overruled(ctx context.Context, node api.Client, at beacons.Position, when time.Time) string {
	people, peopleErr := node.People(ctx)
	status, statusErr := node.Status(ctx)
	if err := cmp.Or(peopleErr, statusErr); err != nil {
		return fmt.Sprintf("That is stored, but may not be our latest fix: %v", plain(err))
	}
	self := people[0]
	for _, held := range positionsOf(people[:1]) {
		if held != at && !when.IsZero() && self.FixTime != nil && self.FixTime.After(when) {
			return fmt.Sprintf("That only joins our track. The crew still sees a later fix: %s at %s.", place.Text(held), formatTime(self.FixTime))
		}
	}
	if status.GPS != nil {
		return "The node runs with --gps, and the next fix from there will replace this one. To keep it, run the node without."
	}
	return ""
}
