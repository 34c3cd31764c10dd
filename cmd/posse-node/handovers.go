package main

import (
	"context"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

const afterHandover = "Old invites no longer work: `posse-node invite` prints a new one. `posse-node crew` shows who has followed."

type crewRemoveCmd struct {
	Name string `arg:"" help:"The member's name or id."`
	consent
}

func (cmd crewRemoveCmd) Run(ctx context.Context, c console, running api.Client) error {
	h, err := running.PreviewRemoval(ctx, cmd.Name)
	if err != nil {
		return err
	}
	showEffects(c, h)
	if err := cmd.confirm(ctx, c, "Remove %q from the crew? This cannot be undone.", h.Removes.Name); err != nil {
		return err
	}
	if err := running.RemoveMember(ctx, api.HandOver{Name: h.Removes.ID, Recipients: h.Recipients}); err != nil {
		return err
	}
	c.note("%q is removed. %s", h.Removes.Name, afterHandover)
	return nil
}

type crewNewCmd struct {
	Name string `arg:"" help:"What the operation is called."`
	consent
}

func (cmd crewNewCmd) Run(ctx context.Context, c console, running api.Client) error {
	h, err := running.PreviewOperation(ctx, cmd.Name)
	if err != nil {
		return err
	}
	showEffects(c, h)
	if err := cmd.confirm(ctx, c, "Start %q, with a clean map and chat for everyone? The current operation can then only be read.", cmd.Name); err != nil {
		return err
	}
	if err := running.BeginOperation(ctx, api.HandOver{Name: cmd.Name, Recipients: h.Recipients}); err != nil {
		return err
	}
	c.note("%q has begun. %s", cmd.Name, afterHandover)
	return nil
}

func showEffects(c console, h api.Handover) {
	for _, e := range h.Effects {
		c.note("%s (%d): %s", e.Text, len(e.Names), strings.Join(e.Names, ", "))
	}
}
