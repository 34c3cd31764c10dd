package libp2p

import (
	"cmp"
	"context"
	"slices"

	"github.com/libp2p/go-libp2p/core/peer"

	"github.com/posse-mesh/posse/internal/topicname"
)

// CrewStatus is how a [Hub] is doing for one crew.
type CrewStatus struct {
	// Topic is the crew's current one. Configured is the one in [HubConfig.Topics], from
	// which the hub has followed the crew's handovers.
	Topic, Configured string
	// Lead is the pin of the lead whom the hub trusts, or empty if it knows of none.
	Lead string
	// Members are those connected that have shown the crew's pass, in order. Other
	// hubs have none to show, and nor have strangers.
	Members []peer.ID
	// Frames counts those forwarded since the hub took Topic up.
	Frames uint64
	// MailBytes is how much mail is kept, as [HubConfig.MailBytes] counts it.
	MailBytes int64
}

// Crews reports on each crew, in the order of their topics. Configured topics that have
// led to the same one are one crew.
func (h *Hub) Crews() (crews []CrewStatus) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.state.List() {
		if r := h.relays[c.Current]; r != nil {
			crews = append(crews, CrewStatus{
				Topic: r.String(), Configured: topicname.Of(c.Configured), Lead: c.Lead,
				Members: r.connected(), Frames: r.frames.Load(), MailBytes: h.mailBytes(r.String()),
			})
		}
	}
	slices.SortStableFunc(crews, func(a, b CrewStatus) int { return cmp.Compare(a.Topic, b.Topic) })
	return slices.CompactFunc(crews, func(a, b CrewStatus) bool { return a.Topic == b.Topic })
}

// connected returns the members on the topic, in order.
func (c *crew) connected() []peer.ID {
	members := slices.DeleteFunc(c.ListPeers(), func(p peer.ID) bool { return !c.members.Contains(p) })
	slices.Sort(members)
	return members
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
