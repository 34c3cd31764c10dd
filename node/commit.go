package node

import (
	"context"
	"errors"

	"github.com/posse-mesh/posse/mvds"
)

// A step is a function that the driver runs under its one lock, by Do or Commit. The member may be
// used only inside a step, and a step must not block, as every link waits for it.

// commit runs a step, and waits until what it did is durable. The member
// does no I/O, so whatever it refuses is the caller's mistake.
func (n *Node) commit(ctx context.Context, do func() error) error {
	if n.life.Err() != nil {
		return ErrStopped
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	waiting, cancel := either(ctx, n.ended)
	defer cancel()
	return n.explain(ctx, n.driver.Commit(waiting, func() error { return invalid(do()) }))
}

// decide is commit for a step that first reads what is stored. Such steps take
// turns, so that two callers cannot both find a name free, or an alarm not yet raised.
// A turn lasts until the step's commit has ended, even if its caller stops waiting.
func (n *Node) decide(ctx context.Context, do func() error) error {
	select {
	case n.deciding <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := ctx.Err(); err != nil {
		<-n.deciding
		return err
	}
	result := make(chan error, 1)
	go func() {
		defer func() { <-n.deciding }()
		result <- n.commit(context.WithoutCancel(ctx), do)
	}()
	select {
	case err := <-result:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// decideOn is decide for a step that returns an ID.
func (n *Node) decideOn(ctx context.Context, do func() (string, error)) (string, error) {
	var id string
	if err := n.decide(ctx, func() (err error) { id, err = do(); return err }); err != nil {
		return "", err // The step may still be running, so id must not be read.
	}
	return id, nil
}

// decideNow is decide for a step that need not wait for Run. Until then nothing
// else commits, so the step saves itself.
func (n *Node) decideNow(ctx context.Context, do func() error) (err error) {
	var running bool
	n.driver.Do(func() {
		if running = n.started.Load(); running {
			return
		}
		if err = invalid(do()); err == nil {
			err = n.store.Commit(n.member.Unsaved())
			n.member.Saved(err)
		}
	})
	if running {
		return n.decide(ctx, do)
	}
	n.changes.fire()
	return n.explain(ctx, err)
}

// inMemory runs a step whose work need not be durable, and tells those who wait on [Node.Changed].
func (n *Node) inMemory(do func() error) (err error) {
	if n.life.Err() != nil {
		return ErrStopped
	}
	n.driver.Do(func() { err = do() })
	n.changes.fire()
	return invalid(err)
}

// despiteDisk drops the disk's error from a commit of calls or positions. Those are
// sent from memory if the disk fails, and [Status.StoreErr] tells of it.
func despiteDisk(ctx context.Context, err error) error {
	if errors.Is(err, ErrInvalid) || errors.Is(err, ErrStopped) || errors.Is(err, ctx.Err()) {
		return err
	}
	return nil
}

// explain turns an error that is due to the node's stopping into [ErrStopped]. Otherwise
// the error of a closed database would be taken for a failing disk.
func (n *Node) explain(ctx context.Context, err error) error {
	switch {
	case err == nil, errors.Is(err, ErrInvalid), errors.Is(err, ctx.Err()):
		return err
	case n.closed.Load(), errors.Is(err, mvds.ErrStopped), errors.Is(err, context.Canceled):
		return ErrStopped
	}
	return err
}

// either returns a context that ends with the first of two.
func either(a, b context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(a)
	unwatch := context.AfterFunc(b, cancel)
	return ctx, func() { unwatch(); cancel() }
}
