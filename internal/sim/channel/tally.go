package channel

import (
	"slices"
	"time"
)

// Window is the part of a run that is measured.
type Window struct {
	Start, End time.Duration
	// Until Stop, beacons made in the window may still arrive.
	Stop time.Duration
	// FreshFor is how old a fix may be and still count as fresh.
	FreshFor time.Duration
}

// FieldWindow is an hour, after ten minutes of warm-up and before a tail of five.
var FieldWindow = Window{Start: 10 * time.Minute, End: 70 * time.Minute, Stop: 75 * time.Minute, FreshFor: 5 * time.Minute}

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
	// Age is the mean age of the fix shown, over the (observer, source, moment)
	// that have one. It is zero if none has.
	Age time.Duration
}

// Tally scores a protocol from the beacons that it makes and delivers. Members
// are numbered from zero, and a beacon is named by its source and the time of
// its fix on the tally's clock.
type Tally struct {
	clock   *Clock
	window  Window
	sources []source
	fresh   timeline // of the (observer, source) with a fresh fix
}

// source is what the others have learnt of one member.
type source struct {
	fresh      time.Duration            // summed over observers
	views      []view                   // by observer
	reached    map[time.Duration][]bool // by fix, then observer
	deliveries int
}

// view is what one observer shows of one source.
type view struct {
	shown      bool
	fix, since time.Duration
	earlier    exposure // of the fixes shown before this one
}

// exposure is a time for which fixes were shown, and their age summed over it.
type exposure struct{ seconds, ageSeconds float64 }

func (e exposure) plus(o exposure) exposure {
	return exposure{e.seconds + o.seconds, e.ageSeconds + o.ageSeconds}
}

// exposure returns what the view has shown in a window, up to a time.
func (v view) exposure(w Window, until time.Duration) exposure {
	from, until := max(v.since, w.Start), min(until, w.End)
	if !v.shown || until <= from {
		return v.earlier
	}
	seconds := (until - from).Seconds()
	return v.earlier.plus(exposure{seconds, seconds * ((from+until)/2 - v.fix).Seconds()})
}

// NewTally returns an empty tally for a crew.
func NewTally(clock *Clock, members int, w Window) *Tally {
	t := &Tally{clock: clock, window: w, sources: make([]source, members), fresh: timeline{step: w.FreshFor / stepsFresh}}
	for i := range t.sources {
		t.sources[i] = source{views: make([]view, members), reached: map[time.Duration][]bool{}}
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
	if observer == source {
		return
	}
	w := t.window
	if v := &s.views[observer]; !v.shown || fix > v.fix {
		from, until := max(now, w.Start), fix+w.FreshFor
		if v.shown {
			from = max(from, v.fix+w.FreshFor)
		}
		s.fresh += max(min(until, w.End)-from, 0)
		t.fresh.add(from-w.Start, until-w.Start)
		*v = view{shown: true, fix: fix, since: now, earlier: v.exposure(w, now)}
	}
	if reached := s.reached[fix]; reached != nil && !reached[observer] && now <= w.Stop {
		reached[observer] = true
		s.deliveries++
	}
}

// Cleared records that observer has just emptied its map.
func (t *Tally) Cleared(observer int) {
	w, now := t.window, t.clock.Now()
	for i := range t.sources {
		s := &t.sources[i]
		if v := &s.views[observer]; v.shown {
			from, until := max(now, w.Start), v.fix+w.FreshFor
			s.fresh -= max(min(until, w.End)-from, 0)
			t.fresh.remove(from-w.Start, until-w.Start)
			*v = view{earlier: v.exposure(w, now)}
		}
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
	var shown exposure
	deliveries := 0
	freshness := make([]float64, len(t.sources))
	for i, s := range t.sources {
		freshness[i] = s.fresh.Seconds() / (t.window.End - t.window.Start).Seconds() / observers
		score.Freshness += freshness[i]
		score.Beacons += len(s.reached)
		deliveries += s.deliveries
		for _, v := range s.views {
			shown = shown.plus(v.exposure(t.window, t.window.End))
		}
	}
	score.Freshness /= float64(len(t.sources))
	score.WorstSource = slices.Min(freshness)
	if score.Beacons > 0 {
		score.Reach = float64(deliveries) / float64(score.Beacons) / observers
	}
	if shown.seconds > 0 {
		score.Age = time.Duration(shown.ageSeconds / shown.seconds * float64(time.Second))
	}
	return score
}

// Series returns the freshness from the window's Start until now, which may be
// beyond its End.
func (t *Tally) Series() Series {
	series := Series(t.fresh.means(t.clock.Now() - t.window.Start))
	for i := range series {
		series[i] /= float64(len(t.sources) * (len(t.sources) - 1))
	}
	return series
}
