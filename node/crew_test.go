package node

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

func member(n *Node, name string) Member {
	members := n.Members()
	if i := slices.IndexFunc(members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return members[i]
	}
	return Member{}
}

func follows(t *testing.T, n, lead *Node) {
	t.Helper()
	eventually(t, "it follows", func() bool {
		ours, theirs := n.Status(), lead.Status()
		return ours.Topic == theirs.Topic && ours.Operation == theirs.Operation
	})
}

func warns(t *testing.T, n *Node, words string) {
	t.Helper()
	eventually(t, "it warns: "+words, func() bool { return strings.Contains(strings.Join(n.Status().Warnings, " "), words) })
}

func topicOfInvite(t *testing.T, dir string) string {
	inv, err := ReadInvite(dir)
	require.NoError(t, err)
	return inv.Topic()
}

func TestRemovalOverAProgramsOwnLinks(t *testing.T) {
	t.Parallel()
	network, dir := transport.NewNetwork(transport.NetworkConfig{Shared: true}), join(t, "Ana", "")
	on := func(name, dir string) *Node { return start(t, only(dir, network.Join(transport.PeerID(name)))) }
	late := join(t, "Late", dir)
	ana, bo, cy := on("a", dir), on("b", join(t, "Bo", dir)), on("c", join(t, "Cy", dir))
	eventually(t, "they meet", func() bool { return len(ana.Who()) == 3 && len(bo.Who()) == 3 && len(cy.Who()) == 3 })
	assert.ErrorIs(t, bo.RemoveMember(t.Context(), "Cy"), ErrInvalid)

	before := topicOfInvite(t, dir)
	require.NoError(t, ana.RemoveMember(t.Context(), "Cy"))
	assert.NotEqual(t, before, topicOfInvite(t, dir))
	send(t, ana, "", "after")
	eventually(t, "it is delivered", func() bool { return messages(t, ana)[0].Delivered && member(ana, "Bo").Followed })
	warns(t, cy, "has removed this node")
	assert.Empty(t, messages(t, cy))
	assert.Equal(t, Removed, member(bo, "Cy").State)

	warns(t, on("l", late), "Ask for a new invite")
	di := on("d", join(t, "Di", dir))
	eventually(t, "a new invite lets in", func() bool { return len(messages(t, di)) == 1 && member(di, "Cy").State == Removed })
}

func TestAPastOperationIsReadAndForgotten(t *testing.T) {
	t.Parallel()
	ctx, ana := t.Context(), start(t, Config{Dir: join(t, "Ana", "")})
	bo, kid := beside(t, ana, "Bo"), addTracker(t, ana, "Kid")
	lastWeek := fixAt(46.5, now().Add(-7*24*time.Hour))
	require.NoError(t, ana.ReportTracker(ctx, kid.ID, lastWeek))
	require.NoError(t, ana.Mark(ctx, "Clue", lastWeek.Position))
	const secretWords = "words to be forgotten"
	send(t, ana, "", secretWords)
	eventually(t, "it is delivered", func() bool { return messages(t, ana)[0].Delivered })
	cursor, err := bo.LastCursor()
	require.NoError(t, err)

	require.NoError(t, ana.BeginOperation(ctx, "Ridge"))
	assert.Equal(t, []Operation{{"first", false}, {"Ridge", true}}, ana.Operations())
	assert.Empty(t, messages(t, ana))
	assert.Empty(t, ana.Markers())
	assert.Empty(t, points(t, ana, "Kid"))
	assert.Nil(t, person(ana, "Kid").Fix)
	_, known := ana.TrackerByToken(kid.Token)
	assert.True(t, known)
	send(t, ana, "", "this week")
	assert.Equal(t, "this week", take(t, 1, bo.Follow(ctx, cursor))[0].Text)
	assert.Equal(t, "this week", take(t, 1, bo.Follow(ctx, 0))[0].Text)

	readFirst := func(n *Node) error {
		return n.ReadOperation("First", func(past *Node) error {
			all := messages(t, past)
			assert.Equal(t, []string{secretWords}, words(all))
			assert.Equal(t, []string{"Bo"}, all[0].HeldBy)
			assert.Len(t, past.Markers(), 1)
			assert.Equal(t, []Point{{Fix: lastWeek}}, points(t, past, "Kid"))
			assert.ErrorIs(t, failure(past.Send(ctx, "", "too late")), ErrStopped)
			assert.ErrorIs(t, failure(past.Import(ctx, "walk", []Point{{Fix: lastWeek}})), ErrStopped)
			return nil
		})
	}
	require.NoError(t, readFirst(ana))
	require.NoError(t, ana.Close())
	ana = open(t, Config{Dir: ana.cfg.Dir, Offline: true})
	require.NoError(t, readFirst(ana))

	assert.ErrorContains(t, ana.ForgetOperation(ctx, "Ridge"), "is the current operation")
	require.NoError(t, ana.ForgetOperation(ctx, "first"))
	assert.ErrorIs(t, readFirst(ana), ErrInvalid)
	require.NoError(t, ana.Close())
	assert.NoFileExists(t, filepath.Join(ana.cfg.Dir, tracksFile))
	stored, err := os.ReadFile(filepath.Join(ana.cfg.Dir, storeFile))
	require.NoError(t, err)
	assert.False(t, strings.Contains(string(stored), secretWords))
	ana = open(t, Config{Dir: ana.cfg.Dir, Offline: true})
	assert.Equal(t, []Operation{{"Ridge", true}}, ana.Operations())
	assert.Equal(t, []string{"this week"}, words(messages(t, ana)))
}

