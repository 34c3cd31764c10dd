package libp2p

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"testing"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/multiformats/go-multiaddr"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/hubstate/leadtest"
	"github.com/posse-mesh/posse/transport"
)

const lead leadtest.Lead = 1

var first, second = transport.Secret{Key: secret}, transport.Secret{ID: 1, Key: lead.Secret(1)}

func (m *member) follow() { m.Rekey(second, first) }

func (m *member) await(t *testing.T, from transport.PeerID) transport.Frame {
	t.Helper()
	eventually(t, "a frame comes from "+string(from), func() bool { return m.heardFrom(from) })
	heard := m.heard()
	return heard[slices.IndexFunc(heard, func(f transport.Frame) bool { return f.From == from })]
}

// followed starts a member that has followed before it runs.
func followed(t *testing.T, cfg Config) *member {
	t.Helper()
	cfg.Secret = secret
	tr, err := newTransport(cfg, calm)
	require.NoError(t, err)
	m := &member{Transport: tr}
	m.follow()
	m.stop = background(t, func(ctx context.Context) error { return tr.Run(ctx, m) })
	return m
}

func TestAStragglerIsHeardAndAnsweredButReadsNothingNew(t *testing.T) {
	t.Parallel()
	routed := appHost(t)
	for name, cfg := range map[string]Config{"own": {}, "borrowed host": {Host: appHost(t)}, "borrowed router": {Host: routed, PubSub: appRouter(t, routed)}} {
		t.Run(name, func(t *testing.T) {
			cfg.Secret = secret
			m := start(t, cfg, calm)
			straggler := dialling(t, m.Addrs()...)
			talk(t, m, straggler)
			m.send(transport.Frame{From: "last"})
			straggler.await(t, "last") // No probe is left to be pulled.
			link := m.node.host.Network().Conns()

			m.follow()
			assert.Empty(t, m.Status().Neighbours)
			m.send(
				transport.Frame{From: "new", Secret: second.ID, Far: true},
				transport.Frame{From: "near", Secret: first.ID},
				transport.Frame{From: "unknown", Secret: 7, Far: true},
				transport.Frame{From: "handover", Secret: first.ID, Far: true},
			)
			straggler.await(t, "handover")
			for _, from := range []transport.PeerID{"new", "near", "unknown"} {
				assert.False(t, straggler.heardFrom(from), from)
			}
			assert.Equal(t, map[Drop]uint64{DropFormer: 2}, refusals(m.Status()))
			straggler.send(transport.Frame{From: "sos"})
			assert.Equal(t, first.ID, m.await(t, "sos").Secret)
			for _, addressable := range []*sync.Map{&m.addressable, &straggler.addressable} {
				for _, from := range []transport.PeerID{"sos", "handover"} {
					said, _ := addressable.Load(from)
					assert.NotEqual(t, true, said, from)
				}
			}

			ups := m.ups.Load()
			eventually(t, "the new topic is heard of", func() bool { return len(straggler.node.gossip.ListPeers(Topic(second.Key))) == 1 })
			straggler.Rekey(transport.Secret{ID: 5, Key: second.Key}, first)
			straggler.send(transport.Frame{From: "at once", Secret: 5})
			assert.Equal(t, second.ID, m.await(t, "at once").Secret)
			eventually(t, "the handler is told", func() bool { return m.ups.Load() > ups })
			m.send(transport.Frame{From: "welcome", Secret: second.ID})
			assert.EqualValues(t, 5, straggler.await(t, "welcome").Secret)
			assert.Equal(t, link, m.node.host.Network().Conns())

			m.Rekey(second)
			eventually(t, "the first topic is left", func() bool { return len(straggler.node.gossip.ListPeers(Topic(secret))) == 0 })
			assert.NotContains(t, m.node.host.Mux().Protocols(), crewProtocol(Topic(secret)))
		})
	}
}

// A rekeying handler follows inside Pull, under the lock that its other methods take.
type rekeying struct{ *member }

func (r rekeying) Pull(room transport.Room) (transport.Frame, bool) {
	f, ok := r.member.Pull(room)
	if ok && f.Secret == second.ID {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.follow()
	}
	return f, ok
}

func TestTheFrameThatIsPulledWithARekeyArrives(t *testing.T) {
	t.Parallel()
	ahead := followed(t, Config{})
	tr, err := newTransport(Config{Secret: secret, Peers: ahead.Addrs()}, calm)
	require.NoError(t, err)
	m := &member{Transport: tr}
	background(t, func(ctx context.Context) error { return tr.Run(ctx, rekeying{m}) })
	eventually(t, "the new topic is heard of", func() bool { return len(m.node.gossip.ListPeers(Topic(second.Key))) == 1 })
	m.send(transport.Frame{From: "ana", Secret: second.ID})
	assert.Equal(t, second.ID, ahead.await(t, "ana").Secret)
}

