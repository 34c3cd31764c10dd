package host

import (
	"hash/crc32"
	"maps"
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport"
)

// rekey is the member's [crew.Config.OnSecrets].
func (h *Host) rekey(current transport.Secret, former ...transport.Secret) {
	h.secrets = append([]transport.Secret{current}, former...)
	if h.Flood != nil {
		h.Flood.Rekey(current, former...)
	}
	h.Clock.After(0, h.during(h.life, func() { // The member is in the middle of a step.
		h.Connected()
		for _, name := range slices.Sorted(maps.Keys(h.calls)) {
			h.calls[name].converse()
		}
	}))
}

// SecretName is the Secret of the frames that hosts publish under a secret. It is 0 for the crew's first.
func (h *Host) SecretName(secret [32]byte) transport.SecretID {
	return transport.SecretID(crc32.ChecksumIEEE(secret[:]) ^ crc32.ChecksumIEEE(h.Crew.Secret[:]))
}

// IsFormer reports whether a frame that the member gives is under a secret that it has left.
func (h *Host) IsFormer(id transport.SecretID) bool { return id != h.secrets[0].ID }

// secret returns the first of the member's secrets that matches.
func (h *Host) secret(match func(transport.Secret) bool) (transport.Secret, bool) {
	if i := slices.IndexFunc(h.secrets, match); i >= 0 {
		return h.secrets[i], true
	}
	return transport.Secret{}, false
}

// topicAt returns the newest of the member's topics that a hub serves.
func (h *Host) topicAt(hub *Hub) (handover.Topic, bool) {
	served := append(hub.follower.Former(), hub.follower.Topic())
	s, ok := h.secret(func(s transport.Secret) bool { return slices.Contains(served, handover.TopicOf(s.Key)) })
	return handover.TopicOf(s.Key), ok
}

// pumpHandovers exchanges the member's reports with its hubs.
func (h *Host) pumpHandovers() {
	for {
		var f transport.Frame
		var ok bool
		if h.Do(func() { f, ok = h.Member.Pull(h.handovers.id, transport.Room{}) }); !ok {
			return
		}
		if c := h.calls[f.To]; c != nil {
			c.later(func() { c.report(f.Data) })
		}
	}
}

func (c *call) report(data []byte) {
	topic, served := c.host.topicAt(c.hub)
	if !served {
		return
	}
	before := c.hub.follower.Topic()
	reply, _, err := c.hub.follower.Take(topic, data)
	if err != nil {
		panic(err) // A member has written it.
	}
	c.later(func() { c.host.handovers.Receive(transport.Frame{From: c.hub.Name, Data: reply}) })
	if c.hub.follower.Topic() != before {
		c.hub.follow()
	}
}
