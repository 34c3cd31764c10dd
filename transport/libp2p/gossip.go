package libp2p

import (
	"context"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/libp2p/go-libp2p/gologshim"
)

// maxMessage has room for an envelope, and pubsub's fields around it. It must
// be the same everywhere: a message over the receiver's limit ends the stream.
const maxMessage = maxEnvelope + 1024

// memberMesh is gossipsub's own mesh, except that nobody is turned away from
// it. Crews are often stars, and a member refused by its only neighbour would
// get frames late and by chance.
func memberMesh() pubsub.GossipSubParams {
	p := pubsub.DefaultGossipSubParams()
	p.Dhi = maxConns
	// A new neighbour is forwarded nothing until a heartbeat, and every frame
	// stays in memory for two.
	p.HeartbeatInterval = 250 * time.Millisecond
	p.HistoryLength, p.HistoryGossip = 2, 1
	p.SlowHeartbeatWarning = 1
	return p
}

// hubMesh takes in every neighbour, or two busy hubs would not pick each other.
func hubMesh() pubsub.GossipSubParams {
	p := memberMesh()
	p.Dlo, p.D = maxConns, maxConns
	p.UnsubscribeBackoff = time.Second // A crew that was dropped by mistake is soon served again.
	return p
}

// newGossip starts a router. Messages keep pubsub's default ID and signature:
// a content hash would swallow retransmissions, and the gate needs the author.
func (n *node) newGossip(ctx context.Context, mesh pubsub.GossipSubParams) (*pubsub.PubSub, error) {
	return pubsub.NewGossipSub(ctx, n.host,
		pubsub.WithLogger(gologshim.Logger("pubsub")),
		pubsub.WithGossipSubParams(mesh),
		pubsub.WithFloodPublish(true), // Our own frames do not wait for the mesh.
		pubsub.WithMaxMessageSize(maxMessage),
		pubsub.WithPeerOutboundQueueSize(queueLen),
		pubsub.WithValidateQueueSize(queueLen),
		pubsub.WithValidateWorkers(1), // Frames stay in order.
		pubsub.WithSubscriptionFilter(n.allowed),
		pubsub.WithAppSpecificRpcInspector(n.inspect),
		pubsub.WithRawTracer(n.tracer),
	)
}

// inspect amends each RPC before the router reads it.
func (n *node) inspect(from peer.ID, rpc *pubsub.RPC) error {
	if n.borrowed {
		implySubscription(rpc)
	}
	subscribeGrafts(rpc)
	n.rationFormer(from, rpc)
	return nil
}
