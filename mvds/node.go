package mvds

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

const (
	maxUnreadLive = 1024 // live messages that the application has not read; further ones are dropped
	maxRepeats    = 4096 // bodies in Node.repeats; the oldest goes
)

// Node is one peer, ready to use. Its methods are safe for concurrent use.
type Node struct {
	core   *Core
	driver *Driver
	store  Store
	live   chan Message
	loaded Seq // the last that was in the store when it was opened
	// repeats has the last timestamp given to each body that is sent often.
	repeats  *simplelru.LRU[wire.ShortID, int64]
	changing groupChanges
}

// Open loads a store, and returns a node that syncs it over the given links
// once it is run.
//
// A store whose State fails is taken never to have pruned, and cannot prune.
func Open(cfg Config, store Store, links ...transport.Transport) (*Node, error) {
	n := &Node{store: store, live: make(chan Message, maxUnreadLive), repeats: catalog.NewCache[int64](maxRepeats)}
	env := Env{Rand: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64())), Get: store.Get, OnLive: n.onLive}
	for _, t := range links {
		env.Media = append(env.Media, t.Medium())
	}
	env.State, n.changing.refusal = store.State()
	n.changing.turn = make(chan struct{}, 1)
	var err error
	if n.core, err = NewCore(cfg, env); err != nil {
		return nil, err
	}
	_, n.core.inMemory = store.(*MemoryStore)
	for r, err := range store.Scan(0) {
		if err != nil {
			return nil, fmt.Errorf("mvds: reading the store: %w", err)
		}
		n.core.Restore(r)
		n.core.Verify(r)
		n.loaded = r.Seq
	}
	n.driver = NewDriver(n.core, store, links...)
	return n, nil
}

// Run syncs until ctx ends or a transport fails. Call it once.
func (n *Node) Run(ctx context.Context) error { return n.driver.Run(ctx) }

// Send stores bodies as new messages, in one commit, and returns their IDs
// once they are durable. It needs [Node.Run] to be running. Each is stamped
// with the time, or with a later second if an equal message is held or the
// group has been pruned beyond now.
//
// If one is refused, those before it are still sent, and their IDs returned.
// If ctx ends first, the messages may yet be sent.
func (n *Node) Send(ctx context.Context, group GroupID, bodies ...[]byte) ([]ID, error) {
	ids, now := make([]ID, 0, len(bodies)), time.Now().Unix()
	var refusal error
	err := n.driver.Commit(ctx, func() error {
		if horizon, ok := n.core.horizons[group]; ok {
			now = max(now, horizon)
		}
		for _, body := range bodies {
			id, err := n.append(Message{group, now, body})
			if refusal = err; err != nil {
				break
			}
			ids = append(ids, id)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return ids, refusal
}

// append moves a message's timestamp on until the message is new.
func (n *Node) append(m Message) (ID, error) {
	first, err := n.core.Append(m)
	if !errors.Is(err, ErrDuplicate) {
		return first, err
	}
	body := Message{Group: m.Group, Body: m.Body}.toWire().ID().Short()
	if last, ok := n.repeats.Get(body); ok {
		m.Timestamp = max(m.Timestamp, last)
	}
	for {
		m.Timestamp++
		if id, err := n.core.Append(m); !errors.Is(err, ErrDuplicate) {
			n.repeats.Add(body, m.Timestamp)
			return id, err
		}
	}
}

// Follow yields the stored messages beyond a cursor, our own included, and then
// each new one. It ends with an error: the store's, ctx's or [ErrStopped].
//
// Keep the Seq of the last one handled, and pass it after a restart, to see
// each message once. A slow reader delays nobody. Of a key, it may see only
// the newest version, and it misses what is pruned first. A message that was damaged when the store was opened is left
// out, and comes as a new one if a peer replaces it.
func (n *Node) Follow(ctx context.Context, after Seq) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for r, err := range n.driver.Follow(ctx, after) {
			damaged := err == nil && r.Seq <= n.loaded && r.Message.ID() != r.ID
			if !damaged && !yield(r, err) {
				return
			}
		}
	}
}

// Live returns the live messages that arrive. They are dropped while the
// channel is full, and may come twice if a transport repeats a frame.
func (n *Node) Live() <-chan Message { return n.live }

func (n *Node) onLive(_ LinkID, m Message, _ transport.Frame) {
	select {
	case n.live <- m:
	default:
		n.core.drops.Overflow++
	}
}

// Holders is [Core.Holders].
func (n *Node) Holders(id ID) (holders []transport.PeerID) {
	n.driver.Do(func() { holders = n.core.Holders(id) })
	return holders
}

// Wait returns once the given peers have acked a message, or a newer version of its key.
// With none given, it waits for all that its group lists or, if there are none, for anyone.
//
// It fails with [ErrNotFound] if we do not hold the message, with [ErrPruned] if it is too
// old for one of the peers, and also if one is not in the group, or ctx or Run ends.
func (n *Node) Wait(ctx context.Context, id ID, peers ...transport.PeerID) error {
	n.driver.Do(func() { n.core.waiters++ })
	defer n.driver.Do(func() { n.core.waiters-- })
	for ended := false; ; {
		changed := n.driver.Changed()
		var held bool
		var err error
		if n.driver.Do(func() { held, err = n.core.heldBy(id, peers) }); held || err != nil {
			return err
		}
		if ended {
			return ErrStopped
		}
		select {
		case <-changed:
		case <-n.driver.ended:
			ended = true
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Stats is [Core.Stats].
func (n *Node) Stats() (s Stats) {
	n.driver.Do(func() { s = n.core.Stats() })
	return s
}

// Err is [Driver.Err].
func (n *Node) Err() error { return n.driver.Err() }