// A crash can fall between the writes of the two files, and either can be lost or restored alone.
func TestTheLaterOfTheIdentityAndTheStoreCounts(t *testing.T) {
	t.Parallel()
	for name, putBack := range map[string]func(dir string, old map[string][]byte) error{
		"old identity": func(dir string, old map[string][]byte) error {
			return os.WriteFile(filepath.Join(dir, identityFile), old[identityFile], 0o600)
		},
		"old store": func(dir string, old map[string][]byte) error {
			return os.WriteFile(filepath.Join(dir, storeFile), old[storeFile], 0o600)
		},
		"no store": func(dir string, _ map[string][]byte) error { return os.Remove(filepath.Join(dir, storeFile)) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			ana := start(t, Config{Dir: join(t, "Ana", "")})
			bo, old := beside(t, ana, "Bo"), map[string][]byte{}
			cfg := Config{Dir: bo.cfg.Dir, Peers: ana.Status().Addrs}
			require.NoError(t, bo.Close())
			for _, file := range []string{identityFile, storeFile} {
				var err error
				old[file], err = os.ReadFile(filepath.Join(cfg.Dir, file))
				require.NoError(t, err)
			}
			bo = start(t, cfg)
			require.NoError(t, ana.BeginOperation(t.Context(), "Ridge"))
			follows(t, bo, ana)
			require.NoError(t, bo.Close())

			require.NoError(t, putBack(cfg.Dir, old))
			bo = open(t, Config{Dir: cfg.Dir, Offline: true})
			assert.Equal(t, ana.Status().Topic, bo.Status().Topic)
			assert.Equal(t, ana.Status().Topic, topicOfInvite(t, cfg.Dir))
			assert.Contains(t, bo.Operations(), Operation{"Ridge", true})
			require.NoError(t, bo.Close())
			bo = start(t, cfg)
			send(t, ana, "Bo", "still here?")
			eventually(t, "it is delivered", func() bool { return messages(t, ana)[0].Delivered })
			follows(t, bo, ana)
		})
	}
}

func TestNothingIsLostOrMixedWhileOperationsChange(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	require.NoError(t, beside(t, ana, "Bo").Close())
	ctx, stop := context.WithCancel(t.Context())
	sent := make(chan []string)
	go func() {
		var accepted []string
		for i := 0; ctx.Err() == nil; i++ {
			if _, err := ana.Send(t.Context(), "", fmt.Sprint(i)); assert.NoError(t, err) {
				accepted = append(accepted, fmt.Sprint(i))
			}
			assert.NoError(t, ana.Report(fixAt(46.5, time.Now())))
			assert.NoError(t, failure(ana.Trails(t.Context(), time.Time{}, 10)))
			assert.NoError(t, failure(ana.Latest(5)))
		}
		sent <- accepted
	}()
	for week := range 8 {
		require.NoError(t, ana.BeginOperation(t.Context(), fmt.Sprint("week ", week)))
		require.NoError(t, ana.ReadOperation("first", func(past *Node) error { return failure(past.Tracks(t.Context())) }))
	}
	stop()
	assert.ElementsMatch(t, <-sent, words(messages(t, ana)), "nobody else has held any")
	assert.NoError(t, ana.Status().StoreErr)
}

// BenchmarkStartAfterASeason reports how long a node with 50 operations of 2,000 texts takes
// to open, and its heap then, each as a multiple of the same after one.
//
//	go test ./node -run '^$' -bench StartAfterASeason -benchtime 20x
func BenchmarkStartAfterASeason(b *testing.B) {
	var dirs [2]string
	for i, weeks := range []int{1, 50} {
		n := alone(b)
		for week := range weeks {
			require.NoError(b, n.BeginOperation(b.Context(), fmt.Sprint("week ", week)))
			for texts := range slices.Chunk(numbered(2000), MaxTexts) {
				send(b, n, "", texts...)
			}
		}
		require.NoError(b, n.Close())
		dirs[i] = n.cfg.Dir
	}
	var took, heap [2]float64
	for b.Loop() {
		for i, dir := range dirs {
			before, began := liveHeap(), time.Now()
			n, err := Open(Config{Dir: dir, Offline: true})
			require.NoError(b, err)
			took[i] += time.Since(began).Seconds()
			heap[i] += liveHeap() - before
			require.NoError(b, n.Close())
		}
	}
	b.ReportMetric(took[1]/took[0], "x-start")
	b.ReportMetric(heap[1]/heap[0], "x-heap")
}

func liveHeap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}
