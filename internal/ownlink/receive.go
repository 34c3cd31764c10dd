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
	b, author, outcome := l.sealer.open(f.Data)
	if outcome == foreign {
		l.status.Foreign++
	}
	if outcome != opened {
		return a
	}
	now, from := time.Now(), transport.PeerID(b.from[:])
	l.status.Heard = now
	l.status.FramesIn++

	if b.flags&flagHello == 0 {
		a.frame = transport.Frame{From: from, Data: b.data, Far: b.flags&flagFar != 0}
		a.wake = l.mesh != nil && l.passOn(f.Data, b.flags, l.mesh.hearFrame(f.From, author.tag(), now))
	} else if l.mesh != nil {
		a.met, a.wake = l.mesh.hearHello(f.From, author.tag(), l.sealer.session.tag(), b.data, now), true
		if b.from != (name{}) { // It stands for the hello of the protocol above, which is rarer, and may be lost.
			a.frame.From = from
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
