package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// congestion keeps sync from feeding a queue at a hub, as the [gate] does on a radio. While
// offers and digests keep arriving, what we await may be queued behind them, and so may the
// retry of another holder that should keep us quiet.
//
// Each such frame for all books some time. While any is booked, a retry is left to about
// one neighbour.
type congestion struct {
	scope
	legacy *legacy

	bookedUntil time.Duration
	heldUntil   time.Duration // no retry before then
}

const (
	// A frame books a second for each syncRate of its bytes, with those that a link adds.
	syncRate, frameOverhead = 200, 330
	maxBooked               = 2 * time.Minute
)

// noteHeard takes each frame that arrives.
func (c *congestion) noteHeard(f transport.Frame, p *wire.Payload) {
	isOffer := func(claim wire.Claim) bool { return claim.Kind == wire.Offer }
	if c.addressed && f.To == "" && (len(p.Digests) > 0 || slices.ContainsFunc(p.Claims, isOffer)) {
		cost := time.Duration(frameOverhead+len(f.Data)) * time.Second / syncRate
		c.bookedUntil = c.now + min(c.booked()+cost, maxBooked)
	}
}

func (c *congestion) booked() time.Duration { return max(c.bookedUntil-c.now, 0) }

// retryAt returns the earliest time for a retry that is due, and that all would hear. A
// neighbour that cannot be addressed has no other way to be served, and lifts the limit.
func (c *congestion) retryAt() time.Duration {
	if c.now >= c.heldUntil && c.booked() > 0 && c.rand.IntN(max(c.neighbours.count(), 1)) > 0 && !c.legacy.anyNear() {
		c.heldUntil = c.now + c.about(2*c.ackTimeout())
	}
	return c.heldUntil
}
