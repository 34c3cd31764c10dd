// Package pacing decides how long a peer waits, and how much it may have
// queued or unacked, on each kind of link. Its [Gate] keeps sync to a share of a
// radio channel. It computes from the numbers that it is given.
//
// All of it is tuning: peers need not agree on it.
package pacing

import (
	"time"

	"github.com/posse-mesh/posse/transport"
)

// Rules selects the waits and caps for one kind of link.
type Rules uint8

// The kinds of link.
const (
	PointToPoint Rules = iota // a frame reaches one peer
	Shared                    // every neighbour hears every frame
	Radio                     // shared, and every byte costs airtime
)

// For returns the rules for a medium.
func For(m transport.Medium) Rules {
	switch {
	case m.Radio:
		return Radio
	case m.Shared:
		return Shared
	}
	return PointToPoint
}

// SavesAirtime reports whether fewer bytes are worth a delay or extra work.
func (r Rules) SavesAirtime() bool { return r == Radio }

// DefaultBeat is how often peers are expected to speak, until the application
// says otherwise.
func (r Rules) DefaultBeat() time.Duration {
	if r == Radio {
		return 5 * time.Minute
	}
	return 30 * time.Second
}

// MaxQueued caps, each on its own, a session's pending requests, its queued
// claims and its queued answers. Further ones are dropped. That loses nothing,
// because whoever holds a message offers it again.
func (r Rules) MaxQueued() int {
	if r == Radio {
		return 256
	}
	return 16384
}

// DigestTries is how many digests a peer may leave unanswered before it is
// offered its whole backlog.
func (r Rules) DigestTries() int {
	if r == PointToPoint {
		return 1 // The peer may speak only the RFC.
	}
	return 6
}

// SplitWays is how many parts a span is cut into when its digests differ.
func (r Rules) SplitWays() int {
	if r == Radio {
		return 4
	}
	return 16
}
