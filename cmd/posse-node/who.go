package main

import (
	"context"
	"strings"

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
		rows = append(rows, []string{p.Name, position, formatAge(p.FixAgeS), formatAge(p.HeardAgeS), or(p.Via, unknown), remarks(p)})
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
	}
	if p.Owner != nil {
		notes = append(notes, "a phone, through "+*p.Owner)
	}
	return strings.Join(notes, "; ")
}
