package mvds

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport"
)

// groupChanges is the state of Join, Drop and Prune. They use the store outside any
// step of the driver, so they take turns.
type groupChanges struct {
	turn     chan struct{} // full during one
	refusal  error         // why the store can never prune, if that is known
	canPrune bool          // the store has been seen to keep state
	// unsaved says that a commit may yet change the records of a group that we have left.
	// It is used only inside a step.
	unsaved bool
}

func (g *groupChanges) inTurn(ctx context.Context, do func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case g.turn <- struct{}{}:
		defer func() { <-g.turn }()
		return do()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Join puts us in a group, and takes up what the store has of it. If we are in it
// already, Join only changes who its members are.
func (n *Node) Join(ctx context.Context, group Group) error {
	return n.changing.inTurn(ctx, func() (err error) {
		var joined bool
		n.driver.Do(func() {
			if _, notIn := n.core.group(group.ID); notIn == nil {
				joined, err = true, n.core.Join(group, nil)
			}
		})
		if joined {
			return err
		}
		var stored []Record
		if err := n.scanGroup(ctx, group.ID, func(r Record) { stored = append(stored, r) }); err != nil {
			return err
		}
		n.driver.Do(func() { err = n.core.Join(group, stored) })
		return err
	})
}

// scanGroup visits the stored records of a group that we are not in.
func (n *Node) scanGroup(ctx context.Context, group GroupID, visit func(Record)) error {
	var unsaved bool
	if n.driver.Do(func() { unsaved, n.changing.unsaved = n.changing.unsaved, false }); unsaved {
		if err := n.commitLeft(ctx, func() {}); err != nil {
			return err
		}
	}
	for r, err := range n.store.Scan(0) {
		switch {
		case err != nil:
			return fmt.Errorf("mvds: reading the store: %w", err)
		case ctx.Err() != nil:
			return ctx.Err()
		case r.Group == group:
			visit(r)
		}
	}
	return nil
}

// commitLeft commits a change to a group that we have left, and notes if that is unfinished.
func (n *Node) commitLeft(ctx context.Context, change func()) error {
	err := n.driver.Commit(ctx, func() error { change(); return nil })
	if err != nil {
		n.driver.Do(func() { n.changing.unsaved = true })
	}
	return err
}

// Leave is [Core.Leave].
func (n *Node) Leave(group GroupID) {
	n.driver.Do(func() {
		n.core.Leave(group)
		n.changing.unsaved = n.changing.unsaved || n.core.pending.anyRecords()
	})
}

// AddPeer lists a peer in a group. It is then sent all of the group that it lacks.
func (n *Node) AddPeer(group GroupID, name transport.PeerID) error {
	return n.changePeers(group, func(peers []transport.PeerID) []transport.PeerID { return append(without(peers, name), name) })
}

// RemovePeer takes a peer off a group's list. Unless the group is open, it is then
// neither sent the group's messages nor believed. On a shared link it can still overhear.
func (n *Node) RemovePeer(group GroupID, name transport.PeerID) error {
	return n.changePeers(group, func(peers []transport.PeerID) []transport.PeerID { return without(peers, name) })
}

func without(peers []transport.PeerID, name transport.PeerID) []transport.PeerID {
	return slices.DeleteFunc(slices.Clone(peers), func(other transport.PeerID) bool { return other == name })
}

func (n *Node) changePeers(group GroupID, change func([]transport.PeerID) []transport.PeerID) (err error) {
	n.driver.Do(func() {
		g, notIn := n.core.group(group)
		if err = notIn; err == nil {
			changed := fromConfig(g.GroupConfig)
			changed.Peers = change(changed.Peers)
			err = n.core.Join(changed, nil)
		}
	})
	return err
}

// Prune is [Core.Prune], and returns once that is durable. It needs [Node.Run] to be
// running. Timestamps are whole seconds, so the second that before falls in is kept.
//
// If the store turns out to ignore a batch's Drop or State, the error is [errors.ErrUnsupported].
func (n *Node) Prune(ctx context.Context, group GroupID, before time.Time) error {
	return n.changing.inTurn(ctx, func() error {
		if err := n.checkStore(); err != nil {
			return err
		}
		var dropped []Seq
		err := n.driver.Commit(ctx, func() error {
			err := n.core.Prune(group, before.Unix())
			dropped = n.core.pending.staged.drops
			return err
		})
		if err != nil {
			return err
		}
		return n.checkDropped(dropped)
	})
}

// Drop leaves a group, if we are in it, and deletes its messages and our horizon in it.
// Joining it again fetches what its members still hold. It needs what [Node.Prune] does.
func (n *Node) Drop(ctx context.Context, group GroupID) error {
	return n.changing.inTurn(ctx, func() error {
		if err := n.checkStore(); err != nil {
			return err
		}
		n.Leave(group)
		var seqs []Seq
		if err := n.scanGroup(ctx, group, func(r Record) { seqs = append(seqs, r.Seq) }); err != nil {
			return err
		}
		if err := n.commitLeft(ctx, func() { n.core.dropGroup(group, seqs) }); err != nil {
			return err
		}
		return n.checkDropped(seqs)
	})
}

// checkStore tries a Drop and a State on the store, before anything rests on them. A
// node needs neither until it prunes, so a store may have been written without.
func (n *Node) checkStore() error {
	if n.changing.canPrune {
		return nil
	}
	var last []byte
	n.driver.Do(func() { last = encodeNumber(n.core.lastSeq) })
	err := n.changing.refusal
	if err == nil {
		err = n.store.Commit(Batch{Drop: []Seq{0}, State: map[string][]byte{seqName: last}})
	}
	var state map[string][]byte
	if err == nil {
		state, err = n.store.State()
	}
	if err == nil && state[seqName] == nil {
		err = errors.ErrUnsupported
	}
	if err != nil {
		return fmt.Errorf("mvds: to delete messages, the store must take a batch's Drop and keep its State: %w", err)
	}
	n.changing.canPrune = true
	return nil
}

func (n *Node) checkDropped(seqs []Seq) error {
	if len(seqs) > 0 {
		if _, err := n.store.Get(seqs[0]); err == nil {
			n.changing.canPrune, n.changing.refusal = false, errors.ErrUnsupported
			return fmt.Errorf("mvds: the store has kept the messages, which are no longer synced, because it ignores a batch's Drop: %w", errors.ErrUnsupported)
		}
	}
	return nil
}
