package mvds

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// deafPair returns two radios of which bob hears ann, and ann hears only what is
// relayed of bob.
func deafPair(t *testing.T) (w *world, ann, bob *member) {
	w = newWorld(t, radio)
	ann, bob = w.pair(BatchMode)
	w.lose = func(f sent, _ transport.PeerID) bool { return f.From == "bob" && !f.Far }
	return w, ann, bob
}

func TestADeafHolderIsAskedFarAndAnswersNear(t *testing.T) {
	w, ann, bob := deafPair(t)
	history := texts("old", 60)
	ann.preload(history...)

	frames := w.run(time.Hour)
	assert.Len(t, bob.stored, len(history))
	assert.Equal(t, len(history), tally(frames, "message"))
	assert.False(t, slices.ContainsFunc(only(frames, "message"), isFar), "no message is relayed")
	for _, id := range idsOf(history) {
		require.Equal(t, names("bob"), ann.Holders(id))
	}
}

func TestADeafHolderIsAckedFar(t *testing.T) {
	w, ann, _ := deafPair(t)
	id := ann.say("hi")
	w.run(time.Hour)
	assert.Equal(t, names("bob"), ann.Holders(id))
	assert.Empty(t, w.run(24*time.Hour))
}

func TestANewMessageIsPulledFarFromADeafHolder(t *testing.T) {
	w, ann, bob := deafPair(t)
	deaf := w.lose
	w.run(time.Minute)
	bob.off = true
	ann.say("hi")
	w.run(turn)
	bob.off = false

	w.lose = func(f sent, to transport.PeerID) bool { return deaf(f, to) || len(f.Claims) > 0 && len(f.Digests) == 0 }
	pulls := only(w.run(10*time.Minute), "pull")
	require.NotEmpty(t, pulls)
	assert.False(t, pulls[0].Far, "a neighbour is tried directly first")
	assert.True(t, slices.ContainsFunc(pulls, func(f sent) bool { return f.Far && f.Pulls[0].Span != wire.AllTime }))
	assert.Equal(t, []string{"hi"}, bob.stored)
}

func TestAnAuthorAsksFarOnceItsNeighboursHaveNotNamedEveryHolder(t *testing.T) {
	w := newWorld(t, radio)
	ann := w.add(Config{Self: "ann"})
	w.run(time.Minute)
	ann.hear("bob", wire.Payload{})
	ann.say("hi")
	var far []bool
	for _, f := range only(w.run(time.Hour), "digest") {
		if h := f.Digests[0].Holders; h != nil && h.Asks {
			far = append(far, f.Far)
		}
	}
	require.Greater(t, len(far), 2)
	assert.Equal(t, []bool{false, false, true}, far[:3])
}

func TestOffersRepairAOneWayLinkOnWhichPullsFail(t *testing.T) {
	w, ann, bob := deafPair(t)
	deaf := w.lose
	w.lose = func(f sent, to transport.PeerID) bool { return deaf(f, to) || len(f.Pulls) > 0 }
	ann.preload(texts("old", 30)...)
	w.run(time.Hour)
	assert.Len(t, bob.stored, 30)
	assert.Zero(t, ann.Stats().Pending)
}

func TestAOneWayLinkIsRepairedByWayOfAThird(t *testing.T) {
	w := newWorld(t, radio)
	w.hears = func(from, to transport.PeerID) bool { return from != "bob" || to != "ann" }
	crew := w.crew(BatchMode, "ann", "bob", "cat")
	crew[0].preload(texts("by ann", 30)...)
	crew[1].preload(texts("by bob", 30)...)
	w.run(time.Hour)
	for _, m := range crew {
		assert.Equal(t, Stats{Stored: 60, Peers: 2}, m.Stats(), m.cfg.Self)
	}
}

func TestAHolderThatNeverHearsUsIsAskedEverLess(t *testing.T) {
	w := newWorld(t, radio)
	ann, _ := w.pair(BatchMode)
	w.lose = func(f sent, _ transport.PeerID) bool { return f.From == "bob" }
	ann.preload(text(epoch, "old"))
	asks := func(d time.Duration) int {
		frames := w.run(d)
		return len(only(frames, "request")) + len(only(frames, "pull"))
	}
	early := asks(10 * time.Minute)
	w.run(2 * time.Hour)
	late := asks(2 * time.Hour)
	assert.Positive(t, late)
	assert.Less(t, late, early*12/2, "the rate has at least halved")
	assert.LessOrEqual(t, late, 120, "to one frame a minute at most")
}

func TestPullsStopGoingFarOnceTheHolderHearsUs(t *testing.T) {
	w, ann, bob := deafPair(t)
	ann.preload(texts("old", 60)...)
	var before []sent
	for len(bob.stored) == 0 {
		require.Less(t, w.now, time.Hour)
		before = append(before, only(w.run(turn), "pull")...)
	}
	require.NotEmpty(t, before)
	assert.False(t, before[0].Far, "a neighbour is tried directly first")
	assert.True(t, before[len(before)-1].Far)

	w.lose = nil
	assert.Empty(t, script(where(w.run(time.Hour), isFar)))
	assert.Len(t, bob.stored, 60)
}

func TestAQuestionIsNoAnswerToAPull(t *testing.T) {
	w, ann, bob := deafPair(t)
	ann.off = true
	w.run(time.Minute)
	question := digesting("bob", wire.AllTime, texts("old", 60)...)
	question.Digests[0].Answer = false
	var pulls []sent
	for len(pulls) < 3 {
		require.Less(t, w.now, time.Hour)
		bob.hear("ann", question)
		pulls = append(pulls, only(w.run(5*turn), "pull")...)
	}
	assert.True(t, pulls[2].Far)
}

func TestAPeerThatAsksByNameFromAfarIsServedAsANeighbour(t *testing.T) {
	w := newWorld(t, radio)
	ann := w.add(Config{Self: "ann"})
	history := texts("old", 3)
	ann.hear("cat", carrying(history...))
	w.run(time.Hour)

	ann.hearRelayed("bob", requestOf("ann", history[0].ID()))
	frames := w.run(time.Minute)
	require.Len(t, only(frames, "message"), 1)
	assert.False(t, only(frames, "message")[0].Far)
	require.NotEmpty(t, only(frames, "offer"), "a distant peer would be offered only what ann wrote")
	assert.True(t, only(frames, "offer")[0].mentions(wire.Offer, history[2].ID()))
}

func TestABacklogOfferedFromAfarComesFromANeighbour(t *testing.T) {
	w := newWorld(t, radio)
	bob, cat := w.add(Config{Self: "bob"}), w.add(Config{Self: "cat"})
	history := texts("old", pacing.FewMessages+1)
	cat.preload(history...)
	bob.hearRelayed("ann", claiming(wire.Offer, idsOf(history)...))
	frames := w.run(time.Minute)
	assert.Len(t, bob.stored, len(history))
	assert.Equal(t, len(history), tally(frames, "message"))
	assert.Empty(t, script(where(frames, isFar)))
}
