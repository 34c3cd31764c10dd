package tracks

import (
	"cmp"
	"context"
	"fmt"
	"hash/fnv"
	"slices"
)

// MaxImportPoints is the most points that one import may have.
const MaxImportPoints = 500_000

// Refusal is an import's error if the fault is in the points, and not the disk.
type Refusal struct{ error }

// Import adds a handed-in track, whole or not at all, and returns how many of
// its points were new. Points that repeat a time or have none keep their order,
// and importing the same log again, or a longer copy of a timed one, doubles
// nothing. [DB.Cut] shares them like our own.
func (db *DB) Import(ctx context.Context, key string, points []Point) (added int, err error) {
	if len(points) > MaxImportPoints {
		return 0, Refusal{fmt.Errorf("the track has %d points, and the limit is %d", len(points), MaxImportPoints)}
	}
	rows := make([]row, len(points))
	for i, p := range points {
		if rows[i], err = newRow(p); err != nil {
			return 0, Refusal{fmt.Errorf("point %d: %w", i+1, err)}
		}
	}
	place(rows)
	keepSegmentsApart(rows)
	var b Batch
	b.add(key, uncut, rows...)
	added, err = db.write(ctx, &b)
	return added, wrap("importing", err)
}

// place gives each row of a file an at and a rank that keep it next to its neighbours.
func place(rows []row) {
	timed := func(r row) bool { return r.flags&flagUntimed == 0 }
	var at int64
	if first := slices.IndexFunc(rows, timed); first >= 0 {
		at = rows[first].at
	} else {
		// The place depends on the content alone, so that two files do not
		// interleave and one file always lands on itself.
		h := fnv.New32a()
		for _, r := range rows {
			fmt.Fprintln(h, r.lat, r.lon)
		}
		at = minPlace + int64(h.Sum32())<<16
	}
	ranks := map[int64]int64{}
	for i := range rows {
		if timed(rows[i]) {
			at = rows[i].at
		}
		rows[i].at, rows[i].rank = at, ranks[at]
		ranks[at]++
	}
}

// keepSegmentsApart puts the breaks where they belong in fix order. Two teams'
// tracks in one file may overlap in time, and no line may run between the teams.
func keepSegmentsApart(rows []row) {
	order, segment := make([]int, len(rows)), make([]int, len(rows))
	breaks := 0
	for i := range rows {
		if rows[i].flags&flagBreak != 0 {
			breaks++
		}
		order[i], segment[i] = i, breaks
		rows[i].flags &^= flagBreak
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(rows[i].at, rows[j].at) })
	for n, i := range order {
		if n == 0 || segment[i] != segment[order[n-1]] {
			rows[i].flags |= flagBreak
		}
	}
}
