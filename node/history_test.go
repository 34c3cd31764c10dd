package node

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

func latest(t testing.TB, n *Node, count int) []string {
	t.Helper()
	last, err := n.Latest(count)
	require.NoError(t, err)
	return words(last)
}

func TestTextsDatedInTheFutureHideNoNewOne(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo, future := beside(t, ana, "Bo"), numbered(210)
	send(t, ana, "", "first")
	bo.SetGPSTime(time.Now().AddDate(1, 0, 0))
	send(t, bo, "", future...)
	eventually(t, "Ana has them", func() bool { return len(messages(t, ana)) == 211 })
	send(t, ana, "", "last")
	for range 2 { // as they arrived, and from the store
		assert.Equal(t, []string{future[209], "last"}, latest(t, ana, 2))
		assert.Equal(t, slices.Concat([]string{"first"}, future, []string{"last"}), words(messages(t, ana)))
		require.NoError(t, ana.Close())
		ana = start(t, ana.cfg)
	}
}

func TestTheOrderIsPutRightWithOurOwnClock(t *testing.T) {
	t.Parallel()
	n := alone(t)
	for _, hours := range []time.Duration{2, 1} {
		n.SetGPSTime(time.Now().Add(-hours * time.Hour))
		send(t, n, "", fmt.Sprint(hours.Nanoseconds(), " hours ago"))
	}
	n.SetGPSTime(time.Now().Add(-3 * time.Hour))
	send(t, n, "", "3 hours ago")
	assert.Equal(t, []string{"2 hours ago", "1 hours ago", "3 hours ago"}, latest(t, n, 3))
	n.SetGPSTime(time.Now())
	assert.Equal(t, []string{"3 hours ago", "2 hours ago", "1 hours ago"}, latest(t, n, 3))
}

func TestSendOnceSendsOnceAcrossRestarts(t *testing.T) {
	t.Parallel()
	n := alone(t)
	var tries sync.WaitGroup
	for range 20 { // Some give up at once, as a client that times out does.
		tries.Go(func() {
			ctx, cancel := context.WithTimeout(t.Context(), rand.N(2*time.Millisecond))
			defer cancel()
			_, _ = n.SendOnce(ctx, "a", "", "one", "two")
		})
	}
	tries.Wait()
	ids, err := n.SendOnce(t.Context(), "a", "", "one", "two")
	require.NoError(t, err)
	require.NoError(t, n.Close())

	n = start(t, n.cfg)
	again, err := n.SendOnce(t.Context(), "a", "", "one", "two")
	require.NoError(t, err)
	assert.Equal(t, ids, again)
	assert.ErrorIs(t, failure(n.SendOnce(t.Context(), "a", "", "three")), ErrInvalid)
	assert.ErrorIs(t, failure(n.SendOnce(t.Context(), strings.Repeat("k", 129), "", "three")), ErrInvalid)
	assert.NoError(t, failure(n.SendOnce(t.Context(), "b", "", "one")))
	assert.Equal(t, []string{"one", "two", "one"}, words(messages(t, n)))
}

func TestOnlyTheLastKeysAreRemembered(t *testing.T) {
	t.Parallel()
	keys, state := loadSentKeys(nil), map[string][]byte{}
	for i := range maxSentKeys + 1 {
		name, value := keys.add(sentKey{Key: fmt.Sprint(i), IDs: []mvds.ID{{1}}})
		state[name] = value
	}
	assert.Len(t, state, maxSentKeys)
	for key, want := range map[int]bool{0: false, 1: true, maxSentKeys: true} {
		_, found := loadSentKeys(state).find("", fmt.Sprint(key))
		assert.Equal(t, want, found, key)
	}
}

func TestAFlippedBitInATextIsNamedAndMended(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo := beside(t, ana, "Bo")
	send(t, ana, "", "meet at hut 2", "bring rope")
	eventually(t, "they are delivered", func() bool { return messages(t, ana)[0].Delivered && messages(t, ana)[1].Delivered })
	require.NoError(t, bo.Close())
	path := filepath.Join(bo.cfg.Dir, storeFile)
	file, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, bytes.ReplaceAll(file, []byte("hut 2"), []byte("hut 3")), 0o600))

	bo = open(t, bo.cfg)
	assert.Equal(t, []string{"bring rope"}, words(messages(t, bo)))
	require.Len(t, bo.Status().Warnings, 1)
	assert.Contains(t, bo.Status().Warnings[0], "damaged messages in messages.db: 1")

	go func() { _ = bo.Run(context.Background()) }()
	eventually(t, "Ana has replaced it", func() bool { return len(bo.Status().Warnings) == 0 })
	assert.Equal(t, []string{"meet at hut 2", "bring rope"}, words(messages(t, bo)))
}

// A node that is catching up gets the newest text first.
func TestATextFromAFastClockIsNotBuriedByOlderOnesThatFollow(t *testing.T) {
	t.Parallel()
	for lead, watched := range map[time.Duration]bool{5 * time.Second: false, time.Hour: true} {
		var store mvds.MemoryStore
		log := textLog{
			store: &store, basis: func() logBasis { return logBasis{date: time.Now()} },
			read: func(r mvds.Record) (crew.Text, bool) {
				return crew.Text{Heading: crew.Heading{Time: time.Unix(r.Timestamp, 0)}}, true
			},
		}
		if watched {
			require.NoError(t, failure(log.places(last(1))))
		}
		for i, offset := range []time.Duration{lead, -time.Minute, -time.Hour} {
			r := mvds.Record{Seq: mvds.Seq(i + 1), Message: mvds.Message{Timestamp: time.Now().Add(offset).Unix()}}
			require.NoError(t, store.Commit(mvds.Batch{Add: []mvds.Record{r}}))
		}
		order, err := log.places(last(3))
		require.NoError(t, err)
		assert.Equal(t, []mvds.Seq{3, 2, 1}, order, lead)
	}
}
