package tracks

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Batch gathers changes for one commit. The zero value is empty. Its methods do
// no I/O, and one that returns an error has added nothing.
type Batch struct {
	entries []entry
	cursor  *uint64
}

type entry struct {
	key   string
	state state
	row
}

// Record adds a fix of our own or of one of our trackers, which [DB.Cut] will share.
func (b *Batch) Record(key string, fix beacons.Fix) error {
	return wrap("recording", b.addFix(key, uncut, fix))
}

// Hear adds a fix from a beacon. It stands in until the track has a precise
// point within the same second, and is dropped if it already has one.
func (b *Batch) Hear(key string, fix beacons.Fix) error {
	fix.Time = fix.Time.Truncate(time.Second)
	return wrap("recording a beacon", b.addFix(key, standIn, fix))
}

func (b *Batch) addFix(key string, s state, fix beacons.Fix) error {
	if fix.Time.IsZero() {
		return errors.New("the fix has no time")
	}
	r, err := newRow(Point{Fix: fix})
	if err != nil {
		return err
	}
	b.add(key, s, r)
	return nil
}

// Apply adds the points of another member's [Stretch.Data].
func (b *Batch) Apply(key string, stretch []byte) error {
	rows, err := decode(nil, stretch)
	b.add(key, settled, rows...)
	return wrap("bad stretch", err)
}

func (b *Batch) add(key string, s state, rows ...row) {
	for _, r := range rows {
		b.entries = append(b.entries, entry{key, s, r})
	}
}

// SetCursor notes how far the caller has read in its store of messages. It is
// committed together with the stretches that those messages held.
func (b *Batch) SetCursor(cursor uint64) { b.cursor = &cursor }

// Len returns the number of points gathered.
func (b *Batch) Len() int { return len(b.entries) }

// Write commits all of b and empties it, or commits nothing and leaves it to be tried again.
func (db *DB) Write(ctx context.Context, b *Batch) error {
	_, err := db.write(ctx, b)
	return wrap("writing", err)
}

func (db *DB) write(ctx context.Context, b *Batch) (added int, err error) {
	if b.Len() == 0 && b.cursor == nil {
		return 0, nil
	}
	err = db.update(ctx, func(tx *sql.Tx) error {
		if b.cursor != nil {
			if _, err := tx.Exec(`UPDATE cursor SET value = ?`, int64(*b.cursor)); err != nil {
				return err
			}
		}
		added, err = insert(tx, b.entries)
		return err
	})
	if err != nil {
		return 0, err
	}
	*b = Batch{}
	return added, nil
}

// insert stores entries, redraws the sketches that they change, and counts the new points.
func insert(tx *sql.Tx, entries []entry) (added int, err error) {
	// ?13 is the start of the point's second.
	add, err := tx.Prepare(`INSERT OR IGNORE INTO points SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12
		WHERE ?12 != 2 OR NOT EXISTS (
			SELECT 1 FROM points WHERE track = ?1 AND at BETWEEN ?13 AND ?13 + 999 AND state != 2)`)
	if err != nil {
		return 0, err
	}
	giveWay, err := tx.Prepare(`DELETE FROM points WHERE track = ? AND at = ? AND rank = 0 AND state = 2`)
	if err != nil {
		return 0, err
	}
	ids := map[string]int64{}
	changed := map[span]bool{}
	for _, e := range entries {
		track, known := ids[e.key]
		if !known {
			if track, err = trackID(tx, e.key); err != nil {
				return 0, err
			}
			ids[e.key] = track
		}
		second := floor(e.at, 1000)
		if e.state != standIn {
			if _, err := giveWay.Exec(track, second); err != nil {
				return 0, err
			}
		}
		d := e.detail
		result, err := add.Exec(track, e.at, e.rank, e.lat, e.lon, int64(e.flags),
			d[0], d[1], d[2], d[3], d[4], int64(e.state), second)
		if err != nil {
			return 0, err
		}
		if n, _ := result.RowsAffected(); n > 0 { // SQLite always knows
			added++
			changed[span{track, floor(e.at, spanMillis)}] = true
		}
	}
	for s := range changed {
		if err := s.sketch(tx); err != nil {
			return 0, err
		}
	}
	return added, nil
}

func trackID(tx *sql.Tx, key string) (id int64, err error) {
	err = tx.QueryRow(`SELECT id FROM tracks WHERE key = ?`, key).Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		err = tx.QueryRow(`INSERT INTO tracks (key) VALUES (?) RETURNING id`, key).Scan(&id)
	}
	return id, err
}
