package mvds

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

func TestAnAnswerEndsWhenThePullerTurnsToAnotherNeighbour(t *testing.T) {
	answered := func(pulled ...transport.PeerID) []string {
		ann := holding(t, texts("old", 20)...)
		for _, to := range pulled {
			ann.hear("bob", pulling(to, wire.AllTime, wire.Filter{}))
		}
		return bodies(ann.w.run(time.Minute))
	}
	assert.NotEmpty(t, answered("ann"))
	assert.Empty(t, answered("ann", "cat"), "ann may not hear cat, who is sending the same")
}

func TestALostFirstMessageIsSentAgainAheadOfTheBacklog(t *testing.T) {
	ann := holding(t, append(texts("old", 50), text(epoch-1, "first profile"))...)
	for range 2 {
		ann.hear("bob", pulling("ann", wire.AllTime, wire.Filter{}))
		answers := bodies(ann.w.run(time.Minute))
		require.NotEmpty(t, answers)
		assert.Equal(t, "first profile", answers[0])
	}
}

func TestAPullFitsItsFrameWhateverTheTimestamps(t *testing.T) {
	history := texts("old", 1000)
	for i := range history {
		history[i].Timestamp = epoch*int64(time.Second) + int64(i)*int64(time.Hour)
	}
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	ann.preload(history...)
	bob.preload(slices.Delete(slices.Clone(history), 10, 11)...)
	w.lose = func(f sent, _ transport.PeerID) bool { return len(f.Claims) > 0 }
	w.run(3 * time.Hour)
	assert.Equal(t, []string{string(history[10].Body)}, bob.stored)
}
