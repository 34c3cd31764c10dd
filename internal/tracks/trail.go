package tracks

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

const minTrailPoints = 2

// View is how much of a track to draw.
type View struct {
	// Since and Until are the ends of a [Span].
	Since, Until time.Time
	// MaxPoints is 2 or more.
	MaxPoints int
	// Imported tracks are split by their own [Pace].
	Imported bool
	// Unwritten fixes carry the trail on from what the database has.
	Unwritten []beacons.Fix
}

// Trail returns a track thinned for drawing, oldest first and split at every
// gap. Poor fixes are left out, and the rest have no detail.
func (db *DB) Trail(ctx context.Context, key string, v View) ([][]beacons.Fix, error) {
	within := Span{v.Since, v.Until}.period()
	read, rule := within, Rule{}
	if v.Imported {
		read = allTime // so that its pace, and so its gaps, are the same in any view
	}
	rows, err := db.sketched(ctx, key, read)
	if err != nil {
		return nil, wrap("reading a trail", err)
	}
	if v.Imported {
		rule = ruleOf(rows)
	}
	if rows, err = db.cutSketched(ctx, key, rows, within); err != nil {
		return nil, wrap("reading a trail", err)
	}
	// A sketch has its own gaps marked, and keeps its slot's first and last points.
	for i := 1; i < len(rows); i++ {
		if floor(rows[i-1].at, slotMillis) != floor(rows[i].at, slotMillis) {
			markGaps(rows[i-1:i+1], rule)
		}
	}
	return segments(thin(carryOn(rows, v.Unwritten, within), max(v.MaxPoints, minTrailPoints))), nil
}

// carryOn appends the good fixes that are later than every row, and within a period.
func carryOn(rows []row, fixes []beacons.Fix, within period) []row {
	for _, fix := range slices.SortedFunc(slices.Values(fixes), func(a, b beacons.Fix) int { return a.Time.Compare(b.Time) }) {
		r, err := newRow(Point{Fix: beacons.Fix{Position: fix.Position, Time: fix.Time}})
		if err != nil || fix.Time.IsZero() || (Point{Fix: fix}).poor() || !within.contains(&r) || len(rows) > 0 && r.at <= rows[len(rows)-1].at {
			continue
		}
		rows = append(rows, r)
		markGaps(rows[max(len(rows)-2, 0):], Rule{})
	}
	return rows
}

func markGaps(rows []row, rule Rule) {
	for i := 1; i < len(rows); i++ {
		if rule.Gap(rows[i-1].point(), rows[i].point()) {
			rows[i].flags |= flagBreak
		}
	}
}

func segments(rows []row) (all [][]beacons.Fix) {
	for i := range rows {
		p := rows[i].point()
		if i == 0 || p.Break {
			all = append(all, nil)
		}
		all[len(all)-1] = append(all[len(all)-1], p.Fix)
	}
	return all
}

// thin picks at most budget rows: both ends of each segment, and others evenly
// along the way, so that a long rest uses none. If the ends alone are too many,
// the oldest segments go.
func thin(rows []row, budget int) []row {
	if len(rows) <= budget {
		return rows
	}
	begins := func(i int) bool { return i == 0 || i == len(rows) || rows[i].flags&flagBreak != 0 }

	// steps[i] is the distance from the row before, in the units of a latitude.
	steps := make([]float64, len(rows))
	narrowing := math.Cos(rows[0].position().Lat * math.Pi / 180)
	first, length := len(rows), 0.0
	for end := len(rows); end > 0; end = first {
		start := end - 1
		for !begins(start) {
			start--
		}
		ends := min(end-start, 2)
		if ends > budget {
			break
		}
		first, budget = start, budget-ends
		for i := start + 1; i < end; i++ {
			north, east := float64(rows[i].lat-rows[i-1].lat), float64(rows[i].lon-rows[i-1].lon)*narrowing
			steps[i] = math.Sqrt(north*north + east*east)
			length += steps[i]
		}
	}

	var kept []row
	spacing, walked := length/float64(budget+1), 0.0
	for i := first; i < len(rows); i++ {
		walked += steps[i]
		switch {
		case begins(i) || begins(i+1):
			kept, walked = append(kept, rows[i]), 0
		case walked > spacing && budget > 0:
			kept, walked = append(kept, rows[i]), math.Mod(walked, spacing)
			budget--
		}
	}
	return kept
}
