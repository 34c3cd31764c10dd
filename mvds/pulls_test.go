package mvds

import (
	"math"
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
	history := texts("old", 200)
	for i := range history {
		history[i].Timestamp = math.MaxInt64/2 + int64(i)<<54 // Each takes a varint's most bytes.
	}
	span := wire.Span{First: history[0].Timestamp, Last: history[199].Timestamp}
	ann := holding(t, history[1:]...)
	ann.hear("bob", digesting("bob", span, history...))
	pulls := only(ann.w.run(10*time.Minute), "pull")
	require.NotEmpty(t, pulls)
	assert.Equal(t, span, pulls[0].Pulls[0].Span)
}

func TestAPullerThatTurnsAwayCancelsNoPush(t *testing.T) {
	ann := holding(t)
	ann.w.run(time.Minute)
	call := reconciling(carrying(text(epoch, "later"))) // It shuts the gate, so the push waits.
	ann.receive(0, transport.Frame{From: "bob", Data: ann.codec(0).Encode(&call), Far: true, Priority: transport.Urgent})
	ann.say("hi")
	require.Empty(t, bodies(ann.w.run(time.Second)))
	ann.hear("bob", pulling("ann", wire.AllTime, wire.Filter{}))
	ann.hear("bob", pulling("cat", wire.AllTime, wire.Filter{}))
	assert.Equal(t, []string{"hi"}, bodies(ann.w.run(time.Minute)))
}

func TestPullsOfRefusedMessagesEndAndHoldNothingUp(t *testing.T) {
	w, all := newWorld(t, radio), names("ann")
	for i := range 20 {
		all = append(all, nthName(i))
	}
	ann := w.add(Config{Self: "ann", Policy: func(Message) (Verdict, error) { return Verdict{}, nil }}, all...)
	ann.preload(texts("bad", 3)...)
	for _, name := range all[1:] {
		w.add(Config{Self: name}, all...).preload(text(epoch, "good"))
	}
	for _, m := range w.members {
		m.SetBeat(0, time.Minute)
	}
	w.run(5 * time.Hour)
	assert.Equal(t, []string{"good"}, ann.stored, "she holds more than any, so she never pulls")
	assert.Zero(t, tally(w.run(time.Hour), "pull"))
}

func TestPullsEndIfTheirAnswersAreNotStored(t *testing.T) {
	theirs := text(epoch, "key camp")
	for name, prepare := range map[string]func(*member){
		"a newer version beats it": func(ann *member) { ann.preload(text(epoch+1, "key camp")) },
		"the disk is full":         func(ann *member) { ann.diskErr = errDisk },
	} {
		ann, span, pulls := holding(t), wire.Instant(epoch), 0
		prepare(ann)
		ann.hear("bob", digesting("bob", span, theirs))
		answer := digesting("ann", span, theirs)
		answer.Messages = carrying(theirs).Messages
		for range time.Hour / time.Second {
			for range only(ann.w.run(time.Second), "pull") {
				pulls++
				ann.hear("bob", answer)
			}
		}
		assert.Positive(t, pulls, name)
		assert.Less(t, pulls, 10, name)
	}
}
