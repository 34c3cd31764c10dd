package libp2p

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/transport"
)

// A crew is a topic that a node is on.
type crew struct {
	*pubsub.Topic
	gate *gate
	life context.Context // ends when the node leaves the crew
	end  context.CancelFunc
}

// crews are those that a node is on now.
type crews struct {
	mu      sync.Mutex
	byTopic map[string]*crew
}

func newCrews() *crews { return &crews{byTopic: map[string]*crew{}} }

func (cs *crews) add(c *crew) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byTopic[c.String()] = c
}

func (cs *crews) remove(c *crew) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.byTopic, c.String())
}

// find returns the crew of a topic, or nil.
func (cs *crews) find(topic string) *crew {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.byTopic[topic]
}

// topics returns their topics, sorted.
func (cs *crews) topics() []string {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.Sorted(maps.Keys(cs.byTopic))
}

// join puts a crew's gate on its topic. For a member, open then opens each
// envelope into the message's ValidatorData; for a hub it is nil.
func (n *node) join(topic string, open func(*pubsub.Message) Drop) (*crew, error) {
	key, err := parseTopic(topic)
	if err != nil {
		return nil, err
	}
	g := newGate(key)
	validate := func(_ context.Context, via peer.ID, m *pubsub.Message) pubsub.ValidationResult {
		if via == n.host.ID() {
			return pubsub.ValidationAccept
		}
		drop := g.admit(m.GetData(), m.GetFrom())
		// Every honest neighbour keeps a gate too, so it is to blame for what
		// ours refuses. But it may have restarted, and not know a replay.
		blame := drop != kept && drop != DropReplay
		if drop == kept && open != nil {
			drop = open(m)
		}
		if drop == kept {
			n.tally.framesIn.Add(1)
			return pubsub.ValidationAccept
		}
		n.tally.drop(drop)
		if blame {
			return pubsub.ValidationReject
		}
		return pubsub.ValidationIgnore
	}
	if err := n.gossip.RegisterTopicValidator(topic, validate, pubsub.WithValidatorInline(true)); err != nil {
		return nil, err
	}
	joined, err := n.gossip.Join(topic)
	if err != nil {
		return nil, errors.Join(err, n.gossip.UnregisterTopicValidator(topic))
	}
	c := &crew{Topic: joined, gate: g}
	c.life, c.end = context.WithCancel(n.life)
	n.crews.add(c)
	n.giveBack(func() { _ = n.leave(c) })
	return c, nil
}

// leave undoes join. The crew's subscriptions and relays must have been cancelled.
func (n *node) leave(c *crew) error {
	n.crews.remove(c)
	c.end()
	return errors.Join(c.Close(), n.gossip.UnregisterTopicValidator(c.String()))
}

// subscribe returns the envelopes of others that have been opened on a topic.
func (n *node) subscribe(topic *pubsub.Topic) (*pubsub.Subscription, error) {
	n.closing.Lock()
	defer n.closing.Unlock()
	if err := n.life.Err(); err != nil {
		return nil, err
	}
	sub, err := topic.Subscribe(
		pubsub.WithBufferSize(queueLen),
		pubsub.WithMessageFilter(func(m *pubsub.Message) bool {
			_, opened := m.ValidatorData.(*transport.Frame)
			return opened
		}),
	)
	if err == nil {
		n.giveBack(sub.Cancel)
	}
	return sub, err
}
