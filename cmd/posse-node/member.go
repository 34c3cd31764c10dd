package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

type initCmd struct {
	Name   string  `required:"" help:"What the crew will call this member."`
	Invite *string `placeholder:"CODE" help:"Join this crew, instead of starting one."`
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

type inviteCmd struct {
	Hub          []peerAddr        `sep:"none" placeholder:"MULTIADDR" help:"A hub or member for the newcomer to dial. Repeats."`
	LoRa         meshcore.Settings `name:"lora" placeholder:"SETTINGS" help:"The crew's preset, or MHZ,KHZ,SF,CR."`
	Region       string            `placeholder:"NAME" help:"The crew's MeshCore region."`
	PathHashSize hashSize          `placeholder:"N" help:"The local mesh's path hash size, 1 to 3."`
	Topic        bool              `help:"Print only the crew's topic, for a hub. It is no secret."`
}

func (cmd inviteCmd) Run(c console, dir dataDir) error {
	invite, err := node.ReadInvite(string(dir))
	if err != nil {
		return err
	}
	if cmd.Topic {
		return c.print("%s", invite.Topic())
	}
	if len(cmd.Hub) > 0 {
		invite.Hubs = asStrings(cmd.Hub)
	}
	invite.LoRa = cmp.Or(cmd.LoRa, invite.LoRa)
	invite.Region = cmp.Or(cmd.Region, invite.Region)
	invite.HashSize = cmp.Or(int(cmd.PathHashSize), invite.HashSize)
	code, err := invite.Code()
	if err != nil {
		return err
	}
	c.qr(code)
	if isTerminal(c.out) {
		defer c.note("Pass this on as you would a password. It is good until the crew's secret changes: when a lead removes a member, or starts an operation.")
	}
	return c.print("%s", code)
}
