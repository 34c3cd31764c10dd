package host

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/mail"
	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport"
)

// Hub is the mail of one hub, for one crew. Forwarding is not its job: that is the hosts'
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

	box   *mail.Box
	calls []*call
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
	h.Log = &mail.MemoryLog{Fault: h.Log.Fault}
}

// Dial begins a conversation with a hub, if both are up and have none. The host needs Mail.
func (h *Host) Dial(hub *Hub) {
	if h.Up() && hub.Up() && h.calls[hub.Name] == nil {
		c := &call{host: h, hub: hub}
		c.conversation = hub.box.Begin(c)
		h.calls[hub.Name], hub.calls = c, append(hub.calls, c)
		h.mail.PeerUp(hub.Name)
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
		if c := h.calls[f.To]; c != nil {
			c.carry(true, f.Data, func() {
				_ = c.hub.box.Handle(h.Clock.Now(), mail.Call{From: c.conversation, Frame: f.Data}) // The member is told of a fault.
			})
		}
	}
}

// call is a connection between a host and a hub. It is the box's [mail.Peer].
type call struct {
	host         *Host
	hub          *Hub
	conversation *mail.Conversation
	dropped      bool
}

func (c *call) carry(toHub bool, frame []byte, deliver func()) {
	if c.hub.OnFrame != nil {
		c.hub.OnFrame(c.host, toHub, frame)
	}
	c.hub.Clock.After(cmp.Or(c.hub.Latency, 20*time.Millisecond), func() {
		if !c.dropped {
			deliver()
		}
	})
}

func (c *call) Send(frame []byte, _ bool) {
	if c.hub.Tamper != nil {
		frame = c.hub.Tamper(frame)
	}
	c.carry(false, frame, func() { c.host.mail.Receive(transport.Frame{From: c.hub.Name, Data: frame}) })
}

func (c *call) Fail(error) { c.hub.Clock.After(0, c.hangUp) }

// hangUp ends the call, and tells the member.
func (c *call) hangUp() {
	if !c.dropped {
		c.drop()
		c.host.mail.Receive(transport.Frame{From: c.hub.Name})
	}
}

func (c *call) drop() {
	c.dropped = true
	delete(c.host.calls, c.hub.Name)
	c.hub.calls = slices.DeleteFunc(c.hub.calls, func(other *call) bool { return other == c })
	if c.hub.Up() {
		c.hub.box.End(c.conversation)
	}
}
