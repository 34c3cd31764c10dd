package main

import (
	"context"
	"slices"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

type crewCmd struct {
	List       crewListCmd       `cmd:"" default:"withargs" help:"List the members, and who has the current secret."`
	Lead       crewLeadCmd       `cmd:"" help:"Make a member a lead, or choose the lead that this node follows."`
	Away       crewAwayCmd       `cmd:"" help:"Stop the crew waiting for a member to get its texts, until that member is next heard."`
	Remove     crewRemoveCmd     `cmd:"" help:"Remove a member for good, by giving everyone else a new secret. Leads only."`
	New        crewNewCmd        `cmd:"" help:"Start an operation, with the same people and a clean map and chat. Leads only."`
	Operations crewOperationsCmd `cmd:"" help:"List the operations that this node has, oldest first."`
	Forget     crewForgetCmd     `cmd:"" help:"Delete a past operation from this node."`
}

type crewListCmd struct{ output }

func (cmd crewListCmd) Run(ctx context.Context, c console, dir dataDir) error {
	var members []api.Member
	err := dir.either(
		func(running api.Client) (err error) { members, err = running.Crew(ctx); return err },
		func(n *node.Node) error { members = web.Crew(n); return nil },
	)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(members)
	}
	rows := [][]string{{"NAME", "ROLE", "STATE", "FOLLOWED", "ID"}}
	for _, m := range members {
		role := "member"
		if m.Lead {
			role = "lead"
		}
		rows = append(rows, []string{m.Name, role, string(m.State), following(m), m.ID})
	}
	if !slices.ContainsFunc(members, func(m api.Member) bool { return m.Lead }) {
		defer c.note("This node knows of no lead. If the crew has none, run `posse-node crew lead --follow NAME` on every node.")
	}
	return c.table(rows)
}

// following says whether a member has the current secret, and what stands in its way.
func following(m api.Member) string {
	switch {
	case m.State == api.Removed:
		return unknown
	case m.NeedsInvite:
		return "cannot: needs a new invite"
	case m.OldRelease && m.Followed:
		return "yes, but needs an upgrade for the next"
	case m.OldRelease:
		return "cannot: needs an upgrade"
	case m.Followed:
		return "yes"
	}
	return "not yet"
}

type crewLeadCmd struct {
	Name   string `arg:"" help:"The member's name or id."`
	Follow bool   `help:"Have this node follow that member as its lead, with those whom it appoints, in place of any others. Any node may; without this flag, the command is for leads only."`
	consent
}

func (cmd crewLeadCmd) Run(ctx context.Context, c console, dir dataDir) error {
	if cmd.Follow {
		return cmd.follow(ctx, c, dir)
	}
	running, err := dir.client()
	if err != nil {
		return err
	}
	if err := cmd.confirm(ctx, c, "Make %q a lead? A lead can remove anyone, and stays one until it is removed.", cmd.Name); err != nil {
		return err
	}
	return running.AppointLead(ctx, cmd.Name)
}

func (cmd crewLeadCmd) follow(ctx context.Context, c console, dir dataDir) error {
	if err := cmd.confirm(ctx, c, "Have this node follow %q, in place of any other lead? It can then change this node's secret.", cmd.Name); err != nil {
		return err
	}
	return dir.either(
		func(running api.Client) error { return running.FollowLead(ctx, cmd.Name) },
		func(n *node.Node) error { return n.FollowLead(ctx, cmd.Name) },
	)
}

type crewAwayCmd struct {
	Name string `arg:"" help:"The member's name or id."`
	Yes  bool   `short:"y" hidden:""` // It never asks, but a script may give every change the same flags.
}

func (cmd crewAwayCmd) Run(ctx context.Context, running api.Client) error {
	return running.MarkAway(ctx, cmd.Name)
}
