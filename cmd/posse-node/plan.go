package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type planCmd struct {
	scopeFlags
	output
}

func (planCmd) Help() string {
	return "--from and --to limit the tracks that count as having swept. Every area and line is listed."
}

func (cmd planCmd) Run(ctx context.Context, c console, dir dataDir) error {
	var shapes []api.Shape
	err := dir.either(
		func(running api.Client) (err error) { shapes, err = running.Plan(ctx, cmd.scope()); return err },
		cmd.Operation.read(func(n *node.Node) (err error) { shapes, err = web.Plan(ctx, n, cmd.scope().Span); return err }),
	)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(shapes)
	}
	rows := [][]string{{"NAME", "SIZE", "STATUS", "ASSIGNED", "SWEPT", "NOTE"}}
	for _, s := range shapes {
		swept := unknown
		if s.Swept != nil {
			swept = fmt.Sprintf("%d%% at %v m", int(100**s.Swept), s.SweepM)
		}
		rows = append(rows, []string{s.Name, formatExtent(s), s.Status, cmp.Or(strings.Join(s.Assigned, ", "), unknown), swept, or(s.Note, "")})
	}
	return c.table(rows)
}

func formatExtent(s api.Shape) string {
	if s.AreaM2 != nil {
		return fmt.Sprintf("%.1f ha", *s.AreaM2/10_000)
	}
	return fmt.Sprintf("%.2f km", s.LengthM/1000)
}
