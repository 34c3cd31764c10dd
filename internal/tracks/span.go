package tracks

import (
	"context"
	"time"
)

// Span is a range of time, with both its ends. A zero end is open. A point with no time
// is only in the span of all time.
type Span struct{ From, To time.Time }

// period is a [Span] in the units of a row.
type period struct{ first, last int64 }

var allTime = period{minPlace, maxTime}

func (s Span) period() period {
	p := allTime
	if !s.From.IsZero() {
		p.first = s.From.Add(time.Millisecond - 1).UnixMilli()
	}
	if !s.To.IsZero() {
		p.last = s.To.UnixMilli()
	}
	return p
}

func (p period) contains(r *row) bool {
	return p == allTime || r.flags&flagUntimed == 0 && r.at >= p.first && r.at <= p.last
}

// cut drops the rows that are not in the period, in place. A row that follows one of those begins a segment.
func (p period) cut(rows []row) []row {
	kept, begins := rows[:0], byte(0)
	for _, r := range rows {
		if !p.contains(&r) {
			begins = flagBreak
			continue
		}
		r.flags |= begins
		kept, begins = append(kept, r), 0
	}
	return kept
}

// rowsIn reads a period of a track.
func (db *DB) rowsIn(ctx context.Context, key string, p period) ([]row, error) {
	return collect(query(ctx, db.sql, scanRow, `SELECT `+rowColumns+` FROM points
		WHERE track = (SELECT id FROM tracks WHERE key = ?) AND at BETWEEN ? AND ?`+fixOrder, key, p.first, p.last))
}

// ruleOf returns the gap rule for all the rows of an imported track.
func ruleOf(rows []row) Rule {
	var pace Pace
	for i := range rows {
		pace.Add(rows[i].point())
	}
	return pace.Rule()
}
