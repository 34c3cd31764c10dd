package tracks

import (
	"context"
	"database/sql"
	"errors"
	"time"
)

// maxOutbox is the most stretches that wait to be marked as shared. Further
// points stay uncut until there is room.
const maxOutbox = 16

// Stretch is a run of our own points, ready to be sent.
type Stretch struct {
	// ID names it to [DB.MarkShared].
	ID int64
	// Key is its track. Data does not contain it.
	Key string
	// Newest is the time of its last point, or zero if its file had no times.
	Newest time.Time
	// Data is what [Batch.Apply] takes: at most [MaxStretchBytes].
	Data []byte
}

// Cut packs recorded and imported points into stretches, and returns up to 16
// that await [DB.MarkShared]. Call the two in turn until Cut returns none.
//
// A stretch is on disk before it is returned, and comes back byte for byte
// until it is marked, so a crash in between neither loses nor doubles one.
func (db *DB) Cut(ctx context.Context) (stretches []Stretch, err error) {
	err = db.update(ctx, func(tx *sql.Tx) error {
		var waiting int
		if err := tx.QueryRow(`SELECT count(*) FROM outbox`).Scan(&waiting); err != nil {
			return err
		}
		for ; waiting < maxOutbox; waiting++ {
			if err := cutOne(ctx, tx); errors.Is(err, sql.ErrNoRows) {
				break
			} else if err != nil {
				return err
			}
		}
		stretches, err = collect(query(ctx, tx, scanStretch,
			`SELECT outbox.id, key, newest, data FROM outbox JOIN tracks ON tracks.id = track ORDER BY outbox.id`))
		return err
	})
	if err != nil {
		return nil, wrap("cutting stretches", err)
	}
	return stretches, nil
}

// cutOne moves one stretch of uncut points to the outbox, or returns sql.ErrNoRows.
func cutOne(ctx context.Context, tx *sql.Tx) error {
	var track int64
	if err := tx.QueryRow(`SELECT track FROM points INDEXED BY uncut WHERE state = 1 LIMIT 1`).Scan(&track); err != nil {
		return err
	}
	rows, err := collect(query(ctx, tx, scanRow,
		`SELECT `+rowColumns+` FROM points INDEXED BY uncut WHERE state = 1 AND track = ?`+fixOrder+` LIMIT ?`,
		track, maxStretchPoints))
	if err != nil {
		return err
	}
	data, n := encode(rows)
	last := rows[n-1]
	if _, err := tx.Exec(`INSERT INTO outbox (track, newest, data) VALUES (?, ?, ?)`, track, last.at, data); err != nil {
		return err
	}
	_, err = tx.Exec(`UPDATE points INDEXED BY uncut SET state = 0
		WHERE state = 1 AND track = ? AND (at, rank, lat, lon) <= (?, ?, ?, ?)`,
		track, last.at, last.rank, last.lat, last.lon)
	return err
}

func scanStretch(rows *sql.Rows) (s Stretch, err error) {
	var newest int64
	err = rows.Scan(&s.ID, &s.Key, &newest, &s.Data)
	s.Newest = time.UnixMilli(max(newest, minTime)).UTC()
	return s, err
}

// MarkShared forgets stretches that the caller has stored durably.
func (db *DB) MarkShared(ctx context.Context, stretches ...Stretch) error {
	return wrap("marking stretches", db.update(ctx, func(tx *sql.Tx) error {
		for _, s := range stretches {
			if _, err := tx.Exec(`DELETE FROM outbox WHERE id = ?`, s.ID); err != nil {
				return err
			}
		}
		return nil
	}))
}
