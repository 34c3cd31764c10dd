package main

import (
	"cmp"
	"context"
	"errors"
	"math"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type assignCmd struct {
	Name   string   `arg:"" help:"The name of the area or the line."`
	To     []string `sep:"none" xor:"people" placeholder:"PERSON" help:"Assign it to this member, phone or imported track, in place of those before. Repeats."`
	Nobody bool     `xor:"people" help:"Assign it to nobody."`
	Status *string  `placeholder:"STATUS" help:"How far its search has come: planned, searching or done (default: as it was, and at first planned)."`
	Sweep  *float64 `placeholder:"METRES" help:"The width of the strip that one person searches, from 1 to 1000 m (default: as it was, and at first 20)."`
	output
}

func (cmd assignCmd) Validate() error {
	if cmd.Name != "" && cmd.To == nil && !cmd.Nobody && cmd.Status == nil && cmd.Sweep == nil {
		return errors.New("want --to, --nobody, --status or --sweep")
	} else if cmd.Sweep != nil && (math.IsNaN(*cmd.Sweep) || math.IsInf(*cmd.Sweep, 0)) {
		return errors.New("--sweep wants a number of metres")
	}
	return nil
}

func (cmd assignCmd) Run(ctx context.Context, c console, node api.Client) error {
	edit := api.ShapeEdit{Name: cmd.Name, Status: cmd.Status, SweepM: cmd.Sweep}
	if cmd.To != nil || cmd.Nobody {
		edit.Assigned = new(append([]string{}, cmd.To...))
	}
	shape, err := node.EditShape(ctx, edit)
	if err != nil {
		return err
	}
	c.note("%q is assigned to %s: %s, with a sweep width of %v m.", shape.Name, cmp.Or(strings.Join(shape.Assigned, ", "), "nobody"), shape.Status, shape.SweepM)
	if cmd.JSON {
		return c.json(shape.Shape)
	}
	return nil
}
