package mvds_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/mvds/sqlite"
	"github.com/posse-mesh/posse/transport"
)

var pair = mvds.Group{ID: group, Peers: []transport.PeerID{"ann", "bob"}}

func inGroups(self transport.PeerID, groups ...mvds.Group) mvds.Config {
	return mvds.Config{Self: self, Groups: groups}
}

// inBubble runs a test on a virtual clock, with a lossy network of small frames.
func inBubble(t *testing.T, test func(*testing.T, *transport.Network)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, transport.NewNetwork(transport.NetworkConfig{MaxFrame: 64, Loss: 0.3})) })
}

func wait(t *testing.T, n *mvds.Node, id mvds.ID, peers ...transport.PeerID) error {
	ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
	defer cancel()
	return n.Wait(ctx, id, peers...)
}

func count(t *testing.T, store mvds.Store) (n int) {
	for _, err := range store.Scan(0) {
		require.NoError(t, err)
		n++
	}
	return n
}

func TestANodeJoinsLeavesAndDropsWhileRunning(t *testing.T) {
	inBubble(t, func(t *testing.T, network *transport.Network) {
		ctx, store := t.Context(), &mvds.MemoryStore{}
		ann, _ := start(t, inGroups("ann", mvds.Group{ID: group}), &mvds.MemoryStore{}, network.Join("ann"))
		bob, _ := start(t, inGroups("bob"), store, network.Join("bob"))
		first := send(t, ann, string(make([]byte, 4096)))
		require.ErrorContains(t, wait(t, ann, first, "bob"), "not in the message's group")

		require.NoError(t, ann.AddPeer(group, "bob"))
		require.NoError(t, bob.Join(ctx, pair))
		require.NoError(t, wait(t, ann, first))

		bob.Leave(group)
		second := send(t, ann, "second")
		require.ErrorIs(t, wait(t, ann, second, "bob"), context.DeadlineExceeded)
		require.NoError(t, bob.Join(ctx, pair))
		require.NoError(t, wait(t, ann, second, "ann", "bob"))
		_, cursor := read(t, bob, 0, 2)
		assert.Equal(t, 2, count(t, store))

		require.NoError(t, bob.Drop(ctx, group))
		assert.Zero(t, count(t, store))
		require.NoError(t, bob.Join(ctx, pair))
		time.Sleep(time.Hour)
		again, _ := read(t, bob, cursor, 2)
		assert.Contains(t, again, "second")

		assert.ErrorContains(t, ann.AddPeer(mvds.GroupID{9}, "bob"), "not in group")
		assert.ErrorContains(t, ann.AddPeer(group, ""), "a name is 1 to")
	})
}

func TestAWaitEndsWhenItCannotSucceed(t *testing.T) {
	for name, c := range map[string]struct {
		end  func(ann *mvds.Node, stop func()) error
		want string
	}{
		"the peer is removed": {func(ann *mvds.Node, _ func()) error { return ann.RemovePeer(group, "bob") }, "not in the message's group"},
		"we leave":            {func(ann *mvds.Node, _ func()) error { ann.Leave(group); return nil }, mvds.ErrNotFound.Error()},
		"we stop":             {func(_ *mvds.Node, stop func()) error { stop(); return nil }, mvds.ErrStopped.Error()},
		"we prune": {
			func(ann *mvds.Node, _ func()) error { return ann.Prune(context.Background(), group, time.Now()) },
			mvds.ErrNotFound.Error(),
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, network *transport.Network) {
				ann, stop := start(t, inGroups("ann", pair), &mvds.MemoryStore{}, network.Join("ann"))
				id := send(t, ann, "hi")
				time.AfterFunc(time.Minute, func() { assert.NoError(t, c.end(ann, stop)) })
				assert.ErrorContains(t, wait(t, ann, id, "bob"), c.want)
			})
		})
	}
}

