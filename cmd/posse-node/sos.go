package main

import (
	"context"
	"errors"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type sosCmd struct {
	Text    []string `arg:"" optional:"" help:"What is wrong."`
	Cancel  bool     `xor:"act" help:"End our call."`
	Answer  *string  `xor:"act,whose" placeholder:"NAME" help:"Tell the crew that we have seen this person's call."`
	Tracker string   `xor:"whose" placeholder:"NAME" help:"Raise or cancel for one of our phones, instead of ourselves."`
}

func (cmd sosCmd) Validate() error {
	if len(cmd.Text) > 0 && (cmd.Cancel || cmd.Answer != nil) {
		return errors.New("only a new call takes a text; quote a name that has spaces")
	}
	return nil
}

func (cmd sosCmd) Run(ctx context.Context, c console, node api.Client) error {
	switch {
	case cmd.Cancel:
		return node.CancelSOS(ctx, cmd.Tracker)
	case cmd.Answer != nil:
		return node.AnswerSOS(ctx, *cmd.Answer)
	}
	if err := node.RaiseSOS(ctx, cmd.Tracker, strings.Join(cmd.Text, " ")); err != nil {
		return err
	}
	c.note("SOS raised. It calls the crew, not emergency services. `posse-node who` shows who has answered.")
	return nil
}
