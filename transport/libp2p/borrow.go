package libp2p

import (
	"context"
	"errors"
	"slices"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/protocol"
)

const (
	// meshWait is how long a router that we cannot trace may take to begin forwarding to
	// a new neighbour: two of gossipsub's default heartbeats.
	meshWait = 2 * time.Second
	// partingWait is how long peers are given to notice that our router has gone.
	partingWait = 500 * time.Millisecond
)

func (cfg Config) checkHost() error {
	switch {
	case cfg.Host == nil && cfg.PubSub != nil:
		return errors.New("a PubSub needs the Host that it runs on")
	case cfg.Host == nil:
		return nil
	case cfg.Key != nil || len(cfg.Listen) > 0 || cfg.LAN:
		return errors.New("a Host has its own identity and addresses, so Key, Listen and LAN must not be set")
	case cfg.PubSub == nil && slices.ContainsFunc(cfg.Host.Mux().Protocols(), isGossip):
		return errors.New("the Host runs a pubsub router already, and can have only one: give it as PubSub " +
			"(for two crews on one Host, start a router first and give it to both)")
	}
	return nil
}

func isGossip(id protocol.ID) bool { return slices.Contains(pubsub.GossipSubDefaultProtocols, id) }

// borrowHost is makeHost for the caller's host. We watch none of its connections, and
// so ping none and close none.
func (n *node) borrowHost(cfg nodeConfig) (err error) {
	n.host, n.gossip, n.borrowed = cfg.host, cfg.gossip, true
	if n.borrowedRouter = n.gossip != nil; n.borrowedRouter {
		return nil
	}
	// The router outlives the node, so that leaving the topic takes its tags off the host's peers.
	routing, stop := context.WithCancel(context.Background())
	n.undo = append(n.undo, func() error {
		stop()
		removeRouter(n.host)
		return nil
	})
	n.gossip, err = n.newGossip(routing, cfg.mesh)
	return err
}

// implySubscription takes a peer that sends us a message to be on its topic. Pubsub forgets
// a peer's topics when its stream to the peer dies, and we cannot hang up to hear them again.
func implySubscription(rpc *pubsub.RPC) {
	if messages := rpc.GetPublish(); len(messages) > 0 && len(rpc.GetSubscriptions()) == 0 {
		rpc.Subscriptions = []*pb.RPC_SubOpts{{Topicid: messages[0].Topic, Subscribe: new(true)}}
	}
}

// removeRouter takes away what a router that has stopped leaves on its host. Peers would
// go on writing to its streams, and not to those of the next.
func removeRouter(h host.Host) {
	for _, id := range pubsub.GossipSubDefaultProtocols {
		h.RemoveStreamHandler(id)
	}
	var wait time.Duration
	for _, c := range h.Network().Conns() {
		for _, s := range c.GetStreams() {
			if isGossip(s.Protocol()) {
				_, wait = s.Reset(), partingWait
			}
		}
	}
	// A peer forgets our topics when it sees its stream end, and is told them only once
	// on a stream. So the next router had better not speak before then.
	time.Sleep(wait)
}

// followTopic stands in for the tracer on the caller's router, until the node leaves the crew.
func (n *node) followTopic(c *crew) error {
	events, err := c.EventHandler()
	if err != nil {
		return err
	}
	c.undo = append(c.undo, events.Cancel)
	go func() {
		for {
			event, err := events.NextPeerEvent(c.life)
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
