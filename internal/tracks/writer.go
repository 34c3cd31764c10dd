package tracks

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
)

// writer stores points in a transaction, and keeps their sketches up to date.
type writer struct {
	tx                       *sql.Tx
	add, giveWay, hasPrecise *sql.Stmt
	ids                      map[string]int64
	changed                  map[slot]string // the key of each one's track
}

// writePoints commits all that write does, or nothing.
func (db *DB) writePoints(ctx context.Context, write func(*writer) error) error {
	var changed map[slot]string
	err := db.update(ctx, func(tx *sql.Tx) error {
		w, err := newWriter(tx)
		if err != nil {
			return err
		}
		if err := write(w); err != nil {
			return err
		}
		changed = w.changed
		return w.finish()
	})
	// Noted before the commit, a change could be taken by a reader who then did not see it.
	for s, key := range changed {
		db.changes.note(key, s.start)
	}
	return err
}

func newWriter(tx *sql.Tx) (*writer, error) {
	add, errAdd := tx.Prepare(`INSERT OR IGNORE INTO points VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
	giveWay, errGiveWay := tx.Prepare(`DELETE FROM points WHERE track = ? AND at = ? AND rank = 0 AND state = 2`)
	hasPrecise, err := tx.Prepare(`SELECT EXISTS (SELECT 1 FROM points WHERE track = ?1 AND at BETWEEN ?2 AND ?2 + 999 AND state != 2)`)
	return &writer{tx, add, giveWay, hasPrecise, map[string]int64{}, map[slot]string{}}, cmp.Or(errAdd, errGiveWay, err)
}

// merge stores a point of a track that beacons add to as well, so that no second
// has both a stand-in and a precise point.
func (w *writer) merge(e entry) error {
	track, err := w.trackID(e.key)
	if err != nil {
		return err
	}
	var needless bool
	if second := floor(e.at, 1000); e.state == standIn {
		err = w.hasPrecise.QueryRow(track, second).Scan(&needless)
	} else {
		_, err = w.giveWay.Exec(track, second)
	}
	if err != nil || needless {
		return err
	}
	return w.insert(e)
}

// insert stores a point, unless its track has it.
func (w *writer) insert(e entry) error {
	track, err := w.trackID(e.key)
	if err != nil {
		return err
	}
	d := e.detail
	result, err := w.add.Exec(track, e.at, e.rank, e.lat, e.lon, int64(e.flags), d[0], d[1], d[2], d[3], d[4], int64(e.state))
	if err != nil {
		return err
	}
	if n, _ := result.RowsAffected(); n > 0 { // SQLite always knows
		w.changed[slot{track, floor(e.at, slotMillis)}] = e.key
	}
	return nil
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
