package main

import (
	"context"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type messagesCmd struct {
	Operation operationName `xor:"when" placeholder:"NAME" help:"List the texts of this operation, which works with the node stopped too (default: the current one)."`
	Follow    bool          `xor:"when" short:"f" help:"Go on to print new texts as they come, one a line."`
	output
}

func (cmd messagesCmd) Run(ctx context.Context, c console, dir dataDir) error {
	if cmd.Follow {
		return cmd.follow(ctx, c, dir)
	}
	messages, err := cmd.list(ctx, dir)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(messages)
	}
	rows := [][]string{{"TIME", "FROM", "TO", "STATE", "TEXT"}}
	for _, m := range messages {
		rows = append(rows, []string{formatTime(m.Time), author(m), or(m.To, "crew"), progress(m), m.Text})
	}
	return c.table(rows)
}

func (cmd messagesCmd) list(ctx context.Context, dir dataDir) (all []api.Message, err error) {
	if cmd.Operation == "" {
		running, err := dir.client()
		if err != nil {
			return nil, err
		}
		return running.Messages(ctx)
	}
	err = dir.either(
		func(running api.Client) (err error) {
			all, err = running.MessagesOf(ctx, string(cmd.Operation))
			return err
		},
		cmd.Operation.read(func(n *node.Node) (err error) { all, err = web.Messages(n); return err }),
	)
	return all, err
}

func (cmd messagesCmd) follow(ctx context.Context, c console, dir dataDir) error {
	running, err := dir.client()
	if err != nil {
		return err
	}
	err = running.Follow(ctx, func(m api.Message) error {
		if cmd.JSON {
			return c.json(m)
		}
		return c.print("%s  %s to %s: %s", formatTime(m.Time), author(m), or(m.To, "crew"), m.Text)
	})
	if ctx.Err() != nil {
		return nil // An interrupt is the usual way to end.
	}
	return err
}

// author names who wrote a text, with what a reader should know before acting on it.
func author(m api.Message) string {
	name := m.FromLabel()
	if m.FromRemoved {
		name += " (removed)"
	}
	if m.Late {
		name += " (late)"
	}
	return name
}

// progress says how far a text has come. Only its author is sure to be told.
func progress(m api.Message) string {
	switch {
	case !m.Ours:
		return "received"
	case m.Shown:
		return "shown"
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
	case m.To != nil && !m.ToGuests:
		return "carried by " + strings.Join(m.HeldBy, ", ")
	}
	return holders(m.HeldBy, m.Missing)
}
