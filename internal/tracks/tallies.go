package tracks

import (
	"maps"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/sweep"
)

const (
	// keptPeriods is for how many ranges of time tallies are kept. The least recently asked for goes first.
	keptPeriods = 4
	// keptUnused is how long a tally outlasts the last call for it, as when its shape is deleted.
	keptUnused = 10 * time.Minute
	// forever is later than any point.
	forever = math.MaxInt64
)

// tally is what is remembered as swept of one assignment, in one period.
type tally struct {
	swept *sweep.Tally
	until map[Track]int64 // it has each track's points before this time
	used  time.Time
}

func (t *tally) untilOf(track Track) int64 {
	if until, ok := t.until[track]; ok {
		return until
	}
	return minPlace
}

// settle adds what it lacks of a track before a time, and returns the rest. It adds all of an imported one.
func (t *tally) settle(track Track, w walked, until int64) (rest [][]beacons.Position) {
	from := t.untilOf(track)
	if until = max(from, until); track.Imported {
		until = forever
	}
	for _, line := range w.lines(from, until) {
		t.swept.Add(line)
	}
	t.until[track] = until
	return w.lines(until, forever)
}

// with returns the tally with more lines, which it does not remember.
func (t *tally) with(lines [][]beacons.Position) Sweep {
	swept := t.swept
	if len(lines) > 0 {
		swept = swept.Clone()
	}
	for _, line := range lines {
		swept.Add(line)
	}
	return Sweep{swept.Share(), swept.Strips()}
}

// suits reports whether all that the tally has counts for an assignment.
func (t *tally) suits(a Assignment) bool {
	for track := range t.until {
		if !slices.Contains(a.Tracks, track) {
			return false
		}
	}
	return t.swept.Shape().Equal(a.Shape)
}

// tallies spare [DB.Sweeps] from reading again what has not changed.
type tallies struct {
	sync.Mutex
	periods []period // the most recently asked for first
	kept    map[tallyKey]*tally
}

type tallyKey struct {
	id string
	period
}

// of returns a tally for each assignment, which is empty unless one that suits it was kept.
func (ts *tallies) of(all []Assignment, p period) (found []*tally) {
	ts.periods = slices.Insert(slices.DeleteFunc(ts.periods, func(q period) bool { return q == p }), 0, p)
	ts.periods = ts.periods[:min(len(ts.periods), keptPeriods)]
	if ts.kept == nil {
		ts.kept = map[tallyKey]*tally{}
	}
	for _, a := range all {
		key := tallyKey{a.ID, p}
		if t := ts.kept[key]; t == nil || !t.suits(a) {
			ts.kept[key] = &tally{swept: sweep.New(a.Shape), until: map[Track]int64{}}
		}
		ts.kept[key].used = time.Now()
		found = append(found, ts.kept[key])
	}
	maps.DeleteFunc(ts.kept, func(key tallyKey, t *tally) bool {
		return !slices.Contains(ts.periods, key.period) || time.Since(t.used) > keptUnused
	})
	return found
}

// forget drops the tallies that have a part of a track that has changed.
func (ts *tallies) forget(earliest map[string]int64) {
	maps.DeleteFunc(ts.kept, func(_ tallyKey, t *tally) bool {
		for track, until := range t.until {
			if at, changed := earliest[track.Key]; changed && at < until {
				return true
			}
		}
		return false
	})
}

// changes has, by key, the earliest time at which each track has changed since they were last taken.
type changes struct {
	mu       sync.Mutex
	earliest map[string]int64
}

func (c *changes) note(key string, at int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.earliest == nil {
		c.earliest = map[string]int64{}
	}
	if noted, ok := c.earliest[key]; !ok || at < noted {
		c.earliest[key] = at
	}
}

func (c *changes) take() (earliest map[string]int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	earliest, c.earliest = c.earliest, nil
	return earliest
}
