package libp2p

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	lru "github.com/hashicorp/golang-lru/v2"
	pubsub "github.com/libp2p/go-libp2p-pubsub"
	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/internal/topicname"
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

	gossipRation *ration // holds only while the topic is a former one

	meshed    chan struct{} // closed once a neighbour has forwarded the topic to us
	setMeshed func()

	life context.Context // ends when the node leaves the crew
	end  context.CancelFunc
	term atomic.Pointer[term] // lasts for as long as the topic is that of the current secret

	// Whoever joins and leaves the crew guards these.
	announced bool
	undo      []func() // what leave does first
}

// A term is a part of a crew's life.
type term struct {
	context.Context
	end context.CancelFunc
}

// former reports whether the topic is kept only for stragglers.
func (c *crew) former() bool { return c.term.Load().Err() != nil }

func (c *crew) setCurrent(current bool) {
	if !current {
		c.term.Load().end()
	} else if c.former() {
		c.term.Store(c.newTerm())
	}
}

func (c *crew) newTerm() *term {
	ctx, end := context.WithCancel(c.life)
	return &term{ctx, end}
}

// announce tells peers that we are on the topic, and so has them send us its messages.
func (c *crew) announce() error {
	cancel, err := c.Relay()
	if err == nil {
		c.announced, c.undo = true, append(c.undo, cancel)
	}
	return err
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

// all returns them in the order of their topics.
func (cs *crews) all() []*crew {
	cs.mu.Lock()
	defer cs.mu.Unlock()
	return slices.SortedFunc(maps.Values(cs.byTopic), func(a, b *crew) int { return cmp.Compare(a.String(), b.String()) })
}

// current is all without the former topics.
func (cs *crews) current() []*crew { return slices.DeleteFunc(cs.all(), (*crew).former) }

// join puts a crew's gates on its topic and on the direct streams. A member's reader
// then opens what they admit; a hub has none. The topic is a former one until it is set current.
func (n *node) join(topic string, r *reader) (*crew, error) {
	key, err := topicname.Parse(topic)
	if err != nil {
		return nil, err
	}
	c := &crew{tag: crewTag(key[:]), gate: newGate(key[:]), directGate: newGate(key[:]), routes: newRoutes(), reader: r}
	c.members = must(lru.New[peer.ID, struct{}](maxSessions))
	c.gossipRation = newRation(formerGossip)
	c.meshed = make(chan struct{})
	c.setMeshed = sync.OnceFunc(func() { close(c.meshed) })
	c.life, c.end = context.WithCancel(n.life)
	c.term.Store(c.newTerm())
	c.setCurrent(false)
	validate := func(_ context.Context, via peer.ID, m *pubsub.Message) pubsub.ValidationResult {
		return n.validate(c, via, m)
	}
	if err := n.gossip.RegisterTopicValidator(topic, validate, pubsub.WithValidatorInline(true)); err != nil {
		c.end()
		return nil, err
	}
	if c.Topic, err = n.gossip.Join(topic); err != nil {
		c.end()
		return nil, errors.Join(err, n.gossip.UnregisterTopicValidator(topic))
	}
	n.crews.add(c)
	if n.borrowedRouter {
		c.setMeshed() // We cannot tell.
		if err := n.followTopic(c); err != nil {
			return nil, errors.Join(err, n.leave(c))
		}
	}
	if n.borrowed {
		n.host.SetStreamHandler(crewProtocol(topic), n.readLine)
		c.undo = append(c.undo, func() { n.host.RemoveStreamHandler(crewProtocol(topic)) })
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

// leave undoes join and announce.
func (n *node) leave(c *crew) error {
	n.crews.remove(c)
	c.end()
	for _, step := range c.undo {
		step()
	}
	return errors.Join(c.Close(), n.gossip.UnregisterTopicValidator(c.String()))
}
