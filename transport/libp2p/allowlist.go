package libp2p

import (
	"slices"
	"sync/atomic"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/libp2p/go-libp2p/core/peer"
)

// An allowList names the topics whose subscribers pubsub may remember, so that a stranger
// cannot fill our memory with others. Unlike pubsub's own, it can be changed.
type allowList struct{ sorted atomic.Pointer[[]string] }

func newAllowList(topics []string) *allowList {
	a := new(allowList)
	a.set(topics)
	return a
}

func (a *allowList) set(topics []string) { a.sorted.Store(new(slices.Sorted(slices.Values(topics)))) }

func (a *allowList) CanSubscribe(topic string) bool {
	_, found := slices.BinarySearch(*a.sorted.Load(), topic)
	return found
}

// FilterIncomingSubscriptions lets a peer leave any topic, as it may have been allowed once.
func (a *allowList) FilterIncomingSubscriptions(_ peer.ID, subs []*pb.RPC_SubOpts) ([]*pb.RPC_SubOpts, error) {
	return slices.DeleteFunc(slices.Clone(subs), func(s *pb.RPC_SubOpts) bool {
		return s.GetSubscribe() && !a.CanSubscribe(s.GetTopicid())
	}), nil
}

// subscribeGrafts takes a peer that grafts us on a topic to be on it. A peer names its topics
// only once, which may have been before we allowed this one. But it grafts us when we join.
func subscribeGrafts(_ peer.ID, rpc *pubsub.RPC) error {
	var implied []*pb.RPC_SubOpts
	for _, graft := range rpc.GetControl().GetGraft() {
		implied = append(implied, &pb.RPC_SubOpts{Topicid: graft.TopicID, Subscribe: new(true)})
	}
	rpc.Subscriptions = append(implied, rpc.Subscriptions...)
	return nil
}
