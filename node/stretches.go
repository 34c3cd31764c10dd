package node

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/posse-mesh/posse/internal/tracks"
)

// Tracks travel as stretches: ours are cut from the tracks and become messages,
// and the messages of others are applied to the tracks.

const (
	// tendEvery is how often imports are looked for, ours and others'.
	tendEvery = 2 * time.Second
	// writeEvery is how often fixes are written and shared, and so how much of a
	// track a power cut can cost. Writing more often would wear an SD card.
	writeEvery = time.Minute
	// cutStillEvery is how often points are shared if they only say that we are still. Each
	// stretch is a signed message that the whole crew keeps for good.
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

// shareStretches posts our unshared points. It is safe to interrupt: until a stretch is marked as shared
// it is cut again byte for byte, and so makes the same message.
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
