package host

import (
	"time"

	"github.com/posse-mesh/posse/transport"
)

func (k *link) Receive(f transport.Frame) { k.host.Do(func() { k.host.Member.Receive(k.id, f) }) }
func (k *link) PeerUp(p transport.PeerID) { k.host.Do(func() { k.host.Member.PeerUp(k.id, p) }) }

func (k *link) Pull(room transport.Room) (f transport.Frame, ok bool) {
	k.host.Do(func() { f, ok = k.host.Member.Pull(k.id, room) })
	if ok && k.host.OnPull != nil {
		k.host.OnPull(f)
	}
	return f, ok
}

// Hear takes a packet from the radio.
func (h *Host) Hear(packet []byte) {
	if h.Up() {
		h.Flood.Hear(h.elapsed(), packet, h.radio)
		h.wake(h.radio.pump, h.elapsed())
	}
}

// pumpRadio saves the flood's state before each transmission, and transmits even if
// that fails, as the daemon does.
func (h *Host) pumpRadio() {
	if h.sending {
		return
	}
	if !h.Modem.Idle() { // It has a packet from before a crash.
		h.wake(h.radio.pump, h.elapsed()+time.Second)
		return
	}
	packet, wake := h.Flood.Next(h.elapsed(), h.radio)
	if packet == nil {
		h.wake(h.radio.pump, wake)
		return
	}
	h.sending = true
	done := h.during(h.life, func() {
		h.sending = false
		h.Flood.Sent(h.elapsed())
		h.wake(h.radio.pump, h.elapsed())
	})
	var state []byte
	if !h.NeverCrashes {
		state = h.Flood.State(h.elapsed())
	}
	took, err := h.write()
	h.Clock.After(took, h.during(h.life, func() {
		if err == nil {
			h.floodState = state
		}
		h.Modem.Send(packet, done)
	}))
}

// Deliver takes a frame from the IP link, unless it is addressed to another, or is under a secret that we lack.
func (h *Host) Deliver(f transport.Frame) {
	if !h.Up() || f.To != "" && f.To != h.Member.Name() {
		return
	}
	if s, ok := h.secret(func(s transport.Secret) bool { return h.SecretName(s.Key) == f.Secret }); ok {
		f.Secret = s.ID
		h.ip.Receive(f)
	}
}

// Connected says that the IP link has a new neighbour.
func (h *Host) Connected() {
	if h.Up() && h.ip != nil {
		h.ip.PeerUp("")
	}
}

func (h *Host) pumpIP() {
	for {
		f, ok := h.ip.Pull(transport.Room{Max: 256 << 10})
		if !ok {
			return
		}
		if s, ok := h.secret(func(s transport.Secret) bool { return s.ID == f.Secret }); ok {
			h.Publish(transport.Frame{From: f.From, To: f.To, Data: f.Data, Far: f.Far, Addressable: true, Secret: h.SecretName(s.Key)})
		}
	}
}
