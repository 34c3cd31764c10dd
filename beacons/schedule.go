package beacons

import (
	"cmp"
	"time"
)

// Schedule says how long a source waits between beacons on one link. The zero
// value suits a link with room to spare.
type Schedule struct {
	// Interval is the wait that the user asked for. Zero means a minute, or two
	// while the source is still.
	Interval time.Duration
	// Sources is how many sources share the link.
	Sources int
	// Turn is the airtime of a full frame on the link.
	Turn time.Duration
	// Load is how full the link is: above 1, it is over what it bears.
	Load float64
}

// Tuning, from the simulated field scenario in docs/performance.md.
const (
	// turnsPerSource is the airtime that a crew sets aside for each beacon, with
	// all its relays and room to keep collisions rare.
	turnsPerSource = 0.85
	// crowdInterval is as far as numbers alone stretch the wait. Beyond it, one
	// late beacon leaves a position more than five minutes old.
	crowdInterval = 250 * time.Second

	stillM  = 10
	movingM = 100
)

// Least returns the shortest wait that the link's airtime allows.
func (s Schedule) Least() time.Duration {
	share := min(time.Duration(turnsPerSource*float64(s.Sources)*float64(s.Turn)), crowdInterval)
	if s.Load > 1 {
		share = time.Duration(s.Load * float64(max(share, s.asked())))
	}
	return max(share, time.Second)
}

func (s Schedule) asked() time.Duration { return cmp.Or(s.Interval, time.Minute) }

// Every returns the usual wait: the one asked for, unless airtime is short.
func (s Schedule) Every() time.Duration { return max(s.asked(), s.Least()) }

// Stretched reports whether airtime is short.
func (s Schedule) Stretched() bool { return s.Least() > s.asked() }

// Wait returns the wait for a source that has moved a given distance since its
// last beacon: sooner when it is on the move, later when it is still.
func (s Schedule) Wait(movedM float64) time.Duration {
	switch {
	case movedM >= movingM:
		return max(s.asked()/3, s.Least())
	case movedM < stillM && s.Interval == 0:
		return max(2*s.asked(), s.Least())
	}
	return s.Every()
}
