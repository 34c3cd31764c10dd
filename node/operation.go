package node

import (
	"errors"
	"fmt"
	"sync"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// operation is what the node keeps of one operation, besides the member. Work that takes
// several steps keeps the operation that it began with, so a handover meanwhile cannot make it mix two.
type operation struct {
	*Node
	entry    crew.Operation
	records  mvds.Store
	recorder *recorder
	applied  stretchCursor
	logs     textLogs
}

// retired are the operations that have ended, and whose tracks are still open.
type retired struct {
	closing sync.Mutex
	list    []*operation // only for use inside a step
}

func (n *Node) operation() *operation { return n.current.Load() }

// enter is [crew.Config.OnOperation]. It does no I/O: the tracks are opened when first used.
func (n *Node) enter(o crew.Operation) {
	if old := n.current.Swap(n.newOperation(o)); old != nil {
		n.retired.list = append(n.retired.list, old)
	}
}

func (n *Node) newOperation(o crew.Operation) *operation {
	records := o.Store(n.store)
	file := &trackFile{dir: n.cfg.Dir, name: n.tracksName(o), records: records, notices: &n.notices}
	return &operation{
		Node: n, entry: o, records: records,
		recorder: &recorder{file: file, anchors: map[string]beacons.Position{}, news: importNews}, // The last run may have left points unshared.
		logs:     textLogs{byUser: map[crew.User]*textLog{}},
	}
}

// operationAt returns the operation whose records begin after a place, or nil if it has been
// forgotten. It is only for use before the node runs.
func (n *Node) operationAt(after mvds.Seq) *operation {
	for _, o := range append(n.retired.list, n.operation()) {
		if o.entry.After == after {
			return o
		}
	}
	for _, entry := range n.member.Operations() {
		if entry.After == after {
			n.retired.list = append(n.retired.list, n.newOperation(entry))
			return n.operationAt(after)
		}
	}
	return nil
}

// onward returns the records of this operation and of all before it.
func (o *operation) onward() mvds.Store { return crew.Operation{Last: o.entry.Last}.Store(o.store) }

// tracksName returns the name of an operation's file of tracks.
func (n *Node) tracksName(o crew.Operation) string {
	if o.Group == n.identity.keyring.Origin {
		return tracksFile
	}
	return fmt.Sprintf("tracks-%x.db", o.Group[:6])
}

// retireOperations writes the last fixes of the operations that have ended, and closes their tracks.
func (n *Node) retireOperations() {
	n.retired.closing.Lock()
	defer n.retired.closing.Unlock()
	var ended []*operation
	n.driver.Do(func() { ended, n.retired.list = n.retired.list, nil })
	for _, o := range ended {
		if err := o.recorder.Close(); err != nil {
			n.cfg.Logger.Warn("the last points of an operation's tracks cannot be written", "operation", o.entry.Name, "err", err)
		}
	}
}

// closeOperations closes all tracks, once no step can run.
func (n *Node) closeOperations() (err error) {
	n.retired.closing.Lock()
	defer n.retired.closing.Unlock()
	for _, o := range append(n.retired.list, n.operation()) {
		if o != nil {
			err = errors.Join(err, o.recorder.Close())
		}
	}
	return err
}

type closerFunc func() error

func (f closerFunc) Close() error { return f() }
