package node

import (
	"context"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
	"github.com/posse-mesh/posse/transport/lora"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// The links, in the order that openLinks gives them.
const (
	ipLinkID mvds.LinkID = iota
	radioLinkID
)

// radioStateName is the name of the flood's state in the store.
const radioStateName = "node/lora"

func (n *Node) openLinks() ([]transport.Transport, error) {
	if n.cfg.Offline {
		return nil, nil
	}
	if err := n.openIP(); err != nil {
		return nil, err
	}
	if n.cfg.Radio.Where == "" {
		return []transport.Transport{n.ip}, nil
	}
	err := n.openRadio()
	return []transport.Transport{n.ip, n.radio}, err
}

func (n *Node) openIP() (err error) {
	cfg := libp2p.Config{Secret: n.identity.invite.crewSecret(), Key: n.identity.key(), LAN: n.cfg.LAN, Logger: n.cfg.Logger}
	if cfg.Listen, err = parseAddrs("listen", n.cfg.Listen); err != nil {
		return err
	}
	if cfg.Peers, err = parsePeers("peer", n.cfg.Peers); err != nil {
		return err
	}
	if n.ip, err = libp2p.New(cfg); err != nil {
		return err
	}
	n.opened = append(n.opened, n.ip)
	return nil
}

// radioLink is a LoRa transport that keeps its state in the node's store.
type radioLink struct {
	*lora.Transport
	node    *Node
	driving context.Context // the driver commits until this ends
	done    chan struct{}
	// muteUntil is when airtime that we have lost count of is an hour old.
	muteUntil time.Time
}

func (n *Node) openRadio() error {
	state, err := n.store.State()
	if err != nil {
		return err
	}
	r, l := n.cfg.Radio, &radioLink{node: n, done: make(chan struct{})}
	cfg := lora.Config{
		Radio:  radio.Config{Where: r.Where, Settings: r.LoRa, PowerDBm: r.PowerDBm},
		Secret: n.identity.invite.crewSecret(), Duty: r.Duty, MaxHops: r.MaxHops, Region: r.Region, HashSize: r.HashSize,
		Save: l.save, Logger: n.cfg.Logger,
	}
	if l.Transport, err = lora.New(cfg); err != nil {
		return invalid(err)
	}
	// The rest of the config is good, so now only the state can be at fault.
	cfg.State = state[radioStateName]
	if restored, err := lora.New(cfg); err == nil {
		l.Transport = restored
	} else {
		l.muteUntil = time.Now().Add(time.Hour)
		n.cfg.Logger.Warn("the radio will only listen for an hour, as the airtime that it has used is unknown", "err", err)
	}
	n.radio = l
	return nil
}

// Run ends as soon as the node is told to stop, while the driver can still save.
func (l *radioLink) Run(ctx context.Context, h transport.Handler) error {
	defer close(l.done)
	l.driving = ctx
	ctx, cancel := either(ctx, l.node.life)
	defer cancel()
	return l.Transport.Run(ctx, h)
}

// save comes before every transmission, so refusing it keeps the radio silent.
// It also leaves the damaged state in place, so a restart is no way round.
func (l *radioLink) save(state []byte) error {
	if time.Now().Before(l.muteUntil) {
		return fmt.Errorf("the last one was damaged, so to keep the duty limit it only listens until %s", l.muteUntil.UTC().Format(time.RFC3339))
	}
	return l.node.driver.Commit(l.driving, func() error {
		l.node.member.Put(radioStateName, state)
		return nil
	})
}
