package node

import (
	"cmp"
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/tracks"
	"github.com/posse-mesh/posse/mvds"
)

// Tracks travel as stretches: ours are cut from the tracks and become messages,
// and the messages of others are applied to the tracks.

const (
	// tendEvery is how often fixes are written, and so how much of a receiver's
	// track a power cut can cost.
	tendEvery = 2 * time.Second
	// Every stretch is a signed message that the whole crew keeps for good, so
	// points are gathered first, and for longer if they only say that we are still.
	cutEvery      = 30 * time.Second
	cutStillEvery = 15 * time.Minute
)

func (n *Node) openTracks() error {
	db, err := tracks.Open(filepath.Join(n.cfg.Dir, tracksFile))
	if err != nil {
		return err
	}
	n.recorder = &recorder{db: db, anchors: map[string]beacons.Position{}}
	n.opened = append(n.opened, n.recorder)
	return n.checkCursor(n.life)
}

// keepTracks writes, applies and shares until ctx ends.
func (n *Node) keepTracks(ctx context.Context) {
	tend := time.NewTicker(tendEvery)
	defer tend.Stop()
	every := min(cutEvery, 5*cmp.Or(n.cfg.Interval, cutEvery)) // Quick beacons want quick tracks.
	n.recorder.note(importNews)                                // The last run may have left anything.
	for lastCut := time.Now(); ; {
		worth := importNews
		if since := time.Since(lastCut); since >= cutStillEvery {
			worth = stillNews
		} else if since >= every {
			worth = movedNews
		}
		news := n.recorder.take(worth)
		n.driver.Do(n.member.SaveFixes)
		err := n.updateTracks(ctx)
		if err == nil && news != noNews {
			err, lastCut = n.shareStretches(ctx), time.Now()
		}
		if ctx.Err() != nil {
			return
		}
		if n.recorder.setErr(err); err != nil {
			n.recorder.note(news)
		}
		select {
		case <-ctx.Done():
			return
		case <-tend.C:
		}
	}
}

func (n *Node) updateTracks(ctx context.Context) error {
	if err := n.recorder.flush(ctx); err != nil {
		return err
	}
	return n.applyStretches(ctx)
}

// shareStretches is safe to interrupt: until a stretch is marked it is cut again
// byte for byte, and so makes the same message.
func (n *Node) shareStretches(ctx context.Context) error {
	for {
		stretches, err := n.recorder.db.Cut(ctx)
		if err != nil || len(stretches) == 0 {
			return err
		}
		err = n.driver.Commit(ctx, func() error {
			for _, s := range stretches {
				if err := n.member.ShareStretch(s.Key, s.Newest, s.Data); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := n.recorder.db.MarkShared(ctx, stretches...); err != nil {
			return err
		}
	}
}

// stretchCursor is how far the store has been searched for stretches. The tracks
// keep a copy, which lags while there are none to write.
type stretchCursor struct {
	sync.Mutex
	seq mvds.Seq
}

// checkCursor starts the search afresh if the store ends before the tracks' cursor.
// It has then been lost or restored, and will give those places to other messages.
func (n *Node) checkCursor(ctx context.Context) error {
	saved, err := n.recorder.db.Cursor(ctx)
	if err != nil || saved == 0 {
		return err
	}
	for _, err := range n.store.Scan(mvds.Seq(saved - 1)) {
		return err
	}
	var batch tracks.Batch
	batch.SetCursor(0)
	return n.recorder.db.Write(ctx, &batch)
}

// applyStretches takes our own too, so the tracks can be rebuilt from the store.
func (n *Node) applyStretches(ctx context.Context) error {
	const mostPoints, mostLag = 20_000, 4096
	n.applied.Lock()
	defer n.applied.Unlock()
	saved, err := n.recorder.db.Cursor(ctx)
	if err != nil {
		return err
	}
	var batch tracks.Batch
	seq := max(n.applied.seq, mvds.Seq(saved))
	write := func() error {
		batch.SetCursor(uint64(seq))
		return n.recorder.db.Write(ctx, &batch)
	}
	for r, err := range n.store.Scan(seq) {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if seq = r.Seq; r.Class == mvds.Bulk {
			n.addStretch(&batch, r)
		}
		if batch.Len() >= mostPoints {
			if err := write(); err != nil {
				return err
			}
		}
	}
	if batch.Len() > 0 || seq > mvds.Seq(saved)+mostLag {
		if err := write(); err != nil {
			return err
		}
	}
	n.applied.seq = seq
	return nil
}

func (n *Node) addStretch(batch *tracks.Batch, r mvds.Record) {
	var key string
	var data []byte
	var ok bool
	if n.driver.Do(func() { key, data, ok = n.member.Stretch(r) }); !ok {
		return
	}
	if err := batch.Apply(key, data); err != nil {
		n.cfg.Logger.Warn("a piece of a track cannot be read, and is left out", "track", key, "err", err)
	}
}
