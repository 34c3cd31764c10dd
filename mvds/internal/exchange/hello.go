package exchange

import (
	"time"

	"github.com/posse-mesh/posse/transport"
)

// hello sends the empty frames by which the members of an open group find each other.
type hello struct {
	scope
	owed    greeting
	spokeAt time.Duration // when the session last sent a frame to its whole audience
}

// greeting is what an empty frame says. A higher one replaces a lower.
type greeting uint8

const (
	noGreeting   greeting = iota
	sayHere               // "I am here." Any frame says as much.
	askWhoIsHere          // "I have just come up. Who is here?" It is sent as far.
)

func newHello(sc scope) *hello {
	h := &hello{scope: sc}
	if h.catalog.AnyOpen() {
		h.ask()
	}
	return h
}

// ask asks who is here, on a link where that can be asked.
func (h *hello) ask() {
	if h.shared && !h.multihop {
		h.send(askWhoIsHere)
	}
}

// asksWhoIsHere reports whether a received frame is that greeting. On a multihop
// link every hello goes far, and none asks.
func (h *hello) asksWhoIsHere(f transport.Frame) bool {
	return len(f.Data) == 0 && f.Far && !h.multihop
}

func (h *hello) send(g greeting) {
	h.owed = max(h.owed, g)
	h.wakeBy(h.now)
}

// goesFirst reports whether the greeting owed is one that no other frame can replace.
func (h *hello) goesFirst() bool { return h.owed == askWhoIsHere }

// cancel drops the greeting owed, because a frame with our name is leaving.
func (h *hello) cancel() { h.owed = noGreeting }

func (h *hello) noteFrameSent() { h.spokeAt = h.now }

// take returns a hello if one is owed or, with an open group, after two silent beats.
func (h *hello) take() (transport.Frame, bool) {
	if h.owed == noGreeting && (!h.catalog.AnyOpen() || !h.reached(h.spokeAt+2*h.beat)) {
		return transport.Frame{}, false
	}
	far := h.owed == askWhoIsHere || h.multihop
	h.owed = noGreeting
	return transport.Frame{Priority: transport.Live, Far: far}, true
}
