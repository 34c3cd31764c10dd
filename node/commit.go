package node

import (
	"context"
	"errors"

	"github.com/posse-mesh/posse/mvds"
)

// commit has the member do something, and waits until that is durable. The
// member does no I/O, so whatever it refuses is the caller's mistake.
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

// decide is commit for a step that rests on what is stored. Such steps take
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

// decideOn is decide for a step that gives an ID.
func (n *Node) decideOn(ctx context.Context, do func() (string, error)) (string, error) {
	var id string
	if err := n.decide(ctx, func() (err error) { id, err = do(); return err }); err != nil {
		return "", err // The step may yet run, and write id.
	}
	return id, nil
}

// despiteDisk takes the outcome of a commit of calls or positions. Those go on from
// memory if the disk fails, which is then no error: [Status.StoreErr] tells of it.
func despiteDisk(ctx context.Context, err error) error {
	if errors.Is(err, ErrInvalid) || errors.Is(err, ErrStopped) || errors.Is(err, ctx.Err()) {
		return err
	}
	return nil
}

// explain turns an error that came of the node's end into [ErrStopped]. What a
// closed database says would pass for a failing disk.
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
