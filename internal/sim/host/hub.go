package host

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/mail"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport"
)

// Hub is the mail and the handovers of one hub, for one crew. Forwarding is not its job: that is the hosts'
// Publish. Set the exported fields, call Start, and have hosts [Host.Dial] it.
type Hub struct {
	Clock *channel.Clock
	Rand  *rand.Rand
	Name  transport.PeerID
	// Quota is read at each start. Zero means 256 MiB.
	Quota int64
	// Log outlives a crash. It may be nil at first, and be replaced while the hub is down.
	Log *mail.MemoryLog
	// Latency is the time that a frame takes, each way. Zero means 20 ms.
	Latency time.Duration

	// The hooks are optional.

	// OnFrame sees each frame as it is sent, to the hub or from it.
	OnFrame func(member *Host, toHub bool, frame []byte)
	// Tamper may replace a frame that the hub sends.
	Tamper func(frame []byte) []byte

	box *mail.Box
	// follower outlives a crash. It begins at the crew's first secret, when the hub is first dialled.
	follower *handover.Follower
	calls    []*call
}

// Start boots the hub from its log.
func (h *Hub) Start() {
	h.Log = cmp.Or(h.Log, &mail.MemoryLog{})
	quota := cmp.Or(h.Quota, 256<<20)
	h.box, _ = mail.NewBox(h.Log, quota, h.Rand.Uint64()) // A memory log can always be read.
	for err := h.box.SetQuota(quota); err == nil && h.box.Over(); {
		err = h.box.Trim()
	}
}

// Up reports whether the hub is running.
func (h *Hub) Up() bool { return h.box != nil }

// Crash stops the hub at once. Frames that are on their way are lost.
func (h *Hub) Crash() {
	h.box = nil
	for _, c := range slices.Clone(h.calls) {
		c.hangUp()
	}
}

// Wipe stops the hub, and empties its log.
func (h *Hub) Wipe() {
	h.Crash()
	h.Log, h.follower = &mail.MemoryLog{Fault: h.Log.Fault}, nil
}

// Backup copies the hub's disk. Restore stops the hub, and puts the copy back.
func (h *Hub) Backup() (restore func()) {
	log, follower := h.Log.Clone(), cloneFollower(h.follower)
	return func() {
		h.Crash()
		h.Log, h.follower = log.Clone(), cloneFollower(follower)
	}
}

func cloneFollower(f *handover.Follower) *handover.Follower {
	if f != nil {
		f, _ = handover.NewFollower(f.Topic(), f.State()) // It reads what it has written.
	}
	return f
}

// Topic returns the topic whose mail the hub keeps, given the crew's first secret.
func (h *Hub) Topic(first [32]byte) handover.Topic {
	if h.follower == nil {
		return handover.TopicOf(first)
	}
	return h.follower.Topic()
}

// follow begins a new log, under the topic that the follower has moved to.
func (h *Hub) follow() {
	for _, c := range h.calls {
		c.endConversation()
	}
	h.Log = &mail.MemoryLog{Fault: h.Log.Fault}
	h.Start()
	for _, c := range h.calls {
		c.later(func() {
			c.converse()
			c.host.handovers.PeerUp(h.Name)
		})
	}
}

// Dial begins a conversation with a hub, if both are up and have none. The host needs Mail.
func (h *Host) Dial(hub *Hub) {
	if h.Up() && hub.Up() && h.calls[hub.Name] == nil {
		if hub.follower == nil {
			hub.follower, _ = handover.NewFollower(handover.TopicOf(h.Crew.Secret), nil) // Only a state can be wrong.
		}
		c := &call{host: h, hub: hub}
		h.calls[hub.Name], hub.calls = c, append(hub.calls, c)
		c.converse()
		h.handovers.PeerUp(hub.Name)
	}
}

// HangUp ends the conversation with a hub, if there is one.
func (h *Host) HangUp(hub *Hub) {
	if h.Up() && h.calls[hub.Name] != nil {
		h.calls[hub.Name].hangUp()
	}
}

func (h *Host) pumpMail() {
	for {
		var f transport.Frame
		var ok bool
		if h.Do(func() { f, ok = h.Member.Pull(h.mail.id, transport.Room{}) }); !ok {
			return
		}
		if c := h.calls[f.To]; c != nil && c.talk != nil && c.talk.secret == f.Secret {
			t := c.talk
			t.carry(true, f.Data, func() {
				_ = c.hub.box.Handle(h.Clock.Now(), mail.Call{From: t.conversation, Frame: f.Data}) // The member is told of a fault.
			})
		}
	}
}

// call is a connection between a host and a hub.
type call struct {
	host    *Host
	hub     *Hub
	talk    *talk // nil unless the two are under one topic
	dropped bool
}

// talk is a mail conversation. It is the box's [mail.Peer].
type talk struct {
	*call
	secret       transport.SecretID
	conversation *mail.Conversation
}

// converse has a conversation run under the host's current secret, if the hub is under that too.
func (c *call) converse() {
	current := c.host.secrets[0]
	if c.talk != nil && c.talk.secret != current.ID {
		c.endConversation()
	}
	if c.talk == nil && handover.TopicOf(current.Key) == c.hub.follower.Topic() {
		c.talk = &talk{call: c, secret: current.ID}
		c.talk.conversation = c.hub.box.Begin(c.talk)
		c.host.mail.PeerUp(c.hub.Name)
	}
}

// endConversation ends the conversation, if there is one, and tells the member.
func (c *call) endConversation() {
	if t := c.talk; t != nil {
		c.dropConversation()
		c.host.mail.Receive(transport.Frame{From: c.hub.Name, Secret: t.secret})
	}
}

func (c *call) dropConversation() {
	if c.talk != nil && c.hub.Up() {
		c.hub.box.End(c.talk.conversation)
	}
	c.talk = nil
}

// later runs f once a frame has crossed, if the call lasts that long.
func (c *call) later(f func()) {
	c.hub.Clock.After(cmp.Or(c.hub.Latency, 20*time.Millisecond), func() {
		if !c.dropped {
			f()
		}
	})
}

func (t *talk) carry(toHub bool, frame []byte, deliver func()) {
	if t.hub.OnFrame != nil {
		t.hub.OnFrame(t.host, toHub, frame)
	}
	t.later(func() {
		if t.talk == t {
			deliver()
		}
	})
}

func (t *talk) Send(frame []byte, _ bool) {
	if t.hub.Tamper != nil {
		frame = t.hub.Tamper(frame)
	}
	t.carry(false, frame, func() { t.host.mail.Receive(transport.Frame{From: t.hub.Name, Data: frame, Secret: t.secret}) })
}

func (t *talk) Fail(error) { t.hub.Clock.After(0, t.hangUp) }

// hangUp ends the call, and tells the member.
func (c *call) hangUp() {
	if !c.dropped {
		c.endConversation()
		c.drop()
	}
}

func (c *call) drop() {
	c.dropped = true
	c.dropConversation()
	delete(c.host.calls, c.hub.Name)
	c.hub.calls = slices.DeleteFunc(c.hub.calls, func(other *call) bool { return other == c })
}
