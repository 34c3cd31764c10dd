package libp2p

import (
	"testing"
	"time"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/libp2p/go-libp2p/core/host"
	"github.com/libp2p/go-libp2p/core/network"
	"github.com/libp2p/go-libp2p/core/peer"
	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// A stranger is a plain gossipsub node that knows the topic's name.
type stranger struct {
	host  host.Host
	topic *pubsub.Topic
	sub   *pubsub.Subscription
}

func newStranger(t *testing.T, to multiaddr.Multiaddr) *stranger {
	h, err := newHost(nil, meter{tally: newTally(), watch: newWatch(calm)})
	require.NoError(t, err)
	t.Cleanup(func() { h.Close() })
	ps, err := pubsub.NewGossipSub(t.Context(), h, pubsub.WithFloodPublish(true), pubsub.WithPeerOutboundQueueSize(queueLen))
	require.NoError(t, err)
	s := &stranger{host: h}
	s.topic, err = ps.Join(Topic(secret))
	require.NoError(t, err)
	s.sub, err = s.topic.Subscribe()
	require.NoError(t, err)
	require.NoError(t, h.Connect(t.Context(), *must(peer.AddrInfoFromP2pAddr(to))))
	eventually(t, "on the topic", func() bool { return len(s.topic.ListPeers()) > 0 })
	return s
}

func TestReplayChangesNothing(t *testing.T) {
	t.Parallel()
	a := start(t, Config{Secret: secret, Key: key(1)}, calm)
	b := dialling(t, a.Addrs()...)
	tap, s := newStranger(t, a.Addrs()[0]), newStranger(t, b.Addrs()[0])
	eventually(t, "linked", func() bool { return len(a.Status().Neighbours) == 2 })
	a.send(transport.Frame{From: "ana", Data: []byte("at the hut")})
	recorded, err := tap.sub.Next(t.Context())
	require.NoError(t, err)
	assert.NotContains(t, string(recorded.Data), "at the hut")
	eventually(t, "it arrives", func() bool { return b.heardFrom("ana") })

	// Under the stranger's own identity.
	require.NoError(t, s.topic.Publish(t.Context(), recorded.Data))
	eventually(t, "counted", func() bool { return b.Status().Drops[DropForeign] == 1 })

	// Under the author's, in a message that is not in pubsub's seen cache.
	asAuthor := pubsub.WithSecretKeyAndPeerId(must(identity(key(1))), author(t, 1))
	require.NoError(t, s.topic.Publish(t.Context(), recorded.Data, asAuthor))
	eventually(t, "counted", func() bool { return b.Status().Drops[DropReplay] == 1 })
	assert.Len(t, b.heard(), 1)
}

func TestHubForwardsNothingOfAStrangers(t *testing.T) {
	t.Parallel()
	hub := startHub(t, HubConfig{}, calm)
	a, b := dialling(t, hub.Addrs()...), dialling(t, hub.Addrs()...)
	talk(t, a, b)

	s := newStranger(t, hub.Addrs()[0])
	foreign, _ := newSealer(otherSecret, s.host.ID()).seal(transport.Frame{From: "eve"})
	for _, data := range [][]byte{foreign, {version + 1}, {version, 0}} {
		require.NoError(t, s.topic.Publish(t.Context(), data))
	}
	eventually(t, "counted", func() bool { return len(refusals(hub.Status())) == 3 })
	assert.Equal(t, map[Drop]uint64{DropForeign: 1, DropVersion: 1, DropMalformed: 1}, refusals(hub.Status()))

	for range maxRefusals {
		require.NoError(t, s.topic.Publish(t.Context(), foreign))
	}
	eventually(t, "the hub hangs up", func() bool { return len(s.host.Network().Peers()) == 0 })
	talk(t, a, b)
	assert.Empty(t, refusals(a.Status()))
}

func TestPeerThatDoesNotReadIsDropped(t *testing.T) {
	t.Parallel()
	a := dialling(t)
	s := newStranger(t, a.Addrs()[0])
	eventually(t, "linked", func() bool { return len(a.Status().Neighbours) == 1 })

	// Stand in for the megabytes: the tracer is told that they were queued.
	rpc := new(pubsub.RPC)
	rpc.Publish = []*pb.Message{{Data: make([]byte, maxBacklog/2)}}
	for range 3 {
		a.node.SendRPC(rpc, s.host.ID())
		a.node.SendRPCCompleted(rpc, s.host.ID(), 0)
	}
	time.Sleep(2 * calm.tick)
	require.Equal(t, network.Connected, a.node.host.Network().Connectedness(s.host.ID()), "it has kept up so far")
	for range 3 {
		a.node.SendRPC(rpc, s.host.ID())
	}
	eventually(t, "we hang up", func() bool { return len(s.host.Network().Peers()) == 0 })
}

func TestSilentDropsAreCounted(t *testing.T) {
	t.Parallel()
	tr := tracer{tally: newTally(), watch: newWatch(calm)}
	rpc := new(pubsub.RPC)
	tr.DropRPC(rpc, "") // Gossip alone is no frame.
	rpc.Publish = make([]*pb.Message, 2)
	tr.DropRPC(rpc, "")
	tr.RejectMessage(new(pubsub.Message), pubsub.RejectValidationQueueFull)
	tr.RejectMessage(new(pubsub.Message), pubsub.RejectInvalidSignature)
	tr.UndeliverableMessage(nil)
	assert.Equal(t, map[Drop]uint64{DropSendQueue: 2, DropCheckQueue: 1, DropForeign: 1, DropReceiveQueue: 1}, tr.tally.status().Drops)
}
