package main

import (
	"context"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/export"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type exportCmd struct {
	Format export.Format `default:"gpx" placeholder:"FORMAT" help:"The file format: gpx, geojson, csv, kml or caltopo (default: gpx)."`
	scopeFlags
}

func (cmd exportCmd) Run(ctx context.Context, c console, dir dataDir) error {
	return dir.either(
		func(running api.Client) error { return running.Export(ctx, cmd.scope(), string(cmd.Format), c.out) },
		cmd.Operation.read(func(n *node.Node) error { return web.Export(ctx, n, cmd.Format, cmd.scope().Span, c.out) }),
	)
}
