package mvds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/transport"
)

// Machine is a state machine that a [Driver] or a simulator can run: a [Core],
// or an application built around one. Each step is Advance, one other call,
// and then Poll.
type Machine interface {
	// Advance gives the time: elapsed never goes back, and wall may.
	Advance(elapsed time.Duration, wall time.Time)
	// Receive, PeerUp and Pull are those of [transport.Handler], for one link.
	Receive(LinkID, transport.Frame)
	PeerUp(LinkID, transport.PeerID)
	Pull(LinkID, transport.Room) (transport.Frame, bool)
	// Poll returns what the caller should do next.
	Poll() Work
	// Unsaved hands over the changes so far. Other steps may run while they are
	// committed, but not another Unsaved before Saved gives the outcome.
	Unsaved() Batch
	Saved(error)
}

// ErrStopped is returned by calls that need a [Driver] whose Run has ended.
var ErrStopped = errors.New("mvds: stopped")

// Driver runs a [Machine] on the real clock, with a store and transports.
type Driver struct {
	store Store
	links []transport.Transport
	start time.Time
	save  chan struct{}
	ended chan struct{}

	mu      sync.Mutex // guards the machine and the rest
	machine Machine
	timer   *time.Timer
	timerAt time.Duration
	next    *commit // the one that will take the changes made now
	running *commit
	failure error
	stopped bool
}

// commit is one attempt to save. Its err is set before done is closed.
type commit struct {
	done chan struct{}
	err  error
}

func newCommit() *commit { return &commit{done: make(chan struct{})} }

// NewDriver joins a machine to its store and links, which must be in the order
// of the machine's media.
func NewDriver(m Machine, store Store, links ...transport.Transport) *Driver {
	d := &Driver{
		machine: m, store: store, links: links, start: time.Now(), save: make(chan struct{}, 1),
		timer: time.NewTimer(Never), timerAt: Never, next: newCommit(), ended: make(chan struct{}),
	}
	d.Do(func() {})
	return d
}

// Run works until ctx ends or a transport fails, and saves what is left. A
// failing store does not stop it: see [Driver.Err]. Call it once.
func (d *Driver) Run(ctx context.Context) error {
	group, ctx := errgroup.WithContext(ctx)
	for id, t := range d.links {
		group.Go(func() error { return t.Run(ctx, handler{d, LinkID(id)}) })
	}
	group.Go(func() error { return repeat(ctx, d.save, d.commit) })
	group.Go(func() error { return repeat(ctx, d.timer.C, func() { d.Do(func() { d.timerAt = Never }) }) })
	err := group.Wait()

	d.Do(func() { d.stopped = true })
	d.commit()
	close(d.ended)
	return err
}

func repeat[T any](ctx context.Context, signal <-chan T, do func()) error {
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-signal:
			do()
		}
	}
}

// Do runs one step, in which f may use the machine. f must not block.
func (d *Driver) Do(f func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	wall := time.Now()
	now := wall.Sub(d.start)
	d.machine.Advance(now, wall.Round(0))
	f()
	work := d.machine.Poll()
	if work.Save {
		d.askToSave()
	}
	for _, id := range work.Pull {
		d.links[id].Wake()
	}
	if work.Wake < d.timerAt {
		d.timerAt = work.Wake
		d.timer.Reset(work.Wake - now)
	}
}

func (d *Driver) askToSave() {
	select {
	case d.save <- struct{}{}:
	default:
	}
}

// Commit runs f as a step, and waits until its changes are durable. If it
// returns the store's error, messages that f appended are not stored and will
// not be sent, but see [Env.OnUnsaved]. If ctx ends first, they may be.
func (d *Driver) Commit(ctx context.Context, f func() error) error {
	var c *commit
	err := ErrStopped
	d.Do(func() {
		if !d.stopped {
			c, err = d.next, f()
		}
	})
	if err != nil {
		return err
	}
	d.askToSave()
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (d *Driver) commit() {
	var c *commit
	var batch Batch
	d.Do(func() {
		c, d.running, d.next = d.next, d.next, newCommit()
		batch = d.machine.Unsaved()
	})
	write := len(batch.Add)+len(batch.Hold)+len(batch.Drop)+len(batch.State) > 0
	if write {
		if err := d.store.Commit(batch); err != nil {
			c.err = fmt.Errorf("cannot save: %w", err)
		}
	}
	d.Do(func() {
		d.machine.Saved(c.err)
		if d.running = nil; write {
			d.failure = c.err
		}
	})
	close(c.done)
}

// Changed returns a channel that is closed when a commit next ends.
func (d *Driver) Changed() <-chan struct{} {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.running != nil {
		return d.running.done
	}
	return d.next.done
}

// Follow yields the store's records beyond a cursor, and then each new one. It
// ends with an error: the store's, ctx's or [ErrStopped].
func (d *Driver) Follow(ctx context.Context, after Seq) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for cursor, ended := after, false; ; {
			changed := d.Changed()
			for r, err := range d.store.Scan(cursor) {
				if err = cmp.Or(err, ctx.Err()); err != nil {
					yield(Record{}, err)
					return
				}
				if !yield(r, nil) {
					return
				}
				cursor = r.Seq
			}
			if ended {
				yield(Record{}, ErrStopped)
				return
			}
			select {
			case <-d.ended:
				ended = true // Its last commit is still to be read.
			case <-ctx.Done():
				yield(Record{}, ctx.Err())
				return
			case <-changed:
			}
		}
	}
}

// Err returns why the latest write to the store failed, or nil if it did not.
// While writes fail, nothing new is acked, so peers keep it for us.
func (d *Driver) Err() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.failure
}

// handler is the driver as one link sees it.
type handler struct {
	*Driver
	id LinkID
}

func (h handler) Receive(f transport.Frame) { h.Do(func() { h.machine.Receive(h.id, f) }) }
func (h handler) PeerUp(p transport.PeerID) { h.Do(func() { h.machine.PeerUp(h.id, p) }) }

func (h handler) Pull(room transport.Room) (f transport.Frame, ok bool) {
	h.Do(func() { f, ok = h.machine.Pull(h.id, room) })
	return f, ok
}
