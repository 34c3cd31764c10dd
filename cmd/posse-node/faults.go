package main

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/endpoint"
	"github.com/posse-mesh/posse/node"
)

// plain rewords an error for a person: it leaves out the API's URL, and adds the next step.
func plain(err error) error {
	lost, isLost := errors.AsType[*url.Error](err)
	switch {
	case isLost:
		return errors.New(strings.Replace(err.Error(), lost.Error(), fmt.Sprintf("the node does not answer: %v", lost.Err), 1))
	case errors.Is(err, endpoint.ErrStopped):
		return fmt.Errorf("%w; start one with `posse-node run`", err)
	case errors.Is(err, node.ErrNoMember):
		return fmt.Errorf("%w; make one with `posse-node init --name NAME`", err)
	}
	return err
}

// warnOfFaults follows a command that succeeds though the disk is failing, or the crew no longer listens.
func warnOfFaults(ctx context.Context, c console, node api.Client) {
	if s := warnIfCutOff(ctx, c, node); s.StoreError != nil {
		c.note("WARNING: the disk is failing (%s). This is being sent, but from memory: do not restart the node.", *s.StoreError)
	}
}

// warnIfCutOff returns the status that it went by, which is zero if the node did not answer.
func warnIfCutOff(ctx context.Context, c console, node api.Client) api.Status {
	s, _ := node.Status(ctx)
	if s.NeedsInvite {
		c.note("WARNING: this node is cut off, so this may not reach the crew. It needs a new invite: see `posse-node status`.")
	}
	return s
}
