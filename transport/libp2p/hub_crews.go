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
	for _, c := range h.node.crews.current() {
		crews = append(crews, CrewStatus{Topic: c.String(), Members: c.connected(), Frames: c.frames.Load(), MailBytes: h.mailBytes(c.String())})
	}
	return crews
}

// connected returns the members on the topic, in order.
func (c *crew) connected() []peer.ID {
	members := slices.DeleteFunc(c.ListPeers(), func(p peer.ID) bool { return !c.members.Contains(p) })
	slices.Sort(members)
	return members
}

// setTopics has the hub forward these and no others. The watch then hangs up on those
// who are left on none of our topics.
func (h *Hub) setTopics(topics []string) (err error) {
	h.node.allowed.set(topics)
	for _, c := range h.node.crews.all() {
		if !slices.Contains(topics, c.String()) {
			err = errors.Join(err, h.node.leave(c))
		}
	}
	for _, topic := range topics {
		err = errors.Join(err, h.relay(topic, true))
	}
	return err
}

// relay begins to forward a topic, or goes on.
func (h *Hub) relay(topic string, current bool) (err error) {
	c := h.node.crews.find(topic)
	if c == nil {
		if c, err = h.node.join(topic, nil); err != nil {
			return err
		}
	}
	if c.setCurrent(current); c.announced {
		return nil
	}
	return c.announce()
}

// logMembers tells of each member that comes or goes, until ctx ends.
func (h *Hub) logMembers(ctx context.Context) {
	var before map[presence]bool
	for {
		select {
		case <-h.node.changed:
		case <-ctx.Done():
			return
		}
		now := map[presence]bool{}
		for _, c := range h.node.crews.current() {
			for _, member := range c.connected() {
				now[presence{c.String(), member}] = true
			}
		}
		tell := func(event string, these, but map[presence]bool) {
			for p := range these {
				if !but[p] {
					h.node.logger.Info(event, "topic", p.topic, "peer", p.peer.String())
				}
			}
		}
		tell("member left", before, now)
		tell("member joined", now, before)
		before = now
	}
}
