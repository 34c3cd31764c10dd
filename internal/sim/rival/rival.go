// Package rival holds the protocols that posse is measured against: the managed
// flood of Meshtastic, and a plain flood of MeshCore packets.
//
// Where a model is simpler than its firmware, it errs in the rival's favour.
// Neither sends anything but what is asked of it: no node info, telemetry or
// adverts.
package rival

import (
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// Beacons says how often a crew beacons, and whom to tell what came of it.
// Members are numbered by their place among the stations given, and fixes are
// timed on the channel's clock. The callbacks fit a [channel.Tally].
type Beacons struct {
	// Interval is the mean time between one member's beacons. It is positive.
	Interval time.Duration
	// FreshFor is the age at which a fix goes stale.
	FreshFor  time.Duration
	Made      func(source int, fix time.Duration)
	Delivered func(observer, source int, fix time.Duration)
}

// spread is how far a gap between beacons may differ from the interval. Members
// that keep strict time collide with the same others again and again, so the
// rivals get a wide spread, but not one that would let a fix go stale.
func (b Beacons) spread() time.Duration {
	return min(max(b.FreshFor-b.Interval, b.Interval/50), b.Interval*3/10)
}

// schedule has a member send a new fix every interval, from a random start.
func (b Beacons) schedule(ch *channel.Channel, member int, send func()) {
	clock, rng := ch.Clock(), channel.Rand(ch.Seed(), "beacon times", member)
	var beacon func()
	beacon = func() {
		b.Made(member, clock.Now())
		send()
		jitter := time.Duration(float64(b.spread()) * (2*rng.Float64() - 1))
		clock.After(b.Interval+jitter, beacon)
	}
	clock.After(time.Duration(rng.Int64N(int64(b.Interval))), beacon)
}
