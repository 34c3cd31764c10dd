package mvds

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// unheard returns ann, alone on a radio. She repeats only what is urgent.
func unheard(t *testing.T) (w *world, ann *member) {
	w = newWorld(t, radio)
	ann = w.add(Config{Self: "ann"})
	w.run(time.Minute)
	return w, ann
}

func TestADemotedMessageIsUrgentUntilItsTime(t *testing.T) {
	w, ann := unheard(t)
	id := ann.say("urgent call")
	w.run(0)
	ann.Demote(id, 10*time.Minute)
	w.run(8 * time.Minute)
	assert.Contains(t, bodies(w.run(2*time.Minute)), "urgent call")
	assert.Empty(t, bodies(w.run(time.Hour)))

	bob := w.add(Config{Self: "bob"})
	w.run(time.Hour)
	assert.Equal(t, []string{"urgent call"}, bob.stored, "it is still synced")
}

func TestALaterDemoteReplacesAnEarlier(t *testing.T) {
	w, ann := unheard(t)
	id := ann.say("urgent call")
	ann.Demote(id, time.Minute)
	ann.Demote(id, time.Hour)
	w.run(30 * time.Minute)
	assert.Contains(t, bodies(w.run(10*time.Minute)), "urgent call")
}

func TestDemoteFromOnStoredActsBeforeTheFirstSending(t *testing.T) {
	w, ann := unheard(t)
	ann.onStored = func(r Record) { ann.Demote(r.ID, 0) }
	ann.say("urgent call")
	copies := copiesOf(w.run(time.Hour), "urgent call")
	require.Len(t, copies, 1)
	assert.Equal(t, transport.Normal, copies[0].Priority)
}

func TestHurryMakesAMessageUrgentUntilARestart(t *testing.T) {
	w, ann := unheard(t)
	id := ann.say("profile")
	w.run(time.Hour)
	ann.Hurry(id)
	copies := copiesOf(w.run(time.Minute), "profile")
	require.Greater(t, len(copies), 1)
	assert.Equal(t, transport.Urgent, copies[0].Priority)

	ann.restart()
	assert.Empty(t, bodies(w.run(time.Hour)))
}

func TestHurryAndRestartUndoDemote(t *testing.T) {
	for name, undo := range map[string]func(*member, ID){
		"hurry before its time": func(ann *member, id ID) { ann.Hurry(id) },
		"hurry after it": func(ann *member, id ID) {
			ann.w.run(time.Hour)
			ann.Hurry(id)
		},
		"restart": func(ann *member, _ ID) {
			ann.w.run(time.Hour)
			ann.restart()
		},
	} {
		w, ann := unheard(t)
		id := ann.say("urgent call")
		w.run(0)
		ann.Demote(id, time.Minute)
		undo(ann, id)
		w.run(time.Hour)
		assert.Contains(t, bodies(w.run(10*time.Minute)), "urgent call", name)
	}
}

func TestAHurriedMessageLeavesTheQueueAtTheGate(t *testing.T) {
	w, ann := unheard(t)
	ann.append(texts(strings.Repeat("x", 100), 100)...)
	id := ann.say("profile")
	require.Empty(t, copiesOf(w.run(0), "profile"))
	ann.Hurry(id)
	copies := copiesOf(w.run(10*turn), "profile")
	require.NotEmpty(t, copies)
	assert.Equal(t, transport.Urgent, copies[0].Priority)
}

func TestHoldersRepeatAnUrgentMessageToOneWhoMissedIt(t *testing.T) {
	w := newWorld(t, radio)
	crew := w.crew(BatchMode, "ann", "bob", "cat")
	w.run(time.Minute)
	// Cat never hears its author, and nobody hears her ask.
	w.lose = func(f sent, to transport.PeerID) bool { return f.From == "cat" || f.From == "ann" && to == "cat" }
	crew[0].say("urgent call")
	w.run(time.Minute)
	assert.Equal(t, []string{"urgent call"}, crew[2].stored)
}

func TestFloodsOfAnUrgentMessageEndWhileStoresStillDiffer(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	call := text(epoch-1, "urgent call") // Newer messages leave it no span of its own.
	ann.preload(append(texts("ann's", 10), call)...)
	bob.preload(append(texts("bob's", 10), call)...)
	// Bob's repeats are lost, and so is all that would make the stores equal.
	w.lose = func(f sent, _ transport.PeerID) bool {
		return len(f.Messages) > 0 && (f.From == "bob" || f.Priority != transport.Urgent) || tally([]sent{f}, "offer") > 0
	}
	floods := func(d time.Duration) []sent {
		return where(copiesOf(w.run(d), "urgent call"), func(f sent) bool { return f.From == "ann" && f.Far })
	}
	assert.NotEmpty(t, floods(10*time.Minute))
	assert.Empty(t, floods(time.Hour))
}
