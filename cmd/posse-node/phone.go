package main

import (
	"cmp"
	"context"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type phoneCmd struct {
	Add    phoneAddCmd    `cmd:"" help:"Make a tracker, and show how to set up its app."`
	List   phoneListCmd   `cmd:"" help:"List our trackers."`
	Remove phoneRemoveCmd `cmd:"" help:"Remove a tracker. Its token stops working, and its track is kept."`
}

type phoneAddCmd struct {
	Name string `arg:"" help:"What the crew will see."`
	output
}

func (cmd phoneAddCmd) Run(ctx context.Context, c console, node api.Client) error {
	p, err := node.AddPhone(ctx, cmd.Name)
	if err != nil {
		return err
	}
	defer warn(c, or(p.Warning, ""))
	if cmd.JSON {
		return c.json(p)
	}
	app := func(how, link string, scanned bool) error {
		err := c.print("%s", how)
		if scanned {
			c.qr(link)
		}
		return cmp.Or(err, c.print("  %s", link), c.print(""))
	}
	return cmp.Or(
		app("Traccar Client: scan this in the app's settings, and turn tracking on.", p.TraccarSetup, true),
		app(`OwnTracks: turn on "Allow external configuration" in its settings, scan this with the camera, and open the link.`, p.OwnTracksSetup, true),
		app("OsmAnd: enter this under Trip recording, Online tracking.", p.OsmAndSetup, false),
		c.print("On Android, a height from Traccar Client or OsmAnd may be up to 100 m off: it is not counted from sea level."),
	)
}

type phoneListCmd struct{ output }

func (cmd phoneListCmd) Run(ctx context.Context, c console, node api.Client) error {
	phones, err := node.Phones(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(phones)
	}
	rows := [][]string{{"NAME", "APP", "URL"}}
	for _, p := range phones {
		rows = append(rows,
			[]string{p.Name, "Traccar Client", p.Traccar},
			[]string{"", "OwnTracks", p.OwnTracks},
			[]string{"", "OsmAnd", p.OsmAndSetup})
	}
	return c.table(rows)
}

type phoneRemoveCmd struct {
	Name string `arg:"" help:"The tracker's name."`
}

func (cmd phoneRemoveCmd) Run(ctx context.Context, node api.Client) error {
	return node.RemovePhone(ctx, cmd.Name)
}
