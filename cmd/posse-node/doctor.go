package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/doctor"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/internal/radiocheck"
	"github.com/posse-mesh/posse/node"
)

// doctorCmd takes the flags of run, to try them while the node is stopped.
type doctorCmd struct {
	settings
	output
}

func (doctorCmd) Help() string {
	return "If the node is running, doctor asks it. If not, doctor tries the flags of run, given here or in DIR/config.toml."
}

func (cmd doctorCmd) Run(ctx context.Context, c console, dir dataDir) error {
	var findings []doctor.Finding
	hasHub := dir.hub().Exists()
	if !hasHub || dir.hasMember() {
		var err error
		if findings, err = cmd.examineMember(ctx, dir); err != nil {
			return err
		}
	}
	if hasHub {
		findings = append(findings, examineHub(ctx, dir)...)
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	var rows [][]string
	problems := 0
	for _, f := range findings {
		rows = append(rows, []string{string(f.Level), f.Check, f.Text})
		if f.Level == doctor.Problem {
			problems++
		}
	}
	var err error
	if cmd.JSON {
		err = c.json(findings)
	} else {
		err = c.table(rows)
	}
	if err == nil && problems > 0 {
		return fmt.Errorf("%d of %d checks found a problem", problems, len(findings))
	}
	return err
}

func (cmd doctorCmd) examineMember(ctx context.Context, dir dataDir) ([]doctor.Finding, error) {
	client, err := dir.client()
	if errors.Is(err, endpoint.ErrStopped) {
		return cmd.examineStopped(ctx, dir), nil
	} else if err != nil {
		return nil, err
	}
	return examineRunning(ctx, client)
}

func examineHub(ctx context.Context, dir dataDir) []doctor.Finding {
	file, err := readHubSettings(dir)
	return doctor.Hub(ctx, doctor.HubSetup{
		Dir: dir.hub(), Config: file.config(dir), Announce: multiaddrs(file.Announce), Metrics: string(file.Metrics), Unreadable: err,
	})
}

func examineRunning(ctx context.Context, client api.Client) ([]doctor.Finding, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	status, err := client.Status(ctx)
	if err != nil {
		return nil, err
	}
	people, err := client.People(ctx)
	return doctor.Running(status, people), err
}

func (cmd doctorCmd) examineStopped(ctx context.Context, dir dataDir) []doctor.Finding {
	findings := []doctor.Finding{{Check: "node", Level: doctor.Warning, Text: "it is not running, so the crew and our fix are not checked"}}
	var warnings []string
	keys := map[bridge.Network]bridge.Keys{}
	n, err := node.Open(node.Config{Dir: string(dir), Offline: true, Logger: slog.New(slog.DiscardHandler)})
	if err == nil {
		warnings = n.Status().Warnings
		for _, network := range bridge.Networks() {
			keys[network] = n.GuestKeys(network)
		}
		err = n.Close()
	}
	findings = append(findings, doctor.Data(string(dir), plain(err), warnings)...)

	others := cmd.settings
	others.GPS = "" // That is tried below.
	parts, err := others.openParts()
	defer parts.close()
	if err != nil {
		findings = append(findings, doctor.Finding{Check: "settings", Level: doctor.Problem, Text: plain(err).Error()})
	}

	invite, _ := node.ReadInvite(string(dir)) // Any fault has been named above.
	setup := doctor.Setup{
		Radio: cmd.radioConfig(invite), Duty: float64(cmd.Duty), Region: cmd.Region,
		Invite: radiocheck.Channel{Settings: invite.LoRa, Region: invite.Region},
		GPS:    cmd.GPS, Topic: invite.Topic(), Peers: multiaddrs(cmd.Peer),
	}
	setup.Bridges = func(ctx context.Context) []api.Bridge { return parts.bridges.probe(ctx, keys) }
	if len(cmd.Peer) == 0 {
		setup.Peers = multiaddrs(invite.Hubs)
	}
	return append(findings, doctor.Stopped(ctx, setup)...)
}
