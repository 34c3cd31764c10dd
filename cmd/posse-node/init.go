package main

import (
	"errors"
	"strings"

	"github.com/posse-mesh/posse/node"
)

type initCmd struct {
	Name   string  `required:"" help:"What the crew will call this member, in at most 64 bytes."`
	Invite *string `placeholder:"CODE" help:"Join the crew of this code, as posse-node invite prints it (default: start a new crew, and lead it)."`
}

// Validate keeps a script's empty variable from starting a second crew.
func (cmd initCmd) Validate() error {
	if cmd.Invite != nil && strings.TrimSpace(*cmd.Invite) == "" {
		return errors.New("--invite wants a code")
	}
	return nil
}

func (cmd initCmd) Run(c console, dir dataDir) error {
	if err := node.Init(string(dir), cmd.Name, or(cmd.Invite, "")); err != nil {
		return err
	}
	if cmd.Invite == nil {
		c.note("%s has started a crew, and is its lead, in %s. Next: `posse-node run`, and `posse-node invite` for the others.", cmd.Name, dir)
	} else {
		c.note("%s has joined the crew, in %s. Next: `posse-node run`.", cmd.Name, dir)
	}
	return nil
}
