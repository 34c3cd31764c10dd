package main

import (
	"context"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/export"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type exportCmd struct {
	Format    export.Format `default:"gpx" help:"gpx, geojson or csv."`
	Operation operationName `placeholder:"NAME" help:"Export this operation, instead of the current one."`
}

func (cmd exportCmd) Run(ctx context.Context, c console, dir dataDir) error {
	return dir.either(
		func(running api.Client) error {
			return running.Export(ctx, string(cmd.Operation), string(cmd.Format), c.out)
		},
		cmd.Operation.read(func(n *node.Node) error { return web.Export(ctx, n, cmd.Format, c.out) }),
	)
}
