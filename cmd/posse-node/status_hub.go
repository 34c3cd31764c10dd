package main

import (
	"context"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

func (cmd statusCmd) showHub(ctx context.Context, c console, dir dataDir) error {
	file, unreadable := readHubSettings(dir)
	s, err := dir.hub().Status(ctx, asStrings(file.For))
	if err != nil {
		return err
	}
	if unreadable != nil {
		warn(c, unreadable.Error())
	}
	if cmd.JSON {
		return c.json(s)
	}
	rows := hubFacts(s)
	if !cmd.Hub && dir.hasMember() {
		rows.add("Member", "stopped; start it with `posse-node run`")
	}
	return c.table(rows)
}

func hubFacts(s api.Hub) facts {
	rows := facts{{"Hub", "running"}}
	if !s.Running {
		rows = facts{{"Hub", "stopped; start it with `posse-node relay`"}}
	}
	rows.addrs(s.Addrs)
	for _, crew := range s.Crews {
		rows.add("Crew", "%s: %d connected, %s of mail", crew.Topic, crew.Members, formatSize(crew.MailBytes))
		if crew.ConfiguredTopic != "" && crew.ConfiguredTopic != crew.Topic {
			rows.add("", "followed from %s", crew.ConfiguredTopic)
		}
		if crew.Lead != "" {
			rows.add("", "led by %s", crew.Lead)
		}
	}
	rows.peers(s.Peers)
	switch {
	case s.MailQuotaBytes == nil:
	case s.MailError != nil:
		rows.add("Mail", "failing: %s", *s.MailError)
	case *s.MailQuotaBytes == 0:
		rows.add("Mail", "none is kept")
	default:
		rows.add("Mail", "up to %s for each crew", formatSize(*s.MailQuotaBytes))
	}
	for _, warning := range s.Warnings {
		rows.add("Warning", "%s", warning)
	}
	return rows
}
