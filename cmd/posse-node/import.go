package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type importCmd struct {
	As   string `placeholder:"NAME" help:"The name to give the file's tracks (default: each track's own, or else the file's)."`
	File string `arg:"" predictor:"file" help:"A GPX, KML, KMZ, GeoJSON, CSV or NMEA file."`
	consent
	output
}

func (cmd importCmd) Run(ctx context.Context, c console, dir dataDir) error {
	f, err := os.Open(cmd.File)
	if err != nil {
		return err
	}
	defer f.Close()
	file, err := rereadable(f)
	if err != nil {
		return err
	}
	preview, err := cmd.send(ctx, dir, file, true)
	if err != nil {
		return err
	}
	if preview.Warning != nil {
		c.note("%s", *preview.Warning)
		if err := cmd.confirm(ctx, c, "Import %s?", strings.Join(newItems(preview), ", ")); err != nil {
			return err
		}
	}
	got, err := cmd.send(ctx, dir, file, false)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(got)
	}
	for _, note := range got.Notes {
		if preview.Warning == nil || note != *preview.Warning {
			c.note("%s", note)
		}
	}
	return c.print("%s: %s", got.Name, taken(got))
}

// rereadable returns a file as it is, or what comes through a pipe.
func rereadable(f *os.File) (io.ReaderAt, error) {
	if info, err := f.Stat(); err != nil || info.Mode().IsRegular() {
		return f, err
	}
	piped, err := io.ReadAll(io.LimitReader(f, content.MaxFileBytes+1))
	return bytes.NewReader(piped), err
}

func (cmd importCmd) send(ctx context.Context, dir dataDir, whole io.ReaderAt, preview bool) (got api.Imported, _ error) {
	file := io.NewSectionReader(whole, 0, content.MaxFileBytes+1)
	err := dir.either(
		func(running api.Client) (err error) {
			post := running.Import
			if preview {
				post = running.PreviewImport
			}
			got, err = post(ctx, cmd.As, cmd.File, file)
			return err
		},
		func(n *node.Node) (err error) {
			got, err = web.Import{As: cmd.As, File: cmd.File, Preview: preview}.Into(ctx, n, file)
			return err
		},
	)
	if unreadable, ok := errors.AsType[*fs.PathError](err); ok && unreadable.Path == cmd.File {
		return got, unreadable // Wrapped in a failed request, it would be reported as a node that does not answer.
	}
	return got, err
}

// taken says what an import added.
func taken(got api.Imported) string {
	parts := newItems(got)
	if got.Points > 0 {
		parts = append([]string{fmt.Sprintf("%d points, %d new", got.Points, got.Added)}, parts...)
	} else if parts == nil {
		return "nothing new"
	}
	return strings.Join(parts, "; ")
}

func newItems(got api.Imported) (parts []string) {
	add := func(count int, what string) {
		if count == 1 {
			parts = append(parts, "1 new "+what)
		} else if count > 1 {
			parts = append(parts, fmt.Sprintf("%d new %ss", count, what))
		}
	}
	add(got.Markers, "marker")
	add(got.Areas, "area")
	add(got.Lines, "line")
	return parts
}
