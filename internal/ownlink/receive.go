package ownlink

import (
	"time"

	"github.com/posse-mesh/posse/transport"
)

// An arrival is what an envelope asks of the link.
type arrival struct {
	frame transport.Frame // to deliver, if it has a From
	met   bool            // there is a new neighbour
	wake  bool            // there may be something new to send
}

func (h handler) Receive(f transport.Frame) {
	a := h.take(f)
	if a.met {
		h.above.PeerUp("")
	}
	if a.frame.From != "" {
		h.above.Receive(a.frame)
	}
	if a.wake {
		h.Wake()
	}
}

func (l *Link) take(f transport.Frame) (a arrival) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, c := range l.circles {
		switch b, author, outcome := c.sealer.open(f.Data); outcome {
		case opened:
			return l.hear(c, f, b, author.tag())
		case repeated:
			return a
		case foreign:
		}
	}
	l.status.Foreign++
	return a
}

// hear takes the body of an envelope that a circle has opened.
func (l *Link) hear(c *circle, f transport.Frame, b body, author tag) (a arrival) {
	now, from := time.Now(), transport.PeerID(b.from[:])
	l.status.FramesIn++
	if !c.former {
		l.status.Heard = now
	}

	if b.flags&flagHello == 0 {
		a.frame = transport.Frame{From: from, Data: b.data, Far: b.flags&flagFar != 0, Secret: c.ID}
		if c.mesh != nil {
			onward := c.mesh.hearFrame(f.From, author, now)
			a.wake = !c.former && l.passOn(f.Data, b.flags, onward)
		}
	} else if c.mesh != nil {
		a.met, a.wake = c.mesh.hearHello(f.From, author, c.sealer.session.tag(), b.data, now) && c.meet(now), true
		if b.from != (name{}) { // It stands for the hello of the protocol above, which is rarer, and may be lost.
			a.frame = transport.Frame{From: from, Secret: c.ID}
		}
	}
	return a
}

// passOn queues another member's envelope, and reports whether it is for anyone.
func (l *Link) passOn(envelope []byte, flags byte, to []transport.PeerID) bool {
	if len(to) == 0 {
		return false
	}
	p := parcel{envelope, transport.Normal, to}
	if flags&flagUrgent != 0 {
		p.priority = transport.Urgent
	}
	l.onward.push(p)
	return true
}
