package tracks

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/sweep"
)

// settlesAfter is the age at which a person's points are remembered as swept. Until then
// they are swept anew for each answer, since precise points are still replacing beacons.
const settlesAfter = 20 * time.Minute

// Track is a track's key, and where it came from.
type Track struct {
	Key      string
	Imported bool
}

// Assignment is a shape, and the tracks that count for it.
type Assignment struct {
	ID string
	sweep.Shape
	Tracks []Track
}

// Sweep is what the tracks of an [Assignment] have covered, as a [sweep.Tally] gives it.
type Sweep struct {
	Share  float64
	Strips [][]beacons.Position
}

// Sweeps returns what was swept in a span of time, for each assignment and in their order. Gaps and
// poor fixes sweep nothing. It reads each track once at most, and only as far back as it must.
//
// unwritten is called before anything is read, and gives the fixes that the database may lack. The
// time now decides only how much is remembered. Calls take turns, and never hold up a write.
func (db *DB) Sweeps(ctx context.Context, all []Assignment, span Span, now time.Time, unwritten func() Batch) ([]Sweep, error) {
	db.tallies.Lock()
	defer db.tallies.Unlock()
	waiting := map[string][]entry{}
	for _, e := range unwritten().entries {
		waiting[e.key] = append(waiting[e.key], e)
		db.changes.note(e.key, e.at)
	}
	db.tallies.forget(db.changes.take())

	within := span.period()
	tallies, byTrack := db.tallies.of(all, within), map[Track][]*tally{}
	for i, a := range all {
		for _, t := range a.Tracks {
			byTrack[t] = append(byTrack[t], tallies[i])
		}
	}
	settled := floor(now.Add(-settlesAfter).UnixMilli(), slotMillis)
	recent := map[*tally][][]beacons.Position{}
	for _, t := range slices.SortedFunc(maps.Keys(byTrack), byKey) {
		unread := within
		if unread.first = max(within.first, resumeAt(t, byTrack[t])); unread.first > unread.last {
			continue
		}
		w, err := db.walked(ctx, t, unread, waiting[t.Key])
		if err != nil {
			return nil, wrap("reading what was swept", err)
		}
		for _, tally := range byTrack[t] {
			recent[tally] = append(recent[tally], tally.settle(t, w, settled)...)
		}
	}
	sweeps := make([]Sweep, len(all))
	for i, tally := range tallies {
		sweeps[i] = tally.with(recent[tally])
	}
	return sweeps, nil
}

func byKey(a, b Track) int { return strings.Compare(a.Key, b.Key) }

// resumeAt returns the time from which some tallies need a track: early enough for any step that they lack.
func resumeAt(t Track, tallies []*tally) int64 {
	from := int64(forever)
	for _, tally := range tallies {
		from = min(from, tally.untilOf(t))
	}
	return from - maxSilence.Milliseconds()
}
