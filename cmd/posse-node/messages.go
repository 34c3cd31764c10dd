package main

import (
	"context"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type messagesCmd struct {
	Follow bool `short:"f" help:"Go on to print new texts as they come, one a line."`
	output
}

func (cmd messagesCmd) Run(ctx context.Context, c console, node api.Client) error {
	if cmd.Follow {
		return cmd.follow(ctx, c, node)
	}
	messages, err := node.Messages(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(messages)
	}
	rows := [][]string{{"TIME", "FROM", "TO", "STATE", "TEXT"}}
	for _, m := range messages {
		rows = append(rows, []string{formatTime(m.Time), m.From, or(m.To, "crew"), progress(m), m.Text})
	}
	return c.table(rows)
}

func (cmd messagesCmd) follow(ctx context.Context, c console, node api.Client) error {
	err := node.Follow(ctx, func(m api.Message) error {
		if cmd.JSON {
			return c.json(m)
		}
		return c.print("%s  %s to %s: %s", formatTime(m.Time), m.From, or(m.To, "crew"), m.Text)
	})
	if ctx.Err() != nil {
		return nil // An interrupt is the usual way to end.
	}
	return err
}

// progress says how far a text has come. Only its author is sure to be told.
func progress(m api.Message) string {
	switch {
	case !m.Ours:
		return "received"
	case m.Delivered:
		return "delivered"
	case m.AtHub:
		return "at a hub, " + spread(m)
	}
	return spread(m)
}

// spread says which members have a text that is not yet delivered.
func spread(m api.Message) string {
	switch {
	case len(m.HeldBy) == 0:
		return "waiting"
	case m.To != nil:
		return "carried by " + strings.Join(m.HeldBy, ", ")
	}
	return holders(m.HeldBy, m.Missing)
}
