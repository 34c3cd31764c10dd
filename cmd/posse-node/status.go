package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type statusCmd struct{ output }

func (cmd statusCmd) Run(ctx context.Context, c console, node api.Client) error {
	s, err := node.Status(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(s)
	}
	rows := [][]string{{"Name", s.Name}, {"ID", s.ID}, {"Page", s.Page}, {"Topic", s.Topic}}
	add := func(label, format string, values ...any) {
		rows = append(rows, []string{label, fmt.Sprintf(format, values...)})
	}
	for _, addr := range s.Addrs {
		add("Address", "%s", addr)
	}
	add("Neighbours", "%d over IP", s.IP.Neighbours)
	for _, p := range s.IP.Peers {
		add("Peer", "%s: %s", strings.Join(p.Addrs, " "), state(p.Up, p.Error))
	}
	if r := s.Radio; r == nil {
		add("Radio", "none")
	} else {
		add("Radio", "%s", state(r.Up, r.Error))
		add("Firmware", "%s", or(r.Firmware, unknown))
		add("LoRa", "%s", or(r.Settings, unknown))
		add("Airtime", "%.1f s of %.1f s in the last hour", r.AirtimeS, r.BudgetS)
		if r.Slowed != nil {
			add("Beacons", "every %.0f s: %s", r.IntervalS, *r.Slowed)
		}
	}
	if g := s.GPS; g != nil {
		add("GPS", "%s, %s; last fix %s", g.Kind, state(g.Connected, g.Error), formatTime(g.FixTime))
	}
	if s.StoreError != nil {
		add("Disk", "failing: %s", *s.StoreError)
	}
	if s.Radio != nil {
		s.Warnings = append(s.Warnings, s.Radio.Warnings...)
	}
	for _, warning := range s.Warnings {
		add("Warning", "%s", warning)
	}
	return c.table(rows)
}

func state(up bool, cause *string) string {
	word := "down"
	if up {
		word = "up"
	}
	if cause != nil {
		return word + " (" + *cause + ")"
	}
	return word
}