func TestTwentyMembersFollowAtOnce(t *testing.T) {
	t.Parallel()
	for _, through := range []string{"a hub", "a member"} {
		t.Run(through, func(t *testing.T) {
			var crew []*member
			var hub *Hub
			var centre []multiaddr.Multiaddr
			if through == "a hub" {
				hub = startHub(t, HubConfig{}, calm)
				centre = hub.Addrs()
			} else {
				crew = append(crew, dialling(t))
				centre = crew[0].Addrs()
			}
			for len(crew) < 20 {
				crew = append(crew, dialling(t, centre...))
			}
			var all sync.WaitGroup
			for _, m := range crew {
				eventually(t, "linked", func() bool { return len(m.Status().Neighbours) > 0 })
			}
			for _, m := range crew {
				all.Go(m.follow)
				if hub != nil {
					report(t, m, lead.Report(lead.Handover(1)))
				}
			}
			all.Wait()

			// Each speaks only when it is told of a neighbour, or hears someone new, as sync does.
			name := func(i int) transport.PeerID { return transport.PeerID(fmt.Sprint("m", i)) }
			spoke := make([]int, len(crew))
			eventually(t, "all hear all", func() bool {
				done := true
				for i, m := range crew {
					known := 0
					for j := range crew {
						if m.heardFrom(name(j)) {
							known++
						}
					}
					if news := known + int(m.ups.Load()); news > spoke[i] {
						spoke[i] = news
						m.send(transport.Frame{From: name(i), Secret: second.ID})
					}
					done = done && known == len(crew)-1
				}
				return done
			})
		})
	}
}

func TestAFloodUnderAFormerTopicLeavesTheCurrentOneWorking(t *testing.T) {
	t.Parallel()
	hub := followedHub(t, HubConfig{})
	a, b := followed(t, Config{Peers: hub.Addrs()}), followed(t, Config{Peers: hub.Addrs()})
	talkUnder(t, second.ID, a, b)
	removed, straggler := dialling(t, hub.Addrs()[0], a.Addrs()[0]), dialling(t, hub.Addrs()...)
	eventually(t, "linked", func() bool { return len(removed.Status().Neighbours) == 2 })
	talk(t, removed, straggler)
	links := slices.Concat(hub.connsTo(a), hub.connsTo(b))

	const rounds, each = 20, 150
	for i := range rounds {
		removed.send(slices.Repeat([]transport.Frame{{From: "eve", Data: make([]byte, 1000)}}, each)...)
		name := transport.PeerID(fmt.Sprint("news ", i))
		b.send(transport.Frame{From: name, Secret: second.ID})
		a.await(t, name)
	}
	eventually(t, "most is turned away", func() bool {
		return min(hub.Status().Drops[DropFormer], a.Status().Drops[DropFormer]) > rounds*each/2
	})
	straggler.send(transport.Frame{From: "sos"})
	b.await(t, "sos")
	assert.Less(t, len(b.heard()), rounds*each/2)
	assert.Zero(t, hub.Status().Drops[DropCheckQueue])
	assert.Equal(t, links, slices.Concat(hub.connsTo(a), hub.connsTo(b)))
}

func TestStragglersWhoAddressEachOtherFallBackToGossip(t *testing.T) {
	t.Parallel()
	hub := followedHub(t, HubConfig{})
	a, b := dialling(t, hub.Addrs()...), dialling(t, hub.Addrs()...)
	talk(t, a, b)
	b.send(transport.Frame{From: "ben"})
	a.await(t, "ben")
	eventually(t, "it arrives", func() bool {
		a.send(transport.Frame{From: "ana", To: "ben"})
		return b.heardFrom("ana")
	})
	assert.Empty(t, b.await(t, "ana").To)
}

func TestARationHoldsEachSenderAndAll(t *testing.T) {
	t.Parallel()
	r := newRation(rationTerms{least: 10, each: flow{0, 30}, all: flow{0, 50}})
	assert.Equal(t, []bool{true, true, false}, []bool{r.take("eve", 20), r.take("eve", 1), r.take("eve", 1)})
	assert.Equal(t, []bool{true, true, false}, []bool{r.take("ana", 1), r.take("ben", 1), r.take("cat", 1)})
}

func TestOnlyAPeersLastFewOtherTopicsAreRemembered(t *testing.T) {
	t.Parallel()
	a, on := newAllowList([]string{Topic(secret)}), map[string]bool{}
	topics := []string{Topic(secret), "no crew's"}
	for i := range 2 * maxOtherTopics {
		topics = append(topics, Topic([32]byte{0, byte(i)}))
	}
	var filter pubsub.SubscriptionFilter = a
	for _, topic := range topics {
		passed, err := filter.FilterIncomingSubscriptions("peer", []*pb.RPC_SubOpts{{Topicid: &topic, Subscribe: new(true)}})
		require.NoError(t, err)
		for _, s := range passed {
			on[s.GetTopicid()] = s.GetSubscribe()
		}
	}
	for i, topic := range topics {
		assert.Equal(t, i == 0 || i >= len(topics)-maxOtherTopics, on[topic], i)
	}
}
