package main

import (
	"context"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/export"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type logCmd struct {
	JSON bool `xor:"format" help:"Print JSON."`
	CSV  bool `xor:"format" help:"Print CSV, in the columns of an ICS 309 form and in local time."`
	scopeFlags
}

func (cmd logCmd) Run(ctx context.Context, c console, dir dataDir) error {
	var entries []api.Entry
	err := dir.either(
		func(running api.Client) (err error) { entries, err = running.Log(ctx, cmd.scope()); return err },
		cmd.Operation.read(func(n *node.Node) (err error) { entries, err = web.Log(ctx, n.Log, cmd.scope().Span); return err }),
	)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return c.json(entries)
	case cmd.CSV:
		return export.WriteLog(c.out, entries, time.Local)
	}
	rows := [][]string{{"TIME", "KIND", "FROM", "TO", "TEXT"}}
	for _, e := range entries {
		rows = append(rows, []string{formatTime(e.Time), e.Kind, e.From, or(e.To, "all"), e.Text})
	}
	return c.table(rows)
}
