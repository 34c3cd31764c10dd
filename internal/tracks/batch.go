package tracks

import (
	"context"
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
	if b.Len() == 0 && b.cursor == nil {
		return nil
	}
	err := db.writePoints(ctx, func(w *writer) error {
		if b.cursor != nil {
			if _, err := w.tx.Exec(`UPDATE cursor SET value = ?`, int64(*b.cursor)); err != nil {
				return err
			}
		}
		for _, e := range b.entries {
			if err := w.merge(e); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil {
		*b = Batch{}
	}
	return wrap("writing", err)
}
