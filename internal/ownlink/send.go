package ownlink

import (
	"time"

	"github.com/posse-mesh/posse/transport"
)

func (h handler) Pull(room transport.Room) (transport.Frame, bool) {
	for {
		if f, ok := h.next(room); ok {
			return f, true
		}
		if !h.refill(room) {
			return transport.Frame{}, false
		}
	}
}

// next returns the next frame of those that are ready. One that the room does not
// take is lost, so that it holds up nothing.
func (l *Link) next(room transport.Room) (transport.Frame, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.sending) > 0 {
		f := l.sending[0]
		l.sending[0], l.sending = transport.Frame{}, l.sending[1:]
		if len(f.Data) <= room.Max && f.Priority >= room.Floor {
			l.status.FramesOut++
			return f, true
		}
	}
	return transport.Frame{}, false
}

// refill makes ready one frame of ours, the hellos that are due, and one frame of
// another's, so that none of them starves. It reports whether there was any.
func (h handler) refill(room transport.Room) bool {
	var own transport.Frame
	var pulled bool
	to := h.audience()
	if room.Max -= overhead; room.Max >= 0 && len(to) > 0 {
		own, pulled = h.above.Pull(room)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if pulled {
		copy(h.self[:], own.From)
		b := body{from: h.self, data: own.Data}
		if own.Far {
			b.flags |= flagFar
		}
		if own.Priority == transport.Urgent {
			b.flags |= flagUrgent
		}
		h.send(parcel{h.sealer.seal(b), own.Priority, to})
	}
	if h.mesh != nil {
		// Hellos are urgent, because nothing at all is sent to a peer that is not greeted.
		for _, hello := range h.mesh.hellos(time.Now(), room.Max) {
			h.send(parcel{h.sealer.seal(body{flagHello, h.self, hello.data}), transport.Urgent, []transport.PeerID{hello.to}})
		}
		h.helloTimer.Reset(time.Until(h.mesh.nextHellos()))
	}
	if p, ok := h.onward.pop(); ok {
		h.send(p)
	}
	return len(h.sending) > 0
}

// audience returns the carrier's peers to whom a frame of ours must go.
func (l *Link) audience() []transport.PeerID {
	if l.mesh == nil {
		return []transport.PeerID{""} // One copy reaches all.
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.mesh.neighbours()
}

func (l *Link) send(p parcel) {
	for _, to := range p.to {
		l.sending = append(l.sending, transport.Frame{To: to, Data: p.envelope, Priority: p.priority})
	}
}
