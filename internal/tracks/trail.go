package tracks

import (
	"context"
	"database/sql"
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Trails are drawn from sketches, not from points: every write keeps a thinned
// copy of each five minutes that it touches. A day of one track is then 288
// small rows, however often its receiver reports.
const (
	spanMillis     = 5 * 60 * 1000
	sketchPoints   = 16
	untimedPoints  = 500 // a file with no times is one span, however long
	minTrailPoints = 2
)

// Trail is a track thinned for drawing.
type Trail struct {
	Key string
	// Segments are split by [Gap], oldest first. Their fixes have no detail.
	Segments [][]beacons.Fix
}

// Trails returns every track that has points since the given time, in order of
// key, each with at most maxPoints (2 or more). A zero time gives all, files
// without times included.
func (db *DB) Trails(ctx context.Context, since time.Time, maxPoints int) ([]Trail, error) {
	keys, err := db.Keys(ctx)
	if err != nil {
		return nil, err
	}
	from := int64(minPlace)
	if !since.IsZero() {
		from = since.UnixMilli()
	}
	var trails []Trail
	var rows []row
	for _, key := range keys {
		if rows, err = db.sketched(ctx, rows[:0], key, from); err != nil {
			return nil, wrap("reading trails", err)
		}
		if len(rows) > 0 {
			trails = append(trails, Trail{key, segments(thin(rows, max(maxPoints, minTrailPoints)))})
		}
	}
	return trails, nil
}

// sketched joins a track's sketches from a time on, with a break at every gap.
func (db *DB) sketched(ctx context.Context, rows []row, key string, from int64) ([]row, error) {
	for data, err := range query(ctx, db.sql, scanValue[[]byte], `SELECT data FROM sketches
		WHERE track = (SELECT id FROM tracks WHERE key = ?) AND start >= ? ORDER BY start`, key, floor(from, spanMillis)) {
		if err != nil {
			return nil, err
		}
		seam := len(rows)
		if rows, err = decode(rows, data); err != nil {
			return nil, err
		}
		// A sketch keeps its span's first and last points, so the rule is exact here too.
		markGaps(rows[max(seam-1, 0) : seam+1])
	}
	for len(rows) > 0 && rows[0].at < from {
		rows = rows[1:]
	}
	return rows, nil
}

// span is five minutes of one track.
type span struct{ track, start int64 }

func (s span) sketch(tx *sql.Tx) error {
	rows, err := collect(query(context.Background(), tx, scanPlace,
		`SELECT at, lat, lon, flags FROM points WHERE track = ? AND at >= ? AND at < ?`+fixOrder,
		s.track, s.start, s.start+spanMillis))
	if err != nil {
		return err
	}
	markGaps(rows)
	budget := sketchPoints
	if s.start < minTime {
		budget = untimedPoints
	}
	data, _ := encode(thin(rows, budget)) // 500 points without detail always fit
	_, err = tx.Exec(`REPLACE INTO sketches VALUES (?, ?, ?)`, s.track, s.start, data)
	return err
}

func scanPlace(rows *sql.Rows) (r row, err error) {
	var flags int64
	err = rows.Scan(&r.at, &r.lat, &r.lon, &flags)
	r.flags = byte(flags) & (flagBreak | flagUntimed)
	return r, err
}

func markGaps(rows []row) {
	for i := 1; i < len(rows); i++ {
		if Gap(rows[i-1].point(), rows[i].point()) {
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