func TestAWaitLearnsOfAPeersHorizon(t *testing.T) {
	inBubble(t, func(t *testing.T, network *transport.Network) {
		network.Cut("ann", "bob")
		ann, _ := start(t, inGroups("ann", pair), &mvds.MemoryStore{}, network.Join("ann"))
		bob, _ := start(t, inGroups("bob", pair), &mvds.MemoryStore{}, network.Join("bob"))
		old := send(t, ann, "old")
		time.Sleep(time.Hour)
		require.NoError(t, bob.Prune(t.Context(), group, time.Now().Add(time.Minute)))
		network.Mend("ann", "bob")
		require.ErrorIs(t, wait(t, ann, old), mvds.ErrPruned)
		assert.NoError(t, wait(t, bob, send(t, bob, "stamped at the horizon")))
	})
}

func TestAWaitForAKeyEndsWithItsNewestVersion(t *testing.T) {
	inBubble(t, func(t *testing.T, network *transport.Network) {
		ann, bob := config("ann"), config("bob")
		ann.Policy = func(m mvds.Message) (mvds.Verdict, error) {
			return mvds.Verdict{Key: "k", Version: uint64(m.Body[0])}, nil
		}
		bob.Policy = ann.Policy
		n, _ := start(t, ann, &mvds.MemoryStore{}, network.Join("ann"))
		first := send(t, n, "1")
		send(t, n, "2")
		require.ErrorIs(t, wait(t, n, first), context.DeadlineExceeded, "an open group waits for anyone")
		start(t, bob, &mvds.MemoryStore{}, network.Join("bob"))
		assert.NoError(t, wait(t, n, first))

		network.Cut("ann", "bob")
		third := send(t, n, "3")
		assert.NoError(t, wait(t, n, first, "bob"), "he has acked the second")
		assert.ErrorIs(t, wait(t, n, third, "bob"), context.DeadlineExceeded)
	})
}

func TestAWaitEndsAlthoughItsKeyChangesFasterThanAnAckComes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		network, ann, bob := transport.NewNetwork(transport.NetworkConfig{}), inGroups("ann", pair), inGroups("bob", pair)
		ann.Policy = func(m mvds.Message) (mvds.Verdict, error) {
			return mvds.Verdict{Key: "k", Version: uint64(m.Body[0])}, nil
		}
		bob.Policy = ann.Policy
		n, _ := start(t, ann, &mvds.MemoryStore{}, network.Join("ann"))
		start(t, bob, &slowStore{}, network.Join("bob"))
		time.Sleep(time.Second)
		first := send(t, n, "0")
		var writer sync.WaitGroup
		defer writer.Wait()
		writer.Go(func() {
			for version := '1'; version <= 'z'; version++ {
				time.Sleep(time.Millisecond)
				send(t, n, string(version))
			}
		})
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		assert.NoError(t, n.Wait(ctx, first))
	})
}

func TestACancelledCallDeletesNothing(t *testing.T) {
	inBubble(t, func(t *testing.T, _ *transport.Network) {
		ann, _ := start(t, inGroups("ann", pair), &mvds.MemoryStore{})
		send(t, ann, "kept")
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		for range 20 {
			require.ErrorIs(t, ann.Prune(ctx, group, time.Now().Add(time.Hour)), context.Canceled)
			require.ErrorIs(t, ann.Drop(ctx, group), context.Canceled)
		}
		assert.Equal(t, 1, ann.Stats().Stored)
	})
}

func TestAPruneLastsInSQLite(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "messages.db")
	run := func(use func(*mvds.Node, mvds.Store)) {
		store, err := sqlite.Open(path)
		require.NoError(t, err)
		defer store.Close()
		n, stop := start(t, inGroups("ann", pair), store)
		defer stop()
		use(n, store)
	}
	horizon := time.Now().Add(time.Hour)
	run(func(n *mvds.Node, store mvds.Store) {
		send(t, n, "old")
		require.NoError(t, n.Prune(t.Context(), group, horizon))
		assert.Zero(t, count(t, store))
	})
	run(func(n *mvds.Node, store mvds.Store) {
		send(t, n, "new")
		r, err := store.Get(2)
		require.NoError(t, err, "a reader whose cursor is 1 must see it")
		assert.Equal(t, horizon.Unix(), r.Timestamp)
	})
}

