package main

import (
	"context"
	"fmt"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type tracksCmd struct {
	List   tracksListCmd   `cmd:"" default:"withargs" help:"List every track."`
	Rename tracksRenameCmd `cmd:"" help:"Give an imported track another name, for the whole crew."`
	Remove tracksRemoveCmd `cmd:"" help:"Remove an imported track, for the whole crew."`
}

type tracksListCmd struct{ output }

func (cmd tracksListCmd) Run(ctx context.Context, c console, dir dataDir) error {
	all, err := dir.tracks(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(all)
	}
	rows := [][]string{{"NAME", "KIND", "ID"}}
	for _, t := range all {
		kind := "recorded"
		if t.Imported {
			kind = "imported"
		}
		rows = append(rows, []string{t.Name, kind, t.ID})
	}
	return c.table(rows)
}

type tracksRenameCmd struct {
	Track string `arg:"" help:"The track's name or id."`
	Name  string `arg:"" help:"Its new name."`
}

func (cmd tracksRenameCmd) Run(ctx context.Context, dir dataDir) error {
	id, err := dir.importID(ctx, cmd.Track)
	if err != nil {
		return err
	}
	return dir.either(
		func(running api.Client) error { return running.RenameTrack(ctx, id, cmd.Name) },
		func(n *node.Node) error { return n.RenameTrack(ctx, id, cmd.Name) },
	)
}

type tracksRemoveCmd struct {
	Track string `arg:"" help:"The track's name or id."`
}

func (cmd tracksRemoveCmd) Run(ctx context.Context, dir dataDir) error {
	id, err := dir.importID(ctx, cmd.Track)
	if err != nil {
		return err
	}
	return dir.either(
		func(running api.Client) error { return running.RemoveTrack(ctx, id) },
		func(n *node.Node) error { return n.RemoveTrack(ctx, id) },
	)
}

func (d dataDir) tracks(ctx context.Context) (all []api.Track, err error) {
	err = d.either(
		func(running api.Client) (err error) { all, err = running.Tracks(ctx); return err },
		func(n *node.Node) (err error) { all, err = web.Tracks(ctx, n); return err },
	)
	return all, err
}

// importID finds an imported track by its name or ID.
func (d dataDir) importID(ctx context.Context, which string) (string, error) {
	all, err := d.tracks(ctx)
	if err != nil {
		return "", err
	}
	var ids []string
	for _, t := range all {
		if t.ID == which {
			return t.ID, nil
		} else if t.Imported && t.Name == which {
			ids = append(ids, t.ID)
		}
	}
	switch len(ids) {
	case 0:
		return "", fmt.Errorf("no imported track is called %q; `posse-node tracks` lists them", which)
	case 1:
		return ids[0], nil
	}
	return "", fmt.Errorf("%d imported tracks are called %q; give one of their ids: %q", len(ids), which, ids)
}
