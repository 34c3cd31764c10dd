package libp2p

import (
	"context"
	"errors"
	"slices"

	"github.com/libp2p/go-libp2p/core/peer"
)

// CrewStatus is how a [Hub] is doing for one crew.
type CrewStatus struct {
	Topic string
	// Members are those connected that have shown the crew's pass, in order. Other
	// hubs have none to show, and nor have strangers.
	Members []peer.ID
	// Frames counts those forwarded since the hub took the crew up.
	Frames uint64
	// MailBytes is how much mail is kept, as [HubConfig.MailBytes] counts it.
	MailBytes int64
}

// Crews reports on each crew, in the order of their topics.
func (h *Hub) Crews() []CrewStatus {
	var crews []CrewStatus
	for _, topic := range h.node.crews.topics() {
		if c := h.node.crews.find(topic); c != nil {
			crews = append(crews, CrewStatus{Topic: topic, Members: h.members(topic), Frames: c.frames.Load(), MailBytes: h.mailBytes(topic)})
		}
	}
	return crews
}

func (h *Hub) members(topic string) []peer.ID {
	c := h.node.crews.find(topic)
	members := slices.DeleteFunc(h.node.gossip.ListPeers(topic), func(p peer.ID) bool { return c == nil || !c.members.Contains(p) })
	slices.Sort(members)
	return members
}

// setTopics has the hub forward these and no others. The watch then hangs up on those
// who are left on none of our topics.
func (h *Hub) setTopics(topics []string) (err error) {
	h.node.allowed.set(topics)
	for topic, stop := range h.relays {
		if !slices.Contains(topics, topic) {
			delete(h.relays, topic)
			err = errors.Join(err, stop())
		}
	}
	for _, topic := range topics {
		if h.relays[topic] == nil {
			err = errors.Join(err, h.relay(topic))
		}
	}
	return err
}

// relay begins to forward a topic.
func (h *Hub) relay(topic string) error {
	c, err := h.node.join(topic, nil)
	if err != nil {
		return err
	}
	cancel, err := c.Relay()
	if err != nil {
		return errors.Join(err, h.node.leave(c))
	}
	h.relays[topic] = func() error {
		cancel()
		return h.node.leave(c)
	}
	return nil
}

// logMembers tells of each member that comes or goes, until ctx ends.
func (h *Hub) logMembers(ctx context.Context) {
	type presence struct {
		topic  string
		member peer.ID
	}
	var before map[presence]bool
	for {
		select {
		case <-h.node.changed:
		case <-ctx.Done():
			return
		}
		now := map[presence]bool{}
		for _, topic := range h.node.crews.topics() {
			for _, member := range h.members(topic) {
				now[presence{topic, member}] = true
			}
		}
		tell := func(event string, these, but map[presence]bool) {
			for p := range these {
				if !but[p] {
					h.node.logger.Info(event, "topic", p.topic, "peer", p.member.String())
				}
			}
		}
		tell("member left", before, now)
		tell("member joined", now, before)
		before = now
	}
}