// partialStore is a store that was written for a node that never pruned.
type partialStore struct {
	mvds.MemoryStore
	ignoresDrop, ignoresState bool
	refusal                   error // of a Drop or any State
}

func (s *partialStore) Commit(b mvds.Batch) error {
	if s.refusal != nil && len(b.Drop)+len(b.State) > 0 {
		return s.refusal
	}
	if s.ignoresDrop {
		b.Drop = nil
	}
	if s.ignoresState {
		b.State = nil
	}
	return s.MemoryStore.Commit(b)
}

func (s *partialStore) State() (map[string][]byte, error) {
	state, _ := s.MemoryStore.State()
	return state, s.refusal
}

func TestAStoreThatCannotPruneSaysSoAndGoesOn(t *testing.T) {
	notWritten := errors.New("not written")
	for name, c := range map[string]struct {
		store *partialStore
		want  error
	}{
		"ignores Drop":  {&partialStore{ignoresDrop: true}, errors.ErrUnsupported},
		"ignores State": {&partialStore{ignoresState: true}, errors.ErrUnsupported},
		"refuses both":  {&partialStore{refusal: notWritten}, notWritten},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, func(t *testing.T, network *transport.Network) {
				other := mvds.Group{ID: mvds.GroupID{2}}
				ann, _ := start(t, inGroups("ann", pair, other), c.store, network.Join("ann"))
				start(t, inGroups("bob", pair), &mvds.MemoryStore{}, network.Join("bob"))
				require.NoError(t, wait(t, ann, send(t, ann, "before")))
				_, err := ann.Send(t.Context(), other.ID, []byte("of another group"))
				require.NoError(t, err)
				time.Sleep(time.Minute)

				for range 2 {
					assert.ErrorIs(t, ann.Prune(t.Context(), group, time.Now()), c.want)
				}
				assert.ErrorIs(t, ann.Drop(t.Context(), other.ID), c.want)
				assert.Equal(t, 2, count(t, c.store))

				ann.Leave(group)
				require.NoError(t, ann.Join(t.Context(), pair))
				assert.NoError(t, wait(t, ann, send(t, ann, "after")))
			})
		})
	}
}

func TestGroupsChangeWhileOthersSend(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		ctx, network, store := t.Context(), transport.NewNetwork(transport.NetworkConfig{}), &slowStore{}
		ann, _ := start(t, inGroups("ann", pair), &mvds.MemoryStore{}, network.Join("ann"))
		bob, _ := start(t, inGroups("bob", pair), store, network.Join("bob"))
		var all sync.WaitGroup
		const sent = 300
		all.Go(func() {
			for i := range sent {
				_, err := ann.Send(ctx, group, fmt.Append(nil, i))
				assert.NoError(t, err)
				time.Sleep(3 * time.Millisecond)
			}
		})
		for _, change := range []func() error{
			func() error { bob.Leave(group); return nil },
			func() error { return bob.Join(ctx, pair) },
			func() error { return bob.Join(ctx, pair) },
			func() error { return bob.Drop(ctx, group) },
		} {
			all.Go(func() {
				for i := range 30 {
					assert.NoError(t, change())
					time.Sleep(time.Duration(i) * 2 * time.Millisecond)
				}
			})
		}
		all.Wait()
		require.NoError(t, bob.Join(ctx, pair))
		time.Sleep(time.Hour)
		assert.Equal(t, sent, bob.Stats().Stored)
		assert.Equal(t, sent, count(t, store), "each is stored once")
	})
}

// slowStore takes long enough over a commit for much to happen meanwhile.
type slowStore struct{ mvds.MemoryStore }

func (s *slowStore) Commit(b mvds.Batch) error {
	time.Sleep(10 * time.Millisecond)
	return s.MemoryStore.Commit(b)
}
