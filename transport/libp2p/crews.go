package libp2p

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/transport"
)

// A crew is a topic that a node is on.
type crew struct {
	*pubsub.Topic
	tag              crewTag
	gate, directGate *gate // for gossip, and for addressed frames
	routes           *routes
	reader           *reader // nil on a hub

	frames atomic.Uint64 // accepted from others
	// members are those who have shown a pass, which is good for ever. At the cap the one
	// silent for longest is forgotten, until it speaks again.
	members *lru.Cache[peer.ID, struct{}]

	life context.Context // ends when the node leaves the crew
	end  context.CancelFunc
}

// crews are those that a node is on now.
type crews struct {
	lines lines
	first sync.Once // sets up what all the crews of our own host share

	mu      sync.Mutex
	byTopic map[string]*crew
	byTag   map[crewTag]*crew
}

func newCrews() *crews {
	return &crews{lines: lines{outboxes: map[line]*outbox{}}, byTopic: map[string]*crew{}, byTag: map[crewTag]*crew{}}
}

func (cs *crews) add(c *crew) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	cs.byTopic[c.String()], cs.byTag[c.tag] = c, c
}

func (cs *crews) remove(c *crew) {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	delete(cs.byTopic, c.String())
	delete(cs.byTag, c.tag)
}

// find returns the crew of a topic, or nil.
func (cs *crews) find(topic string) *crew {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.byTopic[topic]
}

// tagged returns the crew of a tag, or nil.
func (cs *crews) tagged(tag crewTag) *crew {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return cs.byTag[tag]
}

// topics returns their topics, sorted.
func (cs *crews) topics() []string {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.Sorted(maps.Keys(cs.byTopic))
}

// join puts a crew's gates on its topic and on the direct streams. A member's reader
// then opens what they admit; a hub has none.
func (n *node) join(topic string, r *reader) (*crew, error) {
	key, err := parseTopic(topic)
	if err != nil {
		return nil, err
	}
	c := &crew{tag: crewTag(key), gate: newGate(key), directGate: newGate(key), routes: newRoutes(), reader: r}
	c.members = must(lru.New[peer.ID, struct{}](maxSessions))
	validate := func(_ context.Context, via peer.ID, m *pubsub.Message) pubsub.ValidationResult {
		if via == n.host.ID() {
			return pubsub.ValidationAccept
		}
		drop := c.gate.admit(m.GetData(), m.GetFrom())
		blame := blames(drop)
		if drop == kept && r != nil {
			drop = r.takeMessage(m)
		}
		if drop == kept {
			c.routes.learn(m.GetFrom(), via)
			n.accept(c, m.GetFrom())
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
	if c.Topic, err = n.gossip.Join(topic); err != nil {
		return nil, errors.Join(err, n.gossip.UnregisterTopicValidator(topic))
	}
	c.life, c.end = context.WithCancel(n.life)
	n.crews.add(c)
	n.giveBack(func() { _ = n.leave(c) })
	if n.borrowed {
		n.host.SetStreamHandler(crewProtocol(topic), n.readLine)
		n.giveBack(func() { n.host.RemoveStreamHandler(crewProtocol(topic)) })
	} else {
		n.crews.first.Do(func() {
			n.host.SetStreamHandler(directProtocol, n.readLine)
			n.tend()
		})
	}
	return c, nil
}

// accept counts a frame that has passed a gate.
func (n *node) accept(c *crew, author peer.ID) {
	n.tally.framesIn.Add(1)
	c.frames.Add(1)
	n.noteMember(c, author)
}

// noteMember records that p has shown the crew's pass.
func (n *node) noteMember(c *crew, p peer.ID) {
	if _, known := c.members.Get(p); !known {
		c.members.Add(p, struct{}{})
		n.changed.raise()
	}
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
