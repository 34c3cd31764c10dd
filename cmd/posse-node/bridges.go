package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/cot"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/guests/meshcore"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/guests/meshtastic"
	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/lora"
)

// bridgeFlags has a flag for each network that guests can be on.
type bridgeFlags struct {
	Guests     bool     `group:"Guests" help:"Bridge to volunteers with stock MeshCore radios, through the radio of --radio."`
	Meshtastic string   `group:"Guests" placeholder:"WHERE" predictor:"file" help:"Bridge to volunteers with stock Meshtastic radios, through such a radio at a serial port or tcp://HOST[:PORT] (default port: 4403)."`
	TAK        hostPort `group:"Guests" name:"tak" placeholder:"ADDR" help:"Bridge to volunteers with TAK apps, which connect to this HOST:PORT, such as :8087. It is plain TCP, with no encryption."`
}

// bridges are those that the flags ask for. The zero value has none.
type bridges struct {
	all    []bridge.Bridge
	region string
	// crew is the node whose map TAK is shown. It is set before the bridges run.
	crew *node.Node
}

// open opens a bridge for each flag that is given. Even if it fails, those that it has opened must be closed.
func (b *bridges) open(s settings) error {
	b.region = s.Region
	if s.Guests {
		if s.Radio == "" {
			return errors.New("--guests needs --radio, which is how MeshCore guests are heard")
		}
		b.all = append(b.all, meshcore.New())
	}
	if s.Meshtastic != "" {
		if s.Meshtastic == s.Radio {
			return errors.New("--meshtastic needs a radio of its own, not that of --radio")
		}
		radio, err := meshtastic.Open(s.Meshtastic)
		if err != nil {
			return err
		}
		b.all = append(b.all, radio)
	}
	if s.TAK != "" {
		server, err := cot.Listen(string(s.TAK), func() cot.Snapshot { return snapshot(b.crew) })
		if err != nil {
			return fmt.Errorf("%w; give --tak another address", err)
		}
		b.all = append(b.all, server)
	}
	return nil
}

func (b *bridges) close() {
	for _, each := range b.all {
		if closer, ok := each.(io.Closer); ok {
			closer.Close()
		}
	}
}

// bridgeOf returns the bridge that is a T, or nil.
func bridgeOf[T any](b *bridges) (none T) {
	for _, each := range b.all {
		if found, ok := each.(T); ok {
			return found
		}
	}
	return none
}

// addTo gives a node's config the bridges, one of which may share its radio.
func (b *bridges) addTo(cfg node.Config) node.Config {
	cfg.Bridges, cfg.Radio.Foreign = b.all, bridgeOf[lora.Foreign](b)
	return cfg
}

// takAddr returns where TAK apps connect, or nil.
func (b *bridges) takAddr() net.Addr {
	if server := bridgeOf[*cot.Server](b); server != nil {
		return server.Addr()
	}
	return nil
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
		MeshtasticChannel: bridgeOf[*meshtastic.Bridge](b).ChannelLink(n.GuestKeys(bridge.Meshtastic)),
	}
}

// A prober is a bridge that can try its setup without running.
type prober interface {
	Probe(context.Context, bridge.Keys) bridge.Status
}

var _ prober = (*meshtastic.Bridge)(nil)

// probe says how the bridges would do on a stopped node that has these keys.
func (b *bridges) probe(ctx context.Context, keys map[bridge.Network]bridge.Keys) (all []api.Bridge) {
	for _, each := range b.all {
		network, status := each.Medium().Network, each.Status()
		if p, ok := each.(prober); ok {
			status = p.Probe(ctx, keys[network])
		}
		all = append(all, api.BridgeOf(network, status))
	}
	return all
}
