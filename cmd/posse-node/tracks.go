package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/export"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/gps"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type importCmd struct {
	As   string `required:"" placeholder:"NAME" help:"Whose track it is."`
	File string `arg:"" predictor:"file" help:"A GPX or NMEA file."`
	output
}

func (cmd importCmd) Run(ctx context.Context, c console, dir dataDir) error {
	f, err := os.Open(cmd.File)
	if err != nil {
		return err
	}
	defer f.Close()
	// Read in mid-request, a file that fails would look like a node that does.
	data, err := io.ReadAll(io.LimitReader(f, gps.MaxFileBytes+1))
	if err != nil {
		return err
	}
	r := bytes.NewReader(data)
	var got api.Imported
	err = dir.either(
		func(running api.Client) (err error) { got, err = running.Import(ctx, cmd.As, cmd.File, r); return err },
		func(n *node.Node) (err error) { got, err = web.Import(ctx, n, cmd.As, cmd.File, r); return err },
	)
	switch {
	case err != nil:
		return err
	case cmd.JSON:
		return c.json(got)
	case got.Skipped > 0:
		c.note("Skipped %d damaged lines, or points at 0,0.", got.Skipped)
	}
	return c.print("%s: %d points, %d new", got.Name, got.Points, got.Added)
}

type exportCmd struct {
	Format export.Format `default:"gpx" help:"gpx, geojson or csv."`
}

func (cmd exportCmd) Run(ctx context.Context, c console, dir dataDir) error {
	return dir.either(
		func(running api.Client) error { return running.Export(ctx, string(cmd.Format), c.out) },
		func(n *node.Node) error { return web.Export(ctx, n, cmd.Format, c.out) },
	)
}

// either works through the node that runs on d or, if none does, on d itself.
func (d dataDir) either(running func(api.Client) error, stopped func(*node.Node) error) error {
	client, err := d.client()
	if err == nil {
		return running(client)
	} else if !errors.Is(err, endpoint.ErrStopped) {
		return err
	}
	n, err := node.Open(node.Config{Dir: string(d), Offline: true})
	if err != nil {
		return err
	}
	return cmp.Or(stopped(n), n.Close())
}
