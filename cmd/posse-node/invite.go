package main

import (
	"cmp"

	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

type inviteCmd struct {
	Hub          []peerAddr        `sep:"none" placeholder:"MULTIADDR" help:"A hub or member for the newcomer to dial, by an address that ends in /p2p/ID. Repeats."`
	LoRa         meshcore.Settings `name:"lora" placeholder:"SETTINGS" help:"The crew's LoRa channel: a preset such as eu-narrow or us, or MHZ,KHZ,SF,CR."`
	Region       string            `placeholder:"NAME" help:"The MeshCore region whose repeaters carry the crew's packets."`
	PathHashSize hashSize          `placeholder:"N" help:"Bytes that each relay adds to the crew's packets, from 1 to 3."`
	Topic        bool              `help:"Print the crew's topic, for relay --for, and no code. A topic is no secret."`
}

func (inviteCmd) Help() string {
	return `Whoever has the code is in the crew, until its secret changes. The flags put settings in the code,
which the newcomer's run then defaults to. Each defaults to what our own invite had, and none changes this node.`
}

func (cmd inviteCmd) Run(c console, dir dataDir) error {
	invite, err := node.ReadInvite(string(dir))
	if err != nil {
		return err
	}
	if invite.Stale() {
		warn(c, "This node is cut off: the crew has changed its secret without it. Its invite and its topic no longer lead to the crew, so get them from another member.")
	}
	if cmd.Topic {
		if cmd.hasOptions() {
			warn(c, "--topic prints no code, so --hub, --lora, --region and --path-hash-size have no effect.")
		}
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

func (cmd inviteCmd) hasOptions() bool {
	return len(cmd.Hub) > 0 || cmd.LoRa != (meshcore.Settings{}) || cmd.Region != "" || cmd.PathHashSize != 0
}
