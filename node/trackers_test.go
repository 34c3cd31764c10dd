package node

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
)

func addTracker(t *testing.T, n *Node, name string) Tracker {
	t.Helper()
	tracker, err := n.AddTracker(t.Context(), name)
	require.NoError(t, err)
	return tracker
}

func TestTokenLastsAsLongAsItsTracker(t *testing.T) {
	t.Parallel()
	n := alone(t)
	dog, kid := addTracker(t, n, "Dog"), addTracker(t, n, " Kid ")
	assert.NotEqual(t, dog.Token, addTracker(t, alone(t), "Dog").Token)
	require.NoError(t, n.Close())

	n = start(t, n.cfg)
	assert.Equal(t, []Tracker{dog, kid}, n.Trackers())
	require.NoError(t, n.RemoveTracker(t.Context(), "dog"))
	addTracker(t, n, "Dog")
	for _, token := range []string{dog.Token, "", kid.Token[1:], n.tracker(crew.Person{}).Token} {
		_, ok := n.TrackerByToken(token)
		assert.False(t, ok, token)
	}
	found, ok := n.TrackerByToken(kid.Token)
	assert.True(t, ok)
	assert.Equal(t, kid, found)
}

func TestRepeatedAlarmIsOneCall(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo, kid := beside(t, ana, "Bo"), addTracker(t, ana, "Kid")
	var presses sync.WaitGroup
	calls := make([]string, 5)
	for i := range calls {
		presses.Go(func() {
			if assert.NoError(t, ana.Alarm(t.Context(), kid.ID)) {
				calls[i] = person(ana, "Kid").SOS.ID
			}
		})
	}
	presses.Wait()
	eventually(t, "Bo hears the call", func() bool { return person(bo, "Kid").SOS != nil })
	assert.ErrorIs(t, bo.CancelSOS(t.Context(), "Kid"), ErrInvalid)
	require.NoError(t, bo.AnswerSOS(t.Context(), "Kid"))
	eventually(t, "Ana hears the answer", func() bool { return len(person(ana, "Kid").SOS.AnsweredBy) == 1 })

	require.NoError(t, ana.Alarm(t.Context(), kid.ID))
	for _, id := range calls {
		assert.Equal(t, id, person(ana, "Kid").SOS.ID)
	}
	require.NoError(t, ana.CancelSOS(t.Context(), "Kid"))
	require.NoError(t, ana.Alarm(t.Context(), kid.ID))
	assert.Empty(t, person(ana, "Kid").SOS.AnsweredBy, "a call after a cancel is a new one")
}

func TestTrackerKeepsItsNameWhenAnotherTakesIt(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	kid := addTracker(t, ana, "Kid")
	beside(t, ana, "Kid")
	require.Regexp(t, "^Kid#", person(ana, kid.ID).Name)
	require.NoError(t, ana.RaiseSOS(t.Context(), "kid", ""))
	assert.NotNil(t, person(ana, kid.ID).SOS)
	assert.NoError(t, ana.CancelSOS(t.Context(), person(ana, kid.ID).Name))
}
