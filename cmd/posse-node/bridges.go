package main

import (
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/cot"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/guests/meshcore"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/guests/meshtastic"
	"github.com/posse-mesh/posse/node"
)

// bridges are what --guests, --meshtastic and --tak add to a node. Each may be nil.
type bridges struct {
	meshCore   *meshcore.Bridge
	meshtastic *meshtastic.Bridge
	tak        *cot.Server

	region string
	// crew is the node whose map TAK is shown. It is set before the bridges run.
	crew *node.Node
}

func (s settings) openBridges() (_ *bridges, err error) {
	b := &bridges{region: s.Region}
	switch {
	case s.Guests && s.Radio == "":
		return nil, errors.New("--guests needs --radio, which is how MeshCore guests are heard")
	case s.Meshtastic != "" && s.Meshtastic == s.Radio:
		return nil, errors.New("--meshtastic needs a radio of its own, not that of --radio")
	case s.Guests:
		b.meshCore = meshcore.New()
	}
	if s.Meshtastic != "" {
		if b.meshtastic, err = meshtastic.Open(s.Meshtastic); err != nil {
			return nil, err
		}
	}
	if s.TAK != "" {
		if b.tak, err = cot.Listen(string(s.TAK), func() cot.Snapshot { return snapshot(b.crew) }); err != nil {
			return nil, fmt.Errorf("%w; give --tak another address", err)
		}
	}
	return b, nil
}

func (b *bridges) close() {
	if b != nil && b.tak != nil {
		b.tak.Close()
	}
}

// addTo gives a node's config the bridges.
func (b *bridges) addTo(cfg node.Config) node.Config {
	if b.meshCore != nil {
		cfg.Bridges, cfg.Radio.Foreign = append(cfg.Bridges, b.meshCore), b.meshCore
	}
	if b.meshtastic != nil {
		cfg.Bridges = append(cfg.Bridges, b.meshtastic)
	}
	if b.tak != nil {
		cfg.Bridges = append(cfg.Bridges, b.tak)
	}
	return cfg
}

func (b *bridges) takAddr() net.Addr {
	if b.tak == nil {
		return nil
	}
	return b.tak.Addr()
}

// links returns what guests scan.
func (b *bridges) links(n *node.Node, dir dataDir) api.GuestLinks {
	keys, region := n.GuestKeys(bridge.MeshCore), b.region
	if invite, err := node.ReadInvite(string(dir)); err == nil && region == "" {
		region = invite.Region
	}
	return api.GuestLinks{
		MeshCoreChannel:   meshcore.ChannelLink(keys, "posse", region),
		MeshCoreContact:   meshcore.ContactLink(keys, fmt.Sprintf("posse via %.20s", n.Status().Name)),
		MeshtasticChannel: b.meshtastic.ChannelLink(n.GuestKeys(bridge.Meshtastic)),
	}
}

// probe says how the bridges would do on a stopped node, given its keys for Meshtastic.
func (b *bridges) probe(ctx context.Context, keys bridge.Keys) (all []api.Bridge) {
	for _, each := range b.addTo(node.Config{}).Bridges {
		status := each.Status()
		if radio, ok := each.(*meshtastic.Bridge); ok {
			status = radio.Probe(ctx, keys)
		}
		all = append(all, api.BridgeOf(each.Medium().Network, status))
	}
	return all
}
