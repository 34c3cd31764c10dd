package meshtastic

import (
	"context"
	"time"
)

// pacer keeps a gap between the end of one write and the start of the next.
type pacer struct {
	gap time.Duration
	// turn is held by a writer, and for the gap after it.
	turn chan struct{}
	// line lets only one of the writers that are not urgent wait for the turn.
	line chan struct{}
}

func newPacer(gap time.Duration) pacer {
	return pacer{gap: gap, turn: make(chan struct{}, 1), line: make(chan struct{}, 1)}
}

// wait returns when it is the caller's turn. Call done after writing.
func (p pacer) wait(ctx context.Context, urgent bool) (done func(), err error) {
	if !urgent {
		if err := acquire(ctx, p.line); err != nil {
			return nil, err
		}
		defer func() { <-p.line }()
	}
	if err := acquire(ctx, p.turn); err != nil {
		return nil, err
	}
	return func() { time.AfterFunc(p.gap, func() { <-p.turn }) }, nil
}

func acquire(ctx context.Context, lock chan<- struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case lock <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
