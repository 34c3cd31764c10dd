package node

import (
	"cmp"
	"context"
	"sync"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/mvds"
)

// stretchCursor is how far the store has been searched for stretches. The tracks
// keep a copy, which lags while there are none to write.
type stretchCursor struct {
	sync.Mutex
	db  *tracks.DB // for which it was searched
	seq mvds.Seq
}

// checkCursor starts the search afresh if the store ends before the tracks' cursor.
// It has then been lost or restored, and will give those places to other messages.
func checkCursor(db *tracks.DB, records mvds.Store) error {
	ctx := context.Background()
	saved, err := db.Cursor(ctx)
	if err != nil || saved == 0 {
		return err
	}
	for _, err := range records.Scan(mvds.Seq(saved - 1)) {
		return err
	}
	var batch tracks.Batch
	batch.SetCursor(0)
	return db.Write(ctx, &batch)
}

// applyStretches writes the stretches in the store to the tracks. That includes our own, so the tracks can be
// rebuilt from the store. Unless all is set, it spares the disk by waiting for an import or a large batch.
func (o *operation) applyStretches(ctx context.Context, all bool) error {
	o.applied.Lock()
	defer o.applied.Unlock()
	return o.recorder.file.use(func(db *tracks.DB) error {
		if o.applied.db != db {
			o.applied.db, o.applied.seq = db, 0
		}
		return o.applyTo(ctx, db, all)
	})
}

func (o *operation) applyTo(ctx context.Context, db *tracks.DB, all bool) error {
	const mostPoints, mostLag = 20_000, 4096
	saved, err := db.Cursor(ctx)
	if err != nil {
		return err
	}
	var batch tracks.Batch
	seq := max(o.applied.seq, mvds.Seq(saved))
	write := func() error {
		batch.SetCursor(uint64(seq))
		return db.Write(ctx, &batch)
	}
	for r, err := range o.records.Scan(seq) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if seq = r.Seq; r.Class == mvds.Bulk {
			all = o.addStretch(&batch, r).Imported || all
		}
		if batch.Len() >= mostPoints {
			if err := write(); err != nil {
				return err
			}
			all = true
		}
	}
	if batch.Len() > 0 && !all {
		return nil
	}
	if batch.Len() > 0 || seq > mvds.Seq(saved)+mostLag {
		if err := write(); err != nil {
			return err
		}
	}
	o.applied.seq = seq
	return nil
}

// addStretch returns the track that a message adds to, if any.
func (n *Node) addStretch(batch *tracks.Batch, r mvds.Record) (track crew.Track) {
	var data []byte
	n.driver.Do(func() {
		if key, stretch, ok := n.member.Stretch(r); ok {
			track, data = n.member.Track(key), stretch
		}
	})
	if track.Key == "" {
		return track
	}
	if err := batch.Apply(track.Key, data); err != nil {
		n.cfg.Logger.Warn("a piece of a track cannot be read, and is left out", "track", track.Key, "err", err)
	}
	return track
}
