package ownlink

import (
	"slices"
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
	if room.Max -= overhead; room.Max >= 0 && h.linked() {
		own, pulled = h.above.Pull(room)
	}

	h.mu.Lock()
	defer h.mu.Unlock()
	if pulled {
		h.sendOwn(own)
	}
	if h.circles[0].mesh != nil {
		h.helloTimer.Reset(time.Until(h.sendHellos(time.Now(), room.Max)))
	}
	if p, ok := h.onward.pop(); ok {
		h.send(p)
	}
	return len(h.sending) > 0
}

// linked reports whether a frame would reach anyone, under any secret.
func (l *Link) linked() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.ContainsFunc(l.circles, func(c *circle) bool { return len(c.audience()) > 0 })
}

// sendOwn seals a frame under the secret that it names, or drops it.
func (l *Link) sendOwn(f transport.Frame) {
	i := slices.IndexFunc(l.circles, func(c *circle) bool { return c.ID == f.Secret })
	if i < 0 || l.circles[i].former && !f.Far {
		return
	}
	copy(l.self[:], f.From)
	c, b := l.circles[i], body{from: l.self, data: f.Data}
	if f.Far {
		b.flags |= flagFar
	}
	if f.Priority == transport.Urgent {
		b.flags |= flagUrgent
	}
	l.send(parcel{c.sealer.seal(b), f.Priority, c.audience()})
}

// sendHellos makes ready those that are due, and returns when the next are. A neighbour under
// one secret is not greeted under older ones.
func (l *Link) sendHellos(now time.Time, room int) (next time.Time) {
	next = now.Add(mostHelloWait)
	for i, c := range l.circles {
		from := l.self
		if c.former { // With a name in it, a straggler would take us to be with it still.
			from = name{}
		}
		if !now.Before(c.nextHellos()) {
			for _, hello := range c.mesh.hellos(now, room) {
				if !slices.ContainsFunc(l.circles[:i], func(newer *circle) bool { return slices.Contains(newer.mesh.neighbours(), hello.to) }) {
					// Hellos are urgent, because nothing at all is sent to a peer that is not greeted.
					l.send(parcel{c.sealer.seal(body{flagHello, from, hello.data}), transport.Urgent, []transport.PeerID{hello.to}})
				}
			}
		}
		if due := c.nextHellos(); due.Before(next) {
			next = due
		}
	}
	return next
}

func (l *Link) send(p parcel) {
	for _, to := range p.to {
		l.sending = append(l.sending, transport.Frame{To: to, Data: p.envelope, Priority: p.priority})
	}
}
