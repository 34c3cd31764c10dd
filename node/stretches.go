package node

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/mvds"
)

// Tracks travel as stretches: ours are cut from the tracks and become messages,
// and the messages of others are applied to the tracks.

const (
	// tendEvery is how often imports are looked for, ours and others'.
	tendEvery = 2 * time.Second
	// writeEvery is how often fixes are written and shared, and so how much of a
	// track a power cut can cost. Each time takes some pages of an SD card's life.
	writeEvery = time.Minute
	// Every stretch is a signed message that the whole crew keeps for good, so
	// points are gathered for longer if they only say that we are still.
	cutStillEvery = 15 * time.Minute
)

var errOperationEnded = errors.New("the operation has ended")

// keepTracks writes, applies and shares until ctx ends.
func (n *Node) keepTracks(ctx context.Context) {
	tend := time.NewTicker(tendEvery)
	defer tend.Stop()
	every := min(writeEvery, 4*cmp.Or(n.cfg.Interval, writeEvery)) // Quick beacons want quick tracks.
	var lastWrite, lastCut time.Time
	for {
		n.retireOperations()
		o := n.operation()
		due, worth := time.Since(lastWrite) >= every || o.recorder.err() != nil, importNews
		if due && time.Since(lastCut) >= cutStillEvery {
			worth = stillNews
		} else if due {
			worth = movedNews
		}
		if due {
			lastWrite = time.Now()
			n.driver.Do(n.member.SaveFixes)
		}
		news := o.recorder.take(worth)
		err := o.applyStretches(ctx, due)
		if due || news != noNews {
			err = cmp.Or(o.writeFixes(ctx), err)
		}
		if err == nil && news != noNews {
			err, lastCut = o.recorder.file.use(func(db *tracks.DB) error { return o.shareStretches(ctx, db) }), time.Now()
		}
		if ctx.Err() != nil {
			return
		}
		if o.recorder.setErr(err); err != nil {
			o.recorder.note(news)
		}
		select {
		case <-ctx.Done():
			return
		case <-tend.C:
		}
	}
}

// updateTracks writes all that the node has.
func (o *operation) updateTracks(ctx context.Context) error {
	if err := o.writeFixes(ctx); err != nil {
		return err
	}
	return o.applyStretches(ctx, true)
}

// shareStretches is safe to interrupt: until a stretch is marked it is cut again
// byte for byte, and so makes the same message.
func (o *operation) shareStretches(ctx context.Context, db *tracks.DB) error {
	for {
		stretches, err := db.Cut(ctx)
		if err != nil || len(stretches) == 0 {
			return err
		}
		err = o.driver.Commit(ctx, func() error {
			if o != o.operation() {
				return errOperationEnded
			}
			for _, s := range stretches {
				if err := o.member.ShareStretch(s.Key, s.Newest, s.Data); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := db.MarkShared(ctx, stretches...); err != nil {
			return err
		}
	}
}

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

// applyStretches takes our own too, so the tracks can be rebuilt from the store.
// Unless it is to take all, it leaves a few points of people's tracks for later.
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
