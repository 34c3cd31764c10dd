package mvds

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

func TestAnImportReachesPeersThatLackItAndIsNotPushed(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		w.run(time.Minute)
		old := text(epoch, "old")
		require.NoError(t, ann.Import(old))
		require.ErrorIs(t, ann.Import(old), ErrDuplicate)
		assert.False(t, ann.Holds(old.ID()), "it is not yet committed")
		ann.commit()
		assert.Empty(t, ann.Holders(old.ID()))
		assert.Empty(t, script(w.run(0)))

		require.NoError(t, ann.Import(text(epoch, "urgent call")))
		w.assertQuiet()
		assert.ElementsMatch(t, []string{"old", "urgent call"}, bob.stored)
	})
}

func TestAnImportIsJudgedLikeAnyMessage(t *testing.T) {
	w, known := newWorld(t, topic), false
	ann := w.add(Config{Self: "ann", Policy: func(m Message) (Verdict, error) {
		if known && string(m.Body) == "later" {
			return Verdict{}, nil
		}
		return byPrefix(m)
	}})
	ann.pruneTo(epoch)
	require.ErrorIs(t, ann.Import(text(epoch-1, "pruned")), ErrPruned)
	require.ErrorIs(t, ann.Import(text(epoch, "later")), ErrLater)
	for _, m := range []Message{text(epoch, "bad"), text(epoch, "live"), text(epoch, strings.Repeat("x", MaxBody+1)), {Group: GroupID{99}}} {
		require.Error(t, ann.Import(m))
	}

	known = true
	for _, m := range []Message{text(epoch+1, "key a"), text(epoch, "key a"), text(epoch, "first")} {
		require.NoError(t, ann.Import(m))
	}
	w.run(time.Minute)
	assert.Equal(t, []string{"key a", "first", "later"}, ann.stored)
	assert.True(t, ann.Holds(text(epoch+1, "key a").ID()))
}

func TestLearnIsSavedAndYieldsToWhatAPeerHasShown(t *testing.T) {
	w := newWorld(t, direct)
	ann := w.add(Config{Self: "ann"}, "bob")
	id := ann.say("hello")
	ann.commit()
	for _, name := range names("ann", "bob", "stranger") {
		ann.Learn(name, id, ID{1})
	}
	ann.commit()
	ann.restart()
	require.Equal(t, names("bob"), ann.Holders(id))

	ann.hear("bob", wire.Payload{Claims: []wire.Claim{{Kind: wire.Request, IDs: []wire.ID{wire.ID(id)}}}})
	ann.Learn("bob", id)
	require.Empty(t, ann.Holders(id))
}
