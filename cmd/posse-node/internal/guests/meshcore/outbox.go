package meshcore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

// priority orders what waits for the radio.
type priority uint8

const (
	low    priority = iota // polls, which go only on spare airtime
	normal                 // texts and replies
	urgent                 // calls for help
)

// radioPatience is how long a packet waits for the radio, which may be down or out of airtime.
const radioPatience = time.Minute

var errNoTurn = fmt.Errorf("meshcore: the radio was down, or had no airtime for guests, for %v", radioPatience)

// outbox is the sending half of a [lora.Foreign]. It holds one packet for each call of transmit that is under way.
type outbox struct {
	ready chan struct{}

	queueMu sync.Mutex
	queue   []*outgoing // by priority, then oldest first
	pulled  *outgoing   // belongs to the radio's goroutine
}

type outgoing struct {
	packet   mesh.Packet
	priority priority

	sent    chan struct{} // closed once what follows is set
	airtime time.Duration
	err     error
}

// transmit returns once a packet has left the air. If ctx ends first, it is withdrawn.
func (o *outbox) transmit(ctx context.Context, pr priority, p mesh.Packet) (airtime time.Duration, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, radioPatience, errNoTurn)
	defer cancel()
	out := &outgoing{packet: p, priority: pr, sent: make(chan struct{})}
	o.add(out)
	select {
	case <-out.sent:
		return out.airtime, out.err
	case <-ctx.Done():
		o.queueMu.Lock()
		defer o.queueMu.Unlock()
		o.queue = slices.DeleteFunc(o.queue, func(other *outgoing) bool { return other == out })
		return 0, context.Cause(ctx)
	}
}

func (o *outbox) add(out *outgoing) {
	o.queueMu.Lock()
	defer o.queueMu.Unlock()
	o.queue = append(o.queue, out)
	slices.SortStableFunc(o.queue, func(a, b *outgoing) int { return cmp.Compare(b.priority, a.priority) })
	select {
	case o.ready <- struct{}{}:
	default:
	}
}

// Ready implements [lora.Foreign].
func (o *outbox) Ready() <-chan struct{} { return o.ready }

// Pull implements [lora.Foreign].
func (o *outbox) Pull(spare bool) (mesh.Packet, bool) {
	o.queueMu.Lock()
	defer o.queueMu.Unlock()
	if len(o.queue) == 0 || o.queue[0].priority == low && !spare {
		return mesh.Packet{}, false
	}
	o.pulled, o.queue = o.queue[0], o.queue[1:]
	return o.pulled.packet, true
}

// Sent implements [lora.Foreign].
func (o *outbox) Sent(airtime time.Duration, err error) {
	o.pulled.airtime, o.pulled.err = airtime, err
	close(o.pulled.sent)
}
