package tracks

import (
	"database/sql"
	"errors"
)

// writer stores points in a transaction, and keeps their sketches up to date.
type writer struct {
	tx           *sql.Tx
	add, giveWay *sql.Stmt
	ids          map[string]int64
	changed      map[span]bool
}

func newWriter(tx *sql.Tx) (*writer, error) {
	// ?13 is the start of the point's second.
	add, err := tx.Prepare(`INSERT OR IGNORE INTO points SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12
		WHERE ?12 != 2 OR NOT EXISTS (
			SELECT 1 FROM points WHERE track = ?1 AND at BETWEEN ?13 AND ?13 + 999 AND state != 2)`)
	if err != nil {
		return nil, err
	}
	giveWay, err := tx.Prepare(`DELETE FROM points WHERE track = ? AND at = ? AND rank = 0 AND state = 2`)
	return &writer{tx, add, giveWay, map[string]int64{}, map[span]bool{}}, err
}

// insert reports whether the point is new.
func (w *writer) insert(e entry) (bool, error) {
	track, err := w.trackID(e.key)
	if err != nil {
		return false, err
	}
	second := floor(e.at, 1000)
	if e.state != standIn {
		if _, err := w.giveWay.Exec(track, second); err != nil {
			return false, err
		}
	}
	d := e.detail
	result, err := w.add.Exec(track, e.at, e.rank, e.lat, e.lon, int64(e.flags),
		d[0], d[1], d[2], d[3], d[4], int64(e.state), second)
	if err != nil {
		return false, err
	}
	n, _ := result.RowsAffected() // SQLite always knows
	if n > 0 {
		w.changed[span{track, floor(e.at, spanMillis)}] = true
	}
	return n > 0, nil
}

// finish redraws the sketches that have changed.
func (w *writer) finish() error {
	for s := range w.changed {
		if err := s.sketch(w.tx); err != nil {
			return err
		}
	}
	return nil
}

func (w *writer) trackID(key string) (int64, error) {
	id, known := w.ids[key]
	if known {
		return id, nil
	}
	err := w.tx.QueryRow(`SELECT id FROM tracks WHERE key = ?`, key).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = w.tx.QueryRow(`INSERT INTO tracks (key) VALUES (?) RETURNING id`, key).Scan(&id)
	}
	w.ids[key] = id
	return id, err
}
