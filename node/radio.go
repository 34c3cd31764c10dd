package node

import (
	"context"

	"github.com/posse-mesh/posse/internal/radiocheck"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// radioStateName is the name of the flood's state in the store.
const radioStateName = "node/lora"

// radioLink is a LoRa transport that keeps its state in the node's store.
type radioLink struct {
	*lora.Transport
	id      mvds.LinkID
	node    *Node
	driving context.Context // the driver commits until this ends
	done    chan struct{}
	// warnings are about settings that overrule the invite.
	warnings []string
}

func (n *Node) openRadio(state []byte) (err error) {
	r, invite, l := n.cfg.Radio, n.identity.invite, &radioLink{node: n, done: make(chan struct{})}
	l.Transport, err = lora.New(lora.Config{
		Radio:  radio.Config{Where: r.Where, Settings: r.LoRa, PowerDBm: r.PowerDBm},
		Secret: n.identity.keyring.Secret, Duty: r.Duty, MaxHops: r.MaxHops, Region: r.Region, HashSize: r.HashSize,
		State: state, Save: l.save, KeepOnAir: true, Foreign: r.Foreign, Logger: n.cfg.Logger,
	})
	if err != nil {
		return invalid(err)
	}
	l.warnings = radiocheck.Invite(radiocheck.Channel{Settings: r.LoRa, Region: r.Region}, radiocheck.Channel{Settings: invite.LoRa, Region: invite.Region})
	for _, warning := range l.warnings {
		n.cfg.Logger.Warn(warning)
	}
	n.radio = l
	return nil
}

// Warnings adds the link's own to the transport's.
func (l *radioLink) Warnings() []string { return append(l.Transport.Warnings(), l.warnings...) }

// Run ends as soon as the node is told to stop, while the driver can still save.
func (l *radioLink) Run(ctx context.Context, h transport.Handler) error {
	defer close(l.done)
	l.driving = ctx
	ctx, cancel := either(ctx, l.node.life)
	defer cancel()
	return l.Transport.Run(ctx, h)
}

func (l *radioLink) save(state []byte) error {
	return l.node.driver.Commit(l.driving, func() error {
		l.node.member.Put(radioStateName, state)
		return nil
	})
}
