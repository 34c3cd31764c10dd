package main

import (
	"context"
	"errors"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/web"
	"github.com/posse-mesh/posse/node"
)

// operationName is the value of --operation. Without the flag it is empty, which is the current one.
type operationName string

// UnmarshalText keeps a script's empty variable from standing for the current operation.
func (o *operationName) UnmarshalText(text []byte) error {
	*o = operationName(strings.TrimSpace(string(text)))
	if *o == "" {
		return errors.New("it wants a name")
	}
	return nil
}

// read returns a function that calls read with a node as it was in this operation.
func (o operationName) read(read func(*node.Node) error) func(*node.Node) error {
	return func(n *node.Node) error { return n.ReadOperation(string(o), read) }
}

type crewOperationsCmd struct{ output }

func (cmd crewOperationsCmd) Run(ctx context.Context, c console, dir dataDir) error {
	var all []api.Operation
	err := dir.either(
		func(running api.Client) (err error) { all, err = running.Operations(ctx); return err },
		func(n *node.Node) error { all = web.Operations(n); return nil },
	)
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(all)
	}
	rows := [][]string{{"NAME", "STATE"}}
	for _, o := range all {
		state := "past"
		if o.Current {
			state = "current"
		}
		rows = append(rows, []string{o.Name, state})
	}
	return c.table(rows)
}

type crewForgetCmd struct {
	Name string `arg:"" help:"The past operation's name."`
	consent
}

func (cmd crewForgetCmd) Run(ctx context.Context, c console, dir dataDir) error {
	if err := cmd.confirm(ctx, c, "Delete the texts, tracks and markers of %q from this node? They cannot be got back.", cmd.Name); err != nil {
		return err
	}
	return dir.either(
		func(running api.Client) error { return running.ForgetOperation(ctx, cmd.Name) },
		func(n *node.Node) error { return n.ForgetOperation(ctx, cmd.Name) },
	)
}
