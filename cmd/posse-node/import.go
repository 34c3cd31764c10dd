package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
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
	file := io.LimitReader(f, gps.MaxFileBytes+1)
	var got api.Imported
	err = dir.either(
		func(running api.Client) (err error) {
			got, err = running.Import(ctx, cmd.As, cmd.File, file)
			return err
		},
		func(n *node.Node) (err error) { got, err = web.Import(ctx, n, cmd.As, cmd.File, file); return err },
	)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok && unreadable.Path == cmd.File {
		return unreadable // In mid-request, a file that fails would look like a node that does.
	} else if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(got)
	}
	for _, note := range got.Notes {
		c.note("%s", note)
	}
	if got.Markers > 0 {
		return c.print("%s: %d points, %d new; %d new markers", got.Name, got.Points, got.Added, got.Markers)
	}
	return c.print("%s: %d points, %d new", got.Name, got.Points, got.Added)
}
