package libp2p

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/libp2p/go-libp2p/core/peer"
)

// maxOtherTopics is how many of a peer's topics are remembered that are not ours. At the cap
// the oldest is forgotten.
const maxOtherTopics = 32

// An allowList says which subscriptions pubsub may remember, so that a stranger cannot fill
// our memory. Those to our own topics pass, and so do each peer's last few to other crews':
// a peer names a topic only once, and may follow a handover before we do.
type allowList struct {
	sorted atomic.Pointer[[]string]

	mu     sync.Mutex
	others map[peer.ID][]string // oldest first
}

func newAllowList(topics []string) *allowList {
	a := &allowList{others: map[peer.ID][]string{}}
	a.set(topics)
	return a
}

func (a *allowList) set(topics []string) { a.sorted.Store(new(slices.Sorted(slices.Values(topics)))) }

func (a *allowList) CanSubscribe(topic string) bool {
	_, found := slices.BinarySearch(*a.sorted.Load(), topic)
	return found
}

// FilterIncomingSubscriptions lets a peer leave any topic, as it may have been allowed once.
func (a *allowList) FilterIncomingSubscriptions(from peer.ID, subs []*pb.RPC_SubOpts) (passed []*pb.RPC_SubOpts, _ error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	others := a.others[from]
	for _, s := range subs {
		topic := s.GetTopicid()
		others = slices.DeleteFunc(others, func(other string) bool { return other == topic })
		if s.GetSubscribe() && !a.CanSubscribe(topic) {
			if CheckTopic(topic) != nil {
				continue
			}
			others = append(others, topic)
		}
		passed = append(passed, s)
		if len(others) > maxOtherTopics {
			if oldest := others[0]; !a.CanSubscribe(oldest) {
				passed = append(passed, &pb.RPC_SubOpts{Topicid: &oldest, Subscribe: new(false)})
			}
			others = slices.Delete(others, 0, 1)
		}
	}
	a.others[from] = others
	return passed, nil
}

// prune forgets the peers that have gone, as pubsub has.
func (a *allowList) prune(connected func(peer.ID) bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	maps.DeleteFunc(a.others, func(p peer.ID, _ []string) bool { return !connected(p) })
}

// subscribeGrafts takes a peer that grafts us on a topic to be on it. A hub may have named
// more topics than we remember, but it grafts us when we join one.
func subscribeGrafts(rpc *pubsub.RPC) {
	var implied []*pb.RPC_SubOpts
	for _, graft := range rpc.GetControl().GetGraft() {
		implied = append(implied, &pb.RPC_SubOpts{Topicid: graft.TopicID, Subscribe: new(true)})
	}
	rpc.Subscriptions = append(implied, rpc.Subscriptions...)
}
