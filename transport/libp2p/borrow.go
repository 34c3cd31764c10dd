package libp2p

import (
	"context"
	"errors"
	"slices"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/protocol"
)

// meshWait is how long a router that we cannot trace may take to begin forwarding to
// a new neighbour: two of gossipsub's default heartbeats.
const meshWait = 2 * time.Second

func (cfg Config) checkHost() error {
	switch {
	case cfg.Host == nil && cfg.PubSub != nil:
		return errors.New("a PubSub needs the Host that it runs on")
	case cfg.Host == nil:
		return nil
	case cfg.Key != nil || len(cfg.Listen) > 0 || cfg.LAN:
		return errors.New("a Host has its own identity and addresses, so Key, Listen and LAN must not be set")
	case cfg.PubSub == nil && slices.ContainsFunc(cfg.Host.Mux().Protocols(), isGossip):
		return errors.New("the Host runs a pubsub router already, and can have only one: give it as PubSub")
	}
	return nil
}

func isGossip(id protocol.ID) bool { return slices.Contains(pubsub.GossipSubDefaultProtocols, id) }

// borrowHost is makeHost for the caller's host. We watch none of its connections, and
// so ping none and close none.
func (n *node) borrowHost(cfg nodeConfig) (err error) {
	n.host, n.gossip, n.borrowed = cfg.host, cfg.gossip, true
	if n.gossip != nil {
		return nil
	}
	// The router outlives the node, so that leaving the topic takes its tags off the host's peers.
	routing, stop := context.WithCancel(context.Background())
	n.giveBack(func() {
		stop()
		removeRouter(n.host)
	})
	n.gossip, err = newGossip(routing, n.host, cfg.topics, cfg.mesh, n.tracer)
	return err
}

// giveBack has a borrowed host restored by f when the node closes. Our own is simply closed.
func (n *node) giveBack(f func()) {
	if n.borrowed {
		n.undo = append(n.undo, func() error { f(); return nil })
	}
}

// removeRouter takes away what a router that has stopped leaves on its host. Peers would
// go on writing to its streams, and not to those of the next.
func removeRouter(h host.Host) {
	for _, id := range pubsub.GossipSubDefaultProtocols {
		h.RemoveStreamHandler(id)
	}
	for _, c := range h.Network().Conns() {
		for _, s := range c.GetStreams() {
			if isGossip(s.Protocol()) {
				_ = s.Reset()
			}
		}
	}
}

// followTopic stands in for the tracer on the caller's router, until the node closes.
func (n *node) followTopic(topic *pubsub.Topic) error {
	events, err := topic.EventHandler()
	if err != nil {
		return err
	}
	n.giveBack(events.Cancel)
	go func() {
		for {
			event, err := events.NextPeerEvent(n.life)
			if err != nil {
				return
			}
			if n.changed.raise(); event.Type == pubsub.PeerJoin {
				time.AfterFunc(meshWait, n.meshed.raise)
			}
		}
	}()
	return nil
}
