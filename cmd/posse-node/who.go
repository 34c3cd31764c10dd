package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type whoCmd struct{ output }

func (cmd whoCmd) Run(ctx context.Context, c console, node api.Client) error {
	people, err := node.People(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(people)
	}
	rows := [][]string{{"NAME", "POSITION", "FIX", "HEARD", "VIA", "NOTE"}}
	for _, p := range people {
		position := "no fix"
		if p.Lat != nil && p.Lon != nil {
			position = formatPosition(*p.Lat, *p.Lon)
		}
		fixed := formatAge(p.FixAgeS)
		if p.Guest != nil && p.Lat != nil && p.FixTime == nil {
			fixed = "reported " + formatAge(p.HeardAgeS)
		}
		rows = append(rows, []string{p.Label(), position, fixed, formatAge(p.HeardAgeS), or(p.Via, unknown), remarks(p)})
	}
	return c.table(rows)
}

func remarks(p api.Person) string {
	var notes []string
	if call := p.Call; call != nil {
		note := "SOS, not answered"
		if len(call.AnsweredBy) > 0 {
			note = "SOS, answered by " + strings.Join(call.AnsweredBy, ", ")
		}
		notes = append(notes, strings.TrimSuffix(note+": "+call.Text, ": "))
		if p.Ours {
			notes = append(notes, holders(call.HeldBy, call.Missing))
		}
		if call.PositionFrom != nil {
			notes = append(notes, "the position is that of "+*call.PositionFrom)
		}
	}
	if p.Away {
		notes = append(notes, "away")
	}
	if p.AccuracyM != nil && *p.AccuracyM > beacons.PoorAccuracyM {
		notes = append(notes, fmt.Sprintf("a poor fix, only within %.0f m", *p.AccuracyM))
	}
	switch {
	case p.ReportedBy != nil:
		notes = append(notes, "reported by voice, to "+*p.ReportedBy)
	case p.Guest != nil:
		notes = append(notes, "name unverified, through "+*p.Owner)
	case p.Owner != nil:
		notes = append(notes, "a phone, through "+*p.Owner)
	}
	return strings.Join(notes, "; ")
}

// holders says who holds a message of ours for the crew.
func holders(heldBy, missing []string) string {
	switch {
	case len(heldBy) == 0:
		return "held by nobody yet"
	case len(missing) == 0:
		return "held by all"
	case len(missing) <= 3:
		return "held by all but " + strings.Join(missing, ", ")
	}
	return fmt.Sprintf("held by %d of %d", len(heldBy), len(heldBy)+len(missing))
}
