package channel

import (
	"slices"
	"time"
)

// FreshFor is how old a fix may be and still count as fresh.
const FreshFor = 5 * time.Minute

// Window is the part of a run that is measured.
type Window struct {
	Start, End time.Duration
	// Stop is when the run ends. Until then, beacons made in the window may
	// still arrive.
	Stop time.Duration
}

// FieldWindow is an hour, after ten minutes of warm-up and before a tail of five.
var FieldWindow = Window{Start: 10 * time.Minute, End: 70 * time.Minute, Stop: 75 * time.Minute}

// Score is how well a protocol did in a window. Shares run from 0 to 1.
type Score struct {
	// Freshness is the share of (observer, source, moment) with a fresh fix.
	Freshness float64
	// WorstSource is the freshness of the source that was seen least well.
	WorstSource float64
	// Reach is the share of (beacon, observer) delivered.
	Reach float64
	// Beacons is how many were made, whether or not they were ever sent.
	Beacons int
}

// Tally scores a protocol from the beacons that it makes and delivers. Members
// are numbered from zero, and a beacon is named by its source and the time of
// its fix on the tally's clock.
type Tally struct {
	clock   *Clock
	window  Window
	sources []source
}

// source is what the others have learnt of one member.
type source struct {
	fresh      time.Duration            // summed over observers
	freshUntil []time.Duration          // by observer
	reached    map[time.Duration][]bool // by fix, then observer
	deliveries int
}

// NewTally returns an empty tally for a crew.
func NewTally(clock *Clock, members int, w Window) *Tally {
	t := &Tally{clock: clock, window: w, sources: make([]source, members)}
	for i := range t.sources {
		t.sources[i] = source{freshUntil: make([]time.Duration, members), reached: map[time.Duration][]bool{}}
	}
	return t
}

// Made records that source has just made a beacon. A fix counts only once.
func (t *Tally) Made(source int, fix time.Duration) {
	s, now := &t.sources[source], t.clock.Now()
	if now >= t.window.Start && now < t.window.End && s.reached[fix] == nil {
		s.reached[fix] = make([]bool, len(t.sources))
	}
}

// Delivered records that a beacon has just reached observer. Repeats, and a
// member's own beacons, count for nothing.
func (t *Tally) Delivered(observer, source int, fix time.Duration) {
	s, now := &t.sources[source], t.clock.Now()
	if observer == source || now > t.window.Stop {
		return
	}
	from := max(now, s.freshUntil[observer], t.window.Start)
	if until := min(fix+FreshFor, t.window.End); until > from {
		s.fresh += until - from
		s.freshUntil[observer] = until
	}
	if reached := s.reached[fix]; reached != nil && !reached[observer] {
		reached[observer] = true
		s.deliveries++
	}
}

// Score returns the result, which is final once the clock reaches the window's
// Stop. A crew with nobody to observe it scores zero.
func (t *Tally) Score() Score {
	observers := float64(len(t.sources) - 1)
	if observers < 1 {
		return Score{}
	}
	var score Score
	deliveries := 0
	freshness := make([]float64, len(t.sources))
	for i, s := range t.sources {
		freshness[i] = s.fresh.Seconds() / (t.window.End - t.window.Start).Seconds() / observers
		score.Freshness += freshness[i]
		score.Beacons += len(s.reached)
		deliveries += s.deliveries
	}
	score.Freshness /= float64(len(t.sources))
	score.WorstSource = slices.Min(freshness)
	if score.Beacons > 0 {
		score.Reach = float64(deliveries) / float64(score.Beacons) / observers
	}
	return score
}
