package libp2p

import (
	"errors"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/topicname"
)

// A relay is a topic that a hub forwards. The hub's lock guards it.
type relay struct {
	*crew
	reports *ration
	replies *term // lasts for as long as the replies to reports are up to date
}

// askAgain has those who have reported under the topic report again.
func (r *relay) askAgain() {
	r.replies.end()
	r.replies = r.newTerm()
}

// setTopics has the hub forward its crews' current and former topics, and no others. The
// watch then hangs up on those who are left on none.
func (h *Hub) setTopics() (err error) {
	isCurrent := map[handover.Topic]bool{}
	for _, c := range h.state.List() {
		for _, topic := range append(c.Former, c.Current) {
			isCurrent[topic] = isCurrent[topic] || topic == c.Current
		}
	}
	var names []string
	for topic := range isCurrent {
		names = append(names, topicname.Of(topic))
	}
	h.node.allowed.set(names)
	for topic, r := range h.relays {
		if _, wanted := isCurrent[topic]; !wanted {
			delete(h.relays, topic)
			err = errors.Join(err, h.node.leave(r.crew))
		}
	}
	for topic, current := range isCurrent {
		err = errors.Join(err, h.relay(topic, current))
	}
	return err
}

// relay begins to forward a topic, or goes on.
func (h *Hub) relay(topic handover.Topic, current bool) error {
	if r := h.relays[topic]; r != nil {
		r.setCurrent(current)
		return nil
	}
	c, err := h.node.join(topicname.Of(topic), nil)
	if err != nil {
		return err
	}
	c.setCurrent(current)
	if err := c.announce(); err != nil {
		return errors.Join(err, h.node.leave(c))
	}
	h.relays[topic] = &relay{crew: c, reports: newRation(hubReports), replies: c.newTerm()}
	return nil
}
