package tracks

import (
	"cmp"
	"context"
	"slices"

	"github.com/posse-mesh/posse/beacons"
)

// walked is a piece of a track: its good fixes, with every gap marked as a break.
type walked []row

// walked reads a period of a track, with the points that wait to be written. An imported
// track is read whole, since its gaps depend on its pace.
func (db *DB) walked(ctx context.Context, t Track, p period, unwritten []entry) (walked, error) {
	read, rule := p, Rule{}
	if t.Imported {
		read = allTime
	}
	rows, err := db.rowsIn(ctx, t.Key, read)
	if err != nil {
		return nil, err
	}
	if t.Imported {
		rule = ruleOf(rows)
	}
	rows = p.cut(withUnwritten(rows, unwritten))
	markGaps(rows, rule)
	return slices.DeleteFunc(rows, func(r row) bool { return r.point().poor() }), nil
}

// withUnwritten merges entries into rows. A stand-in is left out if its second has a point.
func withUnwritten(rows []row, unwritten []entry) []row {
	if len(unwritten) == 0 {
		return rows
	}
	written := rows
	for _, e := range unwritten {
		if e.state != standIn || indexAt(written, e.at) == indexAt(written, e.at+1000) {
			rows = append(rows, e.row)
		}
	}
	slices.SortFunc(rows, inFixOrder)
	return rows
}

// indexAt returns how many rows are earlier than a time.
func indexAt(rows []row, at int64) int {
	i, _ := slices.BinarySearchFunc(rows, at, func(r row, at int64) int { return cmp.Compare(r.at, at) })
	return i
}

// lines returns the ground walked to reach the rows from one time until before another.
func (w walked) lines(from, until int64) (lines [][]beacons.Position) {
	first, end := indexAt(w, from), indexAt(w, until)
	if first > 0 && first < end && w[first].flags&flagBreak == 0 {
		first--
	}
	for i := first; i < end; i++ {
		if i == first || w[i].flags&flagBreak != 0 {
			lines = append(lines, nil)
		}
		lines[len(lines)-1] = append(lines[len(lines)-1], w[i].position())
	}
	return lines
}
