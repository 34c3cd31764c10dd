package tracks

import (
	"context"
	"database/sql"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Trails are drawn from sketches, not from points: every write keeps a thinned
// copy of each five minutes that it touches. A day of one track is then 288
// small rows, however often its receiver reports.
const (
	spanMillis     = 5 * 60 * 1000
	sketchPoints   = 16
	untimedPoints  = 500 // points with no times, or all with the same, are one span however far they go
	minTrailPoints = 2
)

// View is how much of a track to draw.
type View struct {
	// Since leaves out older points. Zero gives all, those without times included.
	Since time.Time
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
	from := int64(minPlace)
	if !v.Since.IsZero() {
		from = v.Since.UnixMilli()
	}
	rows, err := db.sketched(ctx, key, from)
	if err != nil {
		return nil, wrap("reading a trail", err)
	}
	var pace Pace
	if v.Imported {
		for i := range rows {
			pace.Add(rows[i].point())
		}
	}
	// A sketch has its own gaps marked, and keeps its span's first and last points.
	rule := pace.Rule()
	for i := 1; i < len(rows); i++ {
		if floor(rows[i-1].at, spanMillis) != floor(rows[i].at, spanMillis) {
			markGaps(rows[i-1:i+1], rule)
		}
	}
	return segments(thin(carryOn(rows, v.Unwritten, from), max(v.MaxPoints, minTrailPoints))), nil
}

// carryOn appends the good fixes that are later than every row, and not before a time.
func carryOn(rows []row, fixes []beacons.Fix, from int64) []row {
	for _, fix := range slices.SortedFunc(slices.Values(fixes), func(a, b beacons.Fix) int { return a.Time.Compare(b.Time) }) {
		r, err := newRow(Point{Fix: beacons.Fix{Position: fix.Position, Time: fix.Time}})
		if err != nil || fix.Time.IsZero() || (Point{Fix: fix}).poor() || r.at < from || len(rows) > 0 && r.at <= rows[len(rows)-1].at {
			continue
		}
		rows = append(rows, r)
		markGaps(rows[max(len(rows)-2, 0):], Rule{})
	}
	return rows
}

// sketched joins a track's sketches from a time on.
func (db *DB) sketched(ctx context.Context, key string, from int64) ([]row, error) {
	var sketches [][]byte
	for data, err := range query(ctx, db.sql, scanValue[[]byte], `SELECT data FROM sketches
		WHERE track = (SELECT id FROM tracks WHERE key = ?) AND start >= ? ORDER BY start`, key, floor(from, spanMillis)) {
		if err != nil {
			return nil, err
		}
		sketches = append(sketches, data)
	}
	rows := make([]row, 0, len(sketches)*sketchPoints)
	for _, data := range sketches {
		var err error
		if rows, err = decode(rows, data); err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
	}
	for len(rows) > 0 && rows[0].at < from {
		rows = rows[1:]
	}
	return rows, nil
}

// span is five minutes of one track.
type span struct{ track, start int64 }

func (s span) sketch(tx *sql.Tx) error {
	const within = ` FROM points WHERE track = ? AND at >= ? AND at < ?`
	var count, lastRank int
	err := tx.QueryRow(`SELECT count(*), max(rank)`+within, s.track, s.start, s.start+spanMillis).Scan(&count, &lastRank)
	if err != nil {
		return err
	}
	rows := make([]row, 0, count)
	var begins byte // a poor fix hands its break on
	for r, err := range query(context.Background(), tx, scanRow, `SELECT `+rowColumns+within+fixOrder, s.track, s.start, s.start+spanMillis) {
		if err != nil {
			return err
		}
		if begins |= r.flags & flagBreak; !r.point().poor() {
			rows, begins = append(rows, row{at: r.at, lat: r.lat, lon: r.lon, flags: r.flags&flagUntimed | begins}), 0
		}
	}
	if len(rows) == 0 {
		_, err = tx.Exec(`DELETE FROM sketches WHERE track = ? AND start = ?`, s.track, s.start)
		return err
	}
	markGaps(rows, Rule{})
	budget := sketchPoints
	if lastRank >= sketchPoints {
		budget = untimedPoints
	}
	data, _ := encode(thin(rows, budget)) // 500 points without detail always fit
	_, err = tx.Exec(`REPLACE INTO sketches VALUES (?, ?, ?)`, s.track, s.start, data)
	return err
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
