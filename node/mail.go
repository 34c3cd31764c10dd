package node

import (
	"context"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/tracks"
)

// leaveWait is the longest that a node which is stopping waits for its hubs.
const leaveWait = 3 * time.Second

// leaveMail gives the connected hubs all that they lack of ours. What is left goes at the next run.
func (n *Node) leaveMail(ctx context.Context) {
	o := n.operation()
	var connected bool
	if n.driver.Do(func() { connected = n.member.Leave() }); !connected {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, leaveWait)
	defer cancel()
	if err := o.recorder.file.use(func(db *tracks.DB) error { return o.shareStretches(ctx, db) }); err != nil {
		n.cfg.Logger.Warn("stopping before all tracks are shared; they go at the next run", "err", err)
	}
	if owed := n.awaitHubs(ctx); owed != (crew.Owed{}) {
		n.cfg.Logger.Warn("stopping before a hub has all our mail; it goes at the next run", "messages", owed.Messages, "positions_and_words", owed.Notes)
	}
}

// awaitHubs returns what the hubs still lack, once that is nothing or ctx has ended.
func (n *Node) awaitHubs(ctx context.Context) (owed crew.Owed) {
	const lookEvery = 20 * time.Millisecond
	look := time.NewTicker(lookEvery)
	defer look.Stop()
	for {
		_ = n.driver.Commit(ctx, func() error { return nil }) // If it fails, calls and positions go from memory.
		if n.driver.Do(func() { owed = n.member.Owed() }); owed == (crew.Owed{}) {
			return owed
		}
		select {
		case <-ctx.Done():
			return owed
		case <-look.C:
		}
	}
}
