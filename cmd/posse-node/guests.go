package main

import (
	"cmp"
	"context"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type guestsCmd struct {
	List   guestsListCmd   `cmd:"" default:"withargs" help:"List the guests, and those who wait to be admitted."`
	Invite guestsInviteCmd `cmd:"" help:"Show what a volunteer scans and sets, for each app."`
	Admit  guestsAdmitCmd  `cmd:"" help:"Let a waiting guest onto the map and into the chat. One who has the guests' channel needs no admitting."`
	Ignore guestsIgnoreCmd `cmd:"" help:"Take a guest off the map, end its SOS, and drop whatever it sends."`
}

type guestsListCmd struct{ output }

func (cmd guestsListCmd) Run(ctx context.Context, c console, node api.Client) error {
	guests, err := node.Guests(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(guests)
	}
	rows := [][]string{{"NAME (UNVERIFIED)", "ON", "STATE", "ID", "ADDRESS"}}
	for _, g := range guests {
		rows = append(rows, []string{g.Name, g.Network.Title(), guestState(g), g.ID, or(g.Address, unknown)})
	}
	return c.table(rows)
}

func guestState(g api.Guest) string {
	switch {
	case g.Admitted:
		return "admitted"
	case g.Ignored:
		return "ignored"
	case g.Calling:
		return "waiting, and CALLING FOR HELP"
	}
	return "waiting"
}

type guestsInviteCmd struct{ output }

func (cmd guestsInviteCmd) Run(ctx context.Context, c console, dir dataDir) error {
	var invite api.GuestInvite
	err := dir.either(
		func(running api.Client) (err error) { invite, err = running.GuestInvite(ctx); return err },
		func(n *node.Node) error {
			c.note("The node is stopped, so these links lack its radios' settings.")
			invite = web.GuestInvite(n.Status(), new(bridges).links(n, dir), nil)
			return nil
		},
	)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(invite.GuestLinks)
	}
	for _, app := range invite.Apps {
		err = cmp.Or(err, showApp(c, app))
	}
	return cmp.Or(err, c.print("A channel's code is good until the crew's secret changes. Whoever has it can write to the crew, and is told of every SOS."))
}

func showApp(c console, app api.GuestApp) error {
	err := c.print("%s", app.Title)
	if app.Warning != nil {
		err = cmp.Or(err, c.print("%s", *app.Warning))
	}
	for i, step := range app.Steps {
		if err = cmp.Or(err, c.print("%d. %s", i+1, step.Text)); step.Link != nil {
			c.qr(*step.Link)
			err = cmp.Or(err, c.print("   %s", *step.Link))
		}
	}
	return cmp.Or(err, c.print(""))
}

type guestName struct {
	Name string `arg:"" help:"The guest's name or, if several have that, its id."`
}

type guestsAdmitCmd struct{ guestName }

func (cmd guestsAdmitCmd) Run(ctx context.Context, node api.Client) error {
	return node.AdmitGuest(ctx, cmd.Name)
}

type guestsIgnoreCmd struct{ guestName }

func (cmd guestsIgnoreCmd) Run(ctx context.Context, node api.Client) error {
	return node.IgnoreGuest(ctx, cmd.Name)
}
