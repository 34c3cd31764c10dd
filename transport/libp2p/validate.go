package libp2p

import (
	"slices"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	pb "github.com/libp2p/go-libp2p-pubsub/pb"
	"github.com/libp2p/go-libp2p/core/peer"
	"google.golang.org/protobuf/proto"

	"github.com/posse-mesh/posse/transport"
)

// rationFormer takes out of an RPC what exceeds the ration of a former topic. Pubsub checks
// all topics' messages in one queue, which a flood would fill before validate saw it.
func (n *node) rationFormer(via peer.ID, rpc *pubsub.RPC) {
	rpc.Publish = slices.DeleteFunc(rpc.Publish, func(m *pb.Message) bool {
		c := n.crews.find(m.GetTopic())
		return c != nil && !n.withinRation(c, via, m)
	})
}

// withinRation charges a message to its crew if that is a former one, and counts it if it is
// too much. The author may be forged, so each neighbour has an account of its own for it.
func (n *node) withinRation(c *crew, via peer.ID, m *pb.Message) bool {
	const longestID = 64
	author := m.GetFrom()[:min(len(m.GetFrom()), longestID)]
	if c.former() && !c.gossipRation.take(via+peer.ID(author), proto.Size(m)) {
		n.tally.drop(DropFormer)
		return false
	}
	return true
}

// validate says whether a message is to be passed on. A member also opens it into its inbox.
func (n *node) validate(c *crew, via peer.ID, m *pubsub.Message) pubsub.ValidationResult {
	if via == n.host.ID() {
		return pubsub.ValidationAccept
	}
	if n.borrowedRouter && !n.withinRation(c, via, m.Message) {
		return pubsub.ValidationIgnore
	}
	drop := c.gate.admit(m.GetData(), m.GetFrom())
	if blames(drop) {
		n.tally.drop(drop)
		return pubsub.ValidationReject
	}
	var frame transport.Frame
	if drop == kept && c.reader != nil {
		frame, drop = c.reader.open(m.GetData(), m.GetFrom(), everyone)
	}
	if drop != kept {
		n.tally.drop(drop)
		return pubsub.ValidationIgnore
	}
	c.routes.learnFromBroadcast(m.GetFrom(), via, m.GetData())
	n.accept(c, m.GetFrom())
	if c.reader == nil {
		return pubsub.ValidationAccept
	}
	queue, verdict := c.reader.inbox.current, pubsub.ValidationAccept
	if c.former() {
		queue, verdict = c.reader.inbox.former, pubsub.ValidationIgnore
	}
	if drop := c.reader.queue(frame, queue); drop != kept {
		n.tally.drop(drop)
	}
	return verdict
}
