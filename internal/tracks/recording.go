package tracks

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"iter"
	"slices"
)

// recording is a part of a file that one receiver could have made: its segments
// follow one another in time. It is in fix order, and begins with a break.
type recording []row

// recordings checks a file's tracks, and splits them wherever a segment goes back in time.
func recordings(file []iter.Seq[Point]) (all []recording, err error) {
	// Counting first spares the memory that a growing slice would take.
	count, timed := 0, false
	for _, track := range file {
		for p := range track {
			count, timed = count+1, timed || !p.Time.IsZero()
		}
	}
	if count > MaxImportPoints {
		return nil, fmt.Errorf("the track has %d points, and the limit is %d", count, MaxImportPoints)
	}
	rows, start := make([]row, 0, count), 0
	for i, track := range file {
		begins := true
		for p := range track {
			p.Break, begins = p.Break || begins, false
			r, err := newRow(p)
			if err != nil {
				return nil, fmt.Errorf("point %d: %w", len(rows)+1, err)
			}
			rows = append(rows, r)
		}
		// Tracks without times cannot overlap, and stay together in their file's order.
		if len(rows) > start && (timed || i == len(file)-1) {
			place(rows[start:])
			all, start = append(all, split(rows[start:])...), len(rows)
		}
	}
	return all, nil
}

// place gives each row without a time an at that keeps it next to its neighbours.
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
	for i := range rows {
		if timed(rows[i]) {
			at = rows[i].at
		}
		rows[i].at = at
	}
}

func split(rows []row) (all []recording) {
	first := 0
	for start, end := 0, 0; start < len(rows); start = end {
		for end++; end < len(rows) && rows[end].flags&flagBreak == 0; {
			end++
		}
		segment := rows[start:end]
		segment[0].flags &^= flagBreak
		slices.SortStableFunc(segment, func(a, b row) int { return cmp.Compare(a.at, b.at) })
		segment[0].flags |= flagBreak
		if start > 0 && segment[0].at < rows[start-1].at {
			all, first = append(all, ranked(rows[first:start])), start
		}
	}
	return append(all, ranked(rows[first:]))
}

// ranked keeps the order of rows that have the same at.
func ranked(rows []row) recording {
	for i := 1; i < len(rows); i++ {
		if rows[i].at == rows[i-1].at {
			rows[i].rank = rows[i-1].rank + 1
		}
	}
	return rows
}
