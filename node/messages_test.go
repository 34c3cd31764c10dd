package node

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

func numbered(count int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf("text %d: at the second bridge, and all is well", i)
	}
	return texts
}

func TestLateJoinerReadsHistoryInOrder(t *testing.T) {
	t.Parallel()
	ana, texts := start(t, Config{Dir: join(t, "Ana", "")}), numbered(readPage+10)
	ids := send(t, ana, "", texts...)
	bo := beside(t, ana, "Bo")
	eventually(t, "Ana learns that Bo holds the latest", func() bool {
		latest, err := ana.Latest(2)
		require.NoError(t, err)
		require.Equal(t, texts[len(texts)-2:], words(latest))
		return slices.Equal(latest[1].HeldBy, []string{"Bo"})
	})
	eventually(t, "Bo has them all", func() bool { return len(messages(t, bo)) == len(texts) })
	assert.Equal(t, texts, words(messages(t, bo)))
	assert.Equal(t, ids[0], messages(t, bo)[0].ID)
}

func TestFollowResumesFromACursor(t *testing.T) {
	t.Parallel()
	n := alone(t)
	send(t, n, "", "one", "two")
	cursor := messages(t, n)[0].Cursor
	require.NoError(t, n.Close())

	n = start(t, n.cfg)
	var got []string
	for m, err := range n.Follow(t.Context(), cursor) {
		require.NoError(t, err)
		if got = append(got, m.Text); len(got) == 2 {
			break
		}
		send(t, n, "", "three") // A reader holds no lock.
	}
	assert.Equal(t, []string{"two", "three"}, got)
}

// However texts arrive, and however often it is read meanwhile, the log ends
// with each author's in the order written, and all in order of time.
func TestLogOrder(t *testing.T) {
	t.Parallel()
	for seed := range uint64(50) {
		rng, begin := rand.New(rand.NewPCG(seed, 0)), now()
		texts := make([]crew.Text, 60)
		for i := range texts {
			texts[i].Heading = crew.Heading{FromID: fmt.Sprint(rng.IntN(3)), Count: uint64(i + 1), Time: begin.Add(time.Duration(i/7) * time.Second)}
		}
		rng.Shuffle(len(texts), func(i, j int) { texts[i], texts[j] = texts[j], texts[i] })
		read := func(r mvds.Record) (crew.Text, bool) { return texts[r.Seq-1], true }

		var store mvds.MemoryStore
		log := textLog{store: &store, read: read, basis: func() logBasis { return logBasis{date: time.Now().Add(time.Hour)} }}
		for i := range texts {
			require.NoError(t, store.Commit(mvds.Batch{Add: []mvds.Record{{Seq: mvds.Seq(i + 1)}}}))
			if rng.IntN(4) == 0 {
				_, err := log.places(last(1))
				require.NoError(t, err)
			}
		}
		seqs, err := log.places(last(len(texts)))
		require.NoError(t, err)
		require.Len(t, seqs, len(texts))
		at, counts := begin, map[string]uint64{}
		for _, seq := range seqs {
			text := texts[seq-1]
			require.False(t, text.Time.Before(at), "seed %d", seed)
			require.Greater(t, text.Count, counts[text.FromID], "seed %d", seed)
			at, counts[text.FromID] = text.Time, text.Count
		}
	}
}

func TestWipedMemberJoinsAgainUnderItsName(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	old := beside(t, ana, "Bo")
	require.NoError(t, old.Close())
	send(t, ana, "Bo", "for the old key")
	time.Sleep(time.Second) // A profile is dated to the second.

	bo := beside(t, ana, "Bo")
	oldName, newName := person(ana, old.Status().ID).Name, person(ana, bo.Status().ID).Name
	assert.Regexp(t, "^Bo#", oldName)
	assert.Regexp(t, "^Bo#", newName)
	assert.NotEqual(t, oldName, newName)

	eventually(t, "Ana hears the new Bo", func() bool { return !person(ana, newName).Heard.IsZero() })
	send(t, ana, "Bo", "for the new key")
	eventually(t, "the new Bo gets one and carries the other", func() bool {
		all := messages(t, ana)
		return all[1].Delivered && slices.Contains(all[0].HeldBy, newName)
	})
	assert.False(t, messages(t, ana)[0].Delivered)
	assert.Equal(t, []string{"for the new key"}, words(messages(t, bo)))
}
