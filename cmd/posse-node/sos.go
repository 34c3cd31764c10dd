package main

import (
	"context"
	"errors"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

type sosCmd struct {
	Text    []string `arg:"" optional:"" help:"What is wrong or, with --close, why the call is ended."`
	Cancel  bool     `xor:"act" help:"End our call."`
	Answer  *string  `xor:"act,whose" placeholder:"NAME" help:"Tell the crew that we have seen this person's call."`
	Close   *string  `xor:"act,whose" placeholder:"NAME" help:"End the call of this person, who cannot cancel it. Leads only."`
	Ended   bool     `xor:"act,whose" help:"List the calls that have ended, as JSON with --json."`
	Tracker *string  `xor:"whose" placeholder:"NAME" help:"Raise or cancel the call of this phone or guest of ours (default: our own call)."`
	consent
	output
}

func (cmd sosCmd) Validate() error {
	switch {
	case len(cmd.Text) > 0 && (cmd.Cancel || cmd.Answer != nil || cmd.Ended):
		return errors.New("only a new call takes a text, and --close a reason; quote a name that has spaces")
	case cmd.Cancel && cmd.Tracker != nil && strings.TrimSpace(*cmd.Tracker) == "":
		return errors.New("--tracker wants a name") // A script's empty variable must not end our own call.
	}
	return nil
}

func (cmd sosCmd) Run(ctx context.Context, c console, node api.Client) (err error) {
	var done string
	switch {
	case cmd.Ended:
		return cmd.listEnded(ctx, c, node)
	case cmd.Close != nil:
		return cmd.close(ctx, c, node)
	case cmd.Cancel:
		done, err = "SOS cancelled.", node.CancelSOS(ctx, or(cmd.Tracker, ""))
	case cmd.Answer != nil:
		done, err = "SOS answered. It stands until its caller or a lead ends it.", node.AnswerSOS(ctx, *cmd.Answer)
	default:
		done = "SOS raised. It calls the crew, not emergency services. `posse-node who` shows who holds it, and who has answered."
		err = node.RaiseSOS(ctx, or(cmd.Tracker, ""), strings.Join(cmd.Text, " "))
	}
	if err == nil {
		c.note("%s", done)
		warnOfFaults(ctx, c, node)
	}
	return err
}

func (cmd sosCmd) close(ctx context.Context, c console, node api.Client) error {
	if err := cmd.confirm(ctx, c, "End the call of %q, for the whole crew?", *cmd.Close); err != nil {
		return err
	}
	return node.CloseSOS(ctx, *cmd.Close, strings.Join(cmd.Text, " "))
}

func (cmd sosCmd) listEnded(ctx context.Context, c console, node api.Client) error {
	calls, err := node.EndedCalls(ctx)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(calls)
	}
	rows := [][]string{{"RAISED", "ENDED", "NAME", "ANSWERED BY", "CLOSED BY", "TEXT"}}
	for _, call := range calls {
		closing := or(call.ClosedBy, "")
		if call.Reason != nil {
			closing += ": " + *call.Reason
		}
		rows = append(rows, []string{formatTime(call.Time), formatTime(call.EndedTime), call.Name, strings.Join(call.AnsweredBy, ", "), closing, call.Text})
	}
	return c.table(rows)
}
