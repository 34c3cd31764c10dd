package node

import (
	"context"
	"fmt"

	"github.com/posse-mesh/posse/internal/ownlink"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/libp2p"
)

// openLinks returns the node's links. The place of each in the list is its id.
func (n *Node) openLinks(radioState []byte) (links []transport.Transport, _ error) {
	if n.cfg.Offline {
		return nil, nil
	}
	add := func(t transport.Transport) mvds.LinkID {
		links = append(links, t)
		return mvds.LinkID(len(links) - 1)
	}
	if !n.cfg.NoIP {
		if err := n.openIP(); err != nil {
			return nil, err
		}
		n.ip.id = add(n.ip)
	}
	if n.cfg.Radio.Where != "" {
		if err := n.openRadio(radioState); err != nil {
			return nil, err
		}
		n.radio.id = add(n.radio)
	}
	for i, t := range n.cfg.Links {
		sealed, err := ownlink.New(t, n.identity.keyring.Secret)
		if err != nil {
			return nil, invalid(fmt.Errorf("link %d cannot be used: %w", i, err))
		}
		l := &ownLink{Link: sealed, place: i, notices: &n.notices}
		l.id = add(l)
		n.own = append(n.own, l)
	}
	return links, nil
}

// rekey is [crew.Config.OnSecrets].
func (n *Node) rekey(current transport.Secret, former ...transport.Secret) {
	if n.ip != nil {
		n.ip.Rekey(current, former...)
	}
	if n.radio != nil {
		n.radio.Rekey(current, former...)
	}
	for _, l := range n.own {
		l.Rekey(current, former...)
	}
}

type ipLink struct {
	*libp2p.Transport
	id mvds.LinkID
}

func (n *Node) openIP() (err error) {
	cfg := libp2p.Config{Secret: n.identity.keyring.Secret, Host: n.cfg.Host, PubSub: n.cfg.PubSub, LAN: n.cfg.LAN, Logger: n.cfg.Logger}
	if cfg.Host == nil {
		cfg.Key = n.identity.key()
	}
	if cfg.Listen, err = parseAddrs("listen", n.cfg.Listen); err != nil {
		return err
	}
	if cfg.Peers, err = parsePeers("peer", n.cfg.Peers); err != nil {
		return err
	}
	t, err := libp2p.New(cfg)
	if err != nil && (cfg.Host != nil || cfg.PubSub != nil) {
		return invalid(err) // Nothing was bound, so the fault is in what we were given.
	} else if err != nil {
		return err
	}
	n.ip, n.opened = &ipLink{Transport: t}, append(n.opened, t)
	return nil
}

// ownLink is one of [Config.Links], sealed.
type ownLink struct {
	*ownlink.Link
	id      mvds.LinkID
	place   int // in Config.Links
	notices *notices
}

// Run keeps a failure from the driver, which would stop every other link too.
func (l *ownLink) Run(ctx context.Context, h transport.Handler) error {
	if err := l.Link.Run(ctx, h); err != nil {
		l.notices.add(fmt.Sprintf("Link %d has ended, and the node goes on without it: %v.", l.place, err))
	}
	return nil
}
