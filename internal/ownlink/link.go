// Package ownlink makes a crew's link out of a carrier, which here is any transport
// that knows nothing of crews.
//
// A [Link] seals each frame, with its sender's name, under a key derived from the
// crew's secret, and takes each envelope once. It is always a shared medium, as IP is.
// Over a point-to-point carrier it greets the peers to learn which are members, sends
// each frame to all of those, and passes on what one of them cannot hear for itself.
// envelope.go gives the bytes.
package ownlink

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// MinFrame is the least MaxFrame of a carrier: the 32 bytes that sync needs, in an envelope.
const MinFrame = 32 + overhead

// Status is how a [Link] is doing.
type Status struct {
	// Heard is when a member's envelope last arrived under the current secret, or zero.
	Heard time.Time
	// FramesIn counts the envelopes taken, FramesOut those given to the carrier, and
	// Foreign what arrived that no member had sealed.
	FramesIn, FramesOut, Foreign uint64
	// Err is why the carrier has ended, or nil if it has not.
	Err error
}

// Link is a shared [transport.Transport] on which only members are heard. The From of
// its frames is a member's peer name.
type Link struct {
	carrier transport.Transport
	medium  transport.Medium

	mu      sync.Mutex        // never held in a call to the carrier or the handler
	circles []*circle         // the current one first
	self    name              // from our last frame; zero before the first
	sending []transport.Frame // ready for the carrier
	onward  queue             // other members' envelopes, to pass on
	status  Status
}

// New returns a link over a carrier, or says why the carrier will not do.
func New(carrier transport.Transport, secret [32]byte) (*Link, error) {
	if carrier == nil {
		return nil, errors.New("it is nil")
	}
	m := carrier.Medium()
	switch {
	case m.Radio:
		return nil, errors.New("its Medium is a Radio, whose brief frames have no room for a seal; describe it as only Shared")
	case m.MaxFrame < MinFrame:
		return nil, fmt.Errorf("its frames hold %d bytes, and the least is %d", m.MaxFrame, MinFrame)
	}
	c := &circle{Secret: transport.Secret{Key: secret}, sealer: newSealer(secret)}
	if !m.Shared {
		c.mesh = new(mesh)
	}
	return &Link{carrier: carrier, medium: transport.Medium{MaxFrame: m.MaxFrame - overhead, Shared: true}, circles: []*circle{c}}, nil
}

// Medium implements [transport.Transport].
func (l *Link) Medium() transport.Medium { return l.medium }

// Wake implements [transport.Transport].
func (l *Link) Wake() { l.carrier.Wake() }

// Run implements [transport.Transport]. It is an error if the carrier ends before ctx does.
func (l *Link) Run(ctx context.Context, h transport.Handler) error {
	helloTimer := time.AfterFunc(mostHelloWait, l.Wake)
	defer helloTimer.Stop()
	err := l.carrier.Run(ctx, handler{l, h, helloTimer})
	if ctx.Err() != nil {
		return nil
	}
	if err == nil {
		err = errors.New("the transport ended by itself")
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status.Err = err
	return err
}

// Status reports on the link.
func (l *Link) Status() Status {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status
}

// handler is the link as its carrier sees it.
type handler struct {
	*Link
	above      transport.Handler
	helloTimer *time.Timer
}

func (h handler) PeerUp(addr transport.PeerID) {
	h.mu.Lock()
	reachable := false
	for _, c := range h.circles {
		reachable = c.mesh == nil || c.mesh.introduce(addr) || reachable
	}
	h.mu.Unlock()
	if reachable {
		h.above.PeerUp("") // The carrier's name for it is not a member's.
	}
	h.Wake()
}
