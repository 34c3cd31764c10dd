package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
)

type statusCmd struct {
	Hub bool `help:"Show the hub of this directory (default: its member if that is running, and otherwise its hub)."`
	output
}

func (cmd statusCmd) Run(ctx context.Context, c console, dir dataDir) error {
	node, err := dir.client()
	if cmd.Hub || errors.Is(err, endpoint.ErrStopped) && dir.hub().Exists() {
		return cmd.showHub(ctx, c, dir)
	} else if err != nil {
		return err
	}
	s, err := node.Status(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(s)
	}
	rows := memberFacts(s)
	if dir.hub().Exists() {
		rows.add("Hub", "this directory has one too; see `posse-node status --hub`")
	}
	return c.table(rows)
}

// facts are the rows of a table of labels and values.
type facts [][]string

func (f *facts) add(label, format string, values ...any) {
	*f = append(*f, []string{label, fmt.Sprintf(format, values...)})
}

func (f *facts) addrs(addrs []string) {
	for _, addr := range addrs {
		f.add("Address", "%s", addr)
	}
}

func (f *facts) peers(peers []api.Peer) {
	for _, p := range peers {
		f.add("Peer", "%s: %s", strings.Join(p.Addrs, " "), state(p.Up, p.Error))
	}
}

func memberFacts(s api.Status) facts {
	var rows facts
	if s.NeedsInvite && len(s.Warnings) > 0 {
		rows.add("CUT OFF", "%s", s.Warnings[0])
		s.Warnings = s.Warnings[1:]
	}
	rows = append(rows, facts{{"Name", s.Name}, {"ID", s.ID}, {"Operation", s.Operation}, {"Page", s.Page}, {"Topic", s.Topic}}...)
	rows.addrs(s.Addrs)
	rows.add("Neighbours", "%d over IP", s.IP.Neighbours)
	rows.peers(s.IP.Peers)
	if r := s.Radio; r == nil {
		rows.add("Radio", "none")
	} else {
		rows.add("Radio", "%s", state(r.Up, r.Error))
		rows.add("Firmware", "%s", or(r.Firmware, unknown))
		rows.add("LoRa", "%s", or(r.Settings, unknown))
		rows.add("Airtime", "%.1f s of %.1f s in the last hour", r.AirtimeS, r.BudgetS)
		if r.Slowed != nil {
			rows.add("Beacons", "every %.0f s: %s", r.IntervalS, *r.Slowed)
		}
	}
	if g := s.GPS; g != nil {
		rows.add("GPS", "%s, %s; last fix %s", g.Kind, state(g.Connected, g.Error), formatTime(g.FixTime))
	}
	for _, b := range s.Bridges {
		rows.add("Guests", "%s: %s", b.Network.Title(), state(b.Error == nil, b.Error))
		s.Warnings = append(s.Warnings, b.Warnings...)
	}
	if s.CoTError != nil {
		rows.add("TAK", "failing: %s", *s.CoTError)
	}
	if s.CalTopoError != nil {
		rows.add("CalTopo", "failing: %s", *s.CalTopoError)
	}
	if s.StoreError != nil {
		rows.add("Disk", "failing: %s", *s.StoreError)
	}
	if s.Radio != nil {
		s.Warnings = append(s.Warnings, s.Radio.Warnings...)
	}
	for _, warning := range s.Warnings {
		rows.add("Warning", "%s", warning)
	}
	return rows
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
