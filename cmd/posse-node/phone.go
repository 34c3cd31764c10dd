package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type phoneCmd struct {
	Add    phoneAddCmd    `cmd:"" help:"Add a person with a phone, or a watcher, and show the QR code to scan."`
	List   phoneListCmd   `cmd:"" help:"List our phones and watchers, with their links."`
	Remove phoneRemoveCmd `cmd:"" help:"Remove a phone, a watcher or a voice team. Its links stop working at once, and its track is kept."`
}

type phoneAddCmd struct {
	Name  string `arg:"" help:"The person's name, as the crew will see it."`
	Watch bool   `help:"Add a watcher instead: a read-only link, which shows no private text and puts nobody on the map."`
	output
}

func (cmd phoneAddCmd) Run(ctx context.Context, c console, node api.Client) error {
	add := node.AddPhone
	if cmd.Watch {
		add = node.AddWatcher
	}
	p, err := add(ctx, cmd.Name)
	if err != nil {
		return err
	}
	defer warn(c, or(p.Warning, ""))
	switch {
	case cmd.JSON:
		return c.json(p)
	case p.Watch:
		return showPage(c, "To watch the crew, open this. It changes nothing, and shows no private text.", p)
	}
	return cmp.Or(
		c.print("A tracker app reports even with the screen off. To use only the page, skip to the last link."), c.print(""),
		showCode(c, "Traccar Client: scan this in the app's settings, and turn tracking on.", p.TraccarSetup),
		showCode(c, `OwnTracks: turn on "Allow external configuration" in its settings, scan this with the camera, and open the link.`, p.OwnTracksSetup),
		c.print("OsmAnd: enter this under Trip recording, Online tracking."), c.print("  %s", p.OsmAndSetup),
		c.print("On Android, a height from Traccar Client or OsmAnd may be up to 100 m off: it is not counted from sea level."), c.print(""),
		showPage(c, fmt.Sprintf("The page, with nothing to install: scan this with the camera. Whoever has it writes and reads as %s.", p.Name), p),
	)
}

func showPage(c console, how string, p api.Phone) error {
	if err := showCode(c, how, p.Page); err != nil || p.Notice == nil {
		return err
	}
	return c.print("%s", *p.Notice)
}

func showCode(c console, how, link string) error {
	err := c.print("%s", how)
	c.qr(link)
	return cmp.Or(err, c.print("  %s", link), c.print(""))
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
		if p.Watch {
			rows = append(rows, []string{p.Name, "page, read-only", p.Page})
			continue
		}
		rows = append(rows,
			[]string{p.Name, "page", p.Page},
			[]string{"", "Traccar Client", p.Traccar},
			[]string{"", "OwnTracks", p.OwnTracks},
			[]string{"", "OsmAnd", p.OsmAndSetup})
	}
	return c.table(rows)
}

type phoneRemoveCmd struct {
	Name string `arg:"" help:"The name of the phone, the watcher or the voice team."`
}

func (cmd phoneRemoveCmd) Run(ctx context.Context, node api.Client) error {
	return node.RemovePhone(ctx, cmd.Name)
}
