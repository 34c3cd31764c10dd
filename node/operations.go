package node

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// Operation is one that this node has taken part in. Each has a map and a chat of its own.
type Operation struct {
	Name    string
	Current bool
}

// Operations lists them, oldest first. A crew begins with one called "first".
func (n *Node) Operations() (all []Operation) {
	n.driver.Do(func() {
		for _, o := range n.member.Operations() {
			all = append(all, Operation{o.Name, o.Last == 0})
		}
	})
	return all
}

// BeginOperation starts one with the same people, a new secret, and a clean map and chat. Only a
// lead can, and it cannot be undone. Calls that are raised stay raised, and each member sends
// again, as [Message.Late], the texts of its own that have not got through.
func (n *Node) BeginOperation(ctx context.Context, name string) error {
	return n.handOver(ctx, func() error { return n.member.BeginOperation(name) })
}

// CheckOperation returns why [Node.BeginOperation] would refuse a name, or nil.
func (n *Node) CheckOperation(name string) (err error) {
	n.driver.Do(func() { _, err = n.member.CheckOperation(name) })
	return invalid(err)
}

// ReadOperation calls read with the node as it was when an operation ended. That node can only
// be read, and only until read returns. For the current operation, or an empty name, it is n.
func (n *Node) ReadOperation(name string, read func(*Node) error) error {
	if name == "" {
		return read(n)
	}
	o, err := n.findOperation(name)
	if err != nil {
		return err
	}
	if o.Last == 0 {
		return read(n)
	}
	n.archive.RLock()
	defer n.archive.RUnlock()
	if _, err := n.findOperation(name); err != nil { // It may have been forgotten meanwhile.
		return err
	}
	n.retireOperations()
	past, err := n.openPast(o)
	if err != nil {
		return n.explain(context.Background(), err)
	}
	return errors.Join(read(past), past.Close())
}

func (n *Node) findOperation(name string) (o crew.Operation, err error) {
	n.driver.Do(func() { o, err = n.member.FindOperation(name) })
	return o, invalid(err)
}

// openPast returns a stopped node that reads a past operation from our store.
func (n *Node) openPast(o crew.Operation) (_ *Node, err error) {
	past := newNode(Config{Dir: n.cfg.Dir, Offline: true, Logger: n.cfg.Logger}, n.identity)
	past.store = n.store
	past.started.Store(true)
	past.ran.Store(true)
	past.stop()
	past.end()
	past.enter(o)
	cfg := past.memberConfig()
	cfg.OnFix = nil
	if past.member, err = crew.LoadPast(cfg, n.store, o, time.Now()); err != nil {
		return nil, err
	}
	past.driver, past.user = mvds.NewDriver(past.member, o.Store(n.store)), user{node: past, as: past.member.User}
	past.opened = append(past.opened, closerFunc(past.closeOperations))
	return past, nil
}

// ForgetOperation deletes a past operation from this node. It does not wait for [Node.Run].
// If it fails, the operation is still listed, with some or none of its content: try again.
func (n *Node) ForgetOperation(ctx context.Context, name string) error {
	if n.life.Err() != nil {
		return ErrStopped
	}
	if !n.archive.TryLock() {
		return invalid(errors.New("a past operation is being read or forgotten: try again when that has ended"))
	}
	defer n.archive.Unlock()
	o, err := n.findOperation(name)
	if err != nil {
		return err
	}
	if o.Last == 0 {
		return invalid(fmt.Errorf("%q is the current operation, and only a past one can be forgotten", o.Name))
	}
	n.retireOperations()
	if err := errors.Join(n.deleteTracks(o), n.deleteRecords(ctx, o)); err != nil {
		return n.explain(ctx, err)
	}
	return n.decideNow(ctx, func() error { n.member.UnlistOperation(o); return nil })
}

// deleteTracks spares a file that another operation has too, as when the crew has gone back to one.
func (n *Node) deleteTracks(o crew.Operation) error {
	var all []crew.Operation
	n.driver.Do(func() { all = n.member.Operations() })
	if slices.ContainsFunc(all, func(other crew.Operation) bool { return other.Group == o.Group && other.After != o.After }) {
		return nil
	}
	for _, suffix := range []string{"-wal", "-shm", ""} {
		if err := os.Remove(filepath.Join(n.cfg.Dir, n.tracksName(o)+suffix)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

// deleteRecords goes a little at a time, so that no commit of the current operation waits long.
func (n *Node) deleteRecords(ctx context.Context, o crew.Operation) error {
	for after := o.After; after < o.Last; after += readPage {
		var batch mvds.Batch
		for seq := after + 1; seq <= min(after+readPage, o.Last); seq++ {
			batch.Drop = append(batch.Drop, seq)
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := n.store.Commit(batch); err != nil {
			return err
		}
	}
	return nil
}
