package tracks

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
)

// Trails are drawn from sketches, not from points: every write keeps a thinned
// copy of each five minutes that it touches. A day of one track is then 288
// small rows, however often its receiver reports.
const (
	slotMillis    = 5 * 60 * 1000
	sketchPoints  = 16
	untimedPoints = 500 // points with no times, or all with the same, are one slot however far they go
)

// slot is five minutes of one track.
type slot struct{ track, start int64 }

func (s slot) sketch(tx *sql.Tx) error {
	const within = ` FROM points WHERE track = ? AND at >= ? AND at < ?`
	var count, lastRank int
	err := tx.QueryRow(`SELECT count(*), max(rank)`+within, s.track, s.start, s.start+slotMillis).Scan(&count, &lastRank)
	if err != nil {
		return err
	}
	rows := make([]row, 0, count)
	for r, err := range query(context.Background(), tx, scanRow, `SELECT `+rowColumns+within+fixOrder, s.track, s.start, s.start+slotMillis) {
		if err != nil {
			return err
		}
		rows = append(rows, r)
	}
	if rows = drawable(rows); len(rows) == 0 {
		_, err = tx.Exec(`DELETE FROM sketches WHERE track = ? AND start = ?`, s.track, s.start)
		return err
	}
	budget := sketchPoints
	if lastRank >= sketchPoints {
		budget = untimedPoints
	}
	data, _ := encode(thin(rows, budget)) // 500 points without detail always fit
	_, err = tx.Exec(`REPLACE INTO sketches VALUES (?, ?, ?)`, s.track, s.start, data)
	return err
}

// drawable drops the details and poor fixes of a slot's rows, and marks its gaps, in place.
func drawable(rows []row) []row {
	good := rows[:0]
	var begins byte // a poor fix hands its break on
	for _, r := range rows {
		if begins |= r.flags & flagBreak; !r.point().poor() {
			good, begins = append(good, row{at: r.at, lat: r.lat, lon: r.lon, flags: r.flags&flagUntimed | begins}), 0
		}
	}
	markGaps(good, Rule{})
	return good
}

// sketched joins the sketches of a track that a period touches.
func (db *DB) sketched(ctx context.Context, key string, p period) ([]row, error) {
	sketches, err := collect(query(ctx, db.sql, scanValue[[]byte], `SELECT data FROM sketches
		WHERE track = (SELECT id FROM tracks WHERE key = ?) AND start BETWEEN ? AND ? ORDER BY start`, key, floor(p.first, slotMillis), p.last))
	if err != nil {
		return nil, err
	}
	rows := make([]row, 0, len(sketches)*sketchPoints)
	for _, data := range sketches {
		if rows, err = decode(rows, data); err != nil {
			return nil, fmt.Errorf("%w: %w", errDamaged, err)
		}
	}
	return rows, nil
}

// cutSketched cuts sketched rows to a period. The slots at its ends are read from
// the points, since their sketches may have few or none of those within it.
func (db *DB) cutSketched(ctx context.Context, key string, rows []row, p period) ([]row, error) {
	for _, start := range slices.Compact([]int64{floor(p.first, slotMillis), floor(p.last, slotMillis)}) {
		first, end := indexAt(rows, start), indexAt(rows, start+slotMillis)
		if first == end {
			continue
		}
		exact, err := db.rowsIn(ctx, key, period{start, start + slotMillis - 1})
		if err != nil {
			return nil, err
		}
		rows = slices.Replace(rows, first, end, drawable(exact)...)
	}
	return p.cut(rows), nil
}
