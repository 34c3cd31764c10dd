package mvds

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

func TestAnEqualBacklogCostsNoOffers(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		ann.preload(texts("old", 1000)...)
		bob.preload(texts("old", 1000)...)
		frames := w.run(time.Hour)
		assert.Zero(t, tally(frames, "offer")+tally(frames, "message"))
		assert.LessOrEqual(t, len(frames), 4)
		assert.Zero(t, ann.Stats().Pending+bob.Stats().Pending)
	})
}

func TestADifferingBacklogIsSplit(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(InteractiveMode)
		ann.preload(slices.Delete(texts("old", 1000), 100, 101)...)
		bob.preload(slices.Delete(texts("old", 1000), 700, 701)...)
		frames := w.run(6 * time.Hour)
		assert.Equal(t, []string{"old 100"}, ann.stored)
		assert.Equal(t, []string{"old 700"}, bob.stored)
		assert.Less(t, tally(frames, "offer"), 100)
		assert.Equal(t, 2, tally(frames, "message"))
		assert.Zero(t, ann.Stats().Pending+bob.Stats().Pending)
	})
}

func TestHistoryGoesNewestFirstAfterThoseOfferedFirst(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		history, profile := texts("old", 100), text(1, "first profile")
		ann.preload(append(history, profile)...)
		frames := w.run(6 * time.Hour)
		want := []string{"first profile"}
		for _, m := range slices.Backward(history) {
			want = append(want, string(m.Body))
		}
		if w.media[0].Radio {
			want = orderPulled(frames, want, append(history, profile))
		}
		assert.Equal(t, want, bob.stored)
		assert.Len(t, bob.stored, len(history)+1)
	})
}

// orderPulled returns the order in which bodies should arrive by some pulls: each
// brings the next of those wanted, but passes over any that its filter hides.
func orderPulled(frames []sent, wanted []string, messages []Message) (order []string) {
	ids := map[string]wire.ShortID{}
	for _, m := range messages {
		ids[string(m.Body)] = wire.ID(m.ID()).Short()
	}
	var filter wire.Filter
	for _, f := range frames {
		for _, pull := range f.Pulls {
			filter = pull.Filter
		}
		for range f.Messages {
			if i := slices.IndexFunc(wanted, func(body string) bool { return !filter.Has(ids[body]) }); i >= 0 {
				order, wanted = append(order, wanted[i]), slices.Delete(wanted, i, i+1)
			}
		}
	}
	return order
}

func TestABacklogReachesAPeerThatKnowsNoDigests(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(BatchMode)
	ann.preload(texts("old", 100)...)
	w.lose = func(f sent, _ transport.PeerID) bool { return len(f.Digests) > 0 }
	w.run(time.Minute)
	assert.Len(t, bob.stored, 100)
}

func TestAnOfferCutsARequestsBackoffShort(t *testing.T) {
	w := newWorld(t, direct)
	_, bob := w.pair(InteractiveMode)
	offering := claiming(wire.Offer, text(epoch, "hi").ID())
	bob.hear("ann", offering)
	require.EqualValues(t, exchange.OfferedTries, tally(w.run(15*time.Second), "request"), "the last waits 8 s")
	bob.hear("ann", offering)
	assert.Equal(t, 1, tally(w.run(2*time.Second), "request"))
}

func TestOneHolderRepairsForAll(t *testing.T) {
	w := newWorld(t, radio)
	crew := w.crew(BatchMode, "ann", "bob", "cat", "dan")
	crew[3].off = true
	crew[0].say("hi")
	w.run(time.Hour)
	crew[3].off = false
	assert.Equal(t, 1, tally(w.run(6*time.Hour), "message"))
	assert.Equal(t, []string{"hi"}, crew[3].stored)
}

func TestFragmentsAddUpAcrossRetries(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	w.lose = loseFirst(2, "fragment")
	long := strings.Repeat("x", 400)
	ann.say(long)
	assert.Equal(t, 4+2, tally(w.run(time.Hour), "fragment"), "only the lost ones go again")
	assert.Equal(t, []string{long}, bob.stored)
}

func TestFragmentsAddUpAcrossSenders(t *testing.T) {
	w := newWorld(t, radio)
	cat := w.add(Config{Self: "cat"})
	m := text(epoch, strings.Repeat("x", 400))
	part := func(i int) wire.Payload { return wire.Payload{Fragments: []wire.Fragment{fragmentOf(m, i)}} }

	spoilt := part(0)
	spoilt.Fragments[0].Data[9]++
	for _, p := range []wire.Payload{spoilt, part(1), part(2), part(3)} {
		cat.hear("eve", p)
	}
	assert.Zero(t, tally(w.run(time.Hour), "ack"))
	assert.EqualValues(t, 1, cat.Stats().Malformed, "parts that do not hash to their name are dropped")

	for i, from := range names("ann", "bob", "ann", "bob") {
		cat.hear(from, part(3-i))
	}
	w.run(0)
	assert.Equal(t, []string{string(m.Body)}, cat.stored)
}

func TestNoAckLeavesWhileCommitsFail(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		bob.diskErr = errDisk
		id := ann.say("hi")
		bob.say("never saved")
		bob.Put("name", []byte("value"))
		frames := w.run(10 * time.Minute)
		assert.Zero(t, tally(frames, "ack"))
		assert.Empty(t, ann.Holders(id))
		assert.NotContains(t, bodies(frames), "never saved")
		assert.Empty(t, bob.stored)

		bob.diskErr = nil
		w.run(6 * time.Hour)
		assert.Equal(t, []string{"hi"}, bob.stored)
		assert.Equal(t, names("bob"), ann.Holders(id))
		state, _ := bob.store.State()
		assert.Equal(t, "value", string(state["name"]))
	})
}

func TestNoAckLeavesDuringACommit(t *testing.T) {
	w := newWorld(t, direct)
	bob := w.add(Config{Self: "bob"}, "ann")
	m := text(epoch, "hi")
	bob.hear("ann", carrying(m))
	batch := bob.Unsaved()
	bob.hear("ann", carrying(m))
	bob.hear("ann", claiming(wire.Offer, m.ID()))
	assert.Empty(t, bob.drain())
	assert.False(t, bob.Poll().Save, "one commit at a time")

	bob.Saved(bob.store.Commit(batch))
	assert.Equal(t, []string{"bob: ack"}, script(bob.drain()))
}

func TestAOneWayLinkDoesNotStorm(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, _ := w.add(Config{Self: "ann"}), w.add(Config{Self: "bob"})
		w.lose = func(f sent, _ transport.PeerID) bool { return f.From == "ann" }
		id := ann.say("hi")
		// Ann hears Bob all the while, which must not end her backoff.
		talk := func(d time.Duration) (frames int) {
			for range d / (10 * time.Second) {
				ann.hear("bob", wire.Payload{})
				frames += len(w.run(10 * time.Second))
			}
			return frames
		}
		early := talk(5 * time.Minute)
		talk(2 * time.Hour)
		late := talk(2 * time.Hour)
		assert.Positive(t, late)
		assert.Less(t, late, early*24/2, "the rate has at least halved")
		assert.LessOrEqual(t, late, 120, "to one frame a minute at most")

		w.lose = nil
		talk(2 * time.Hour)
		assert.Equal(t, names("bob"), ann.Holders(id))
	})
}

func TestAPeerThatComesBackIsServedAtOnce(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(BatchMode)
	bob.off = true
	ann.say("hi")
	w.run(time.Hour)
	bob.off = false
	ann.PeerUp(0, "bob")
	w.run(0)
	assert.Equal(t, []string{"hi"}, bob.stored)
}

func TestARestartResumesWhereItStopped(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		acked := ann.say("acked")
		w.run(time.Hour)
		bob.off = true
		ann.say("pending")
		w.run(time.Minute)

		ann.restart()
		assert.Equal(t, names("bob"), ann.Holders(acked))
		ann.say("new")
		bob.off = false
		assert.NotContains(t, bodies(w.run(time.Hour)), "acked")
		assert.ElementsMatch(t, []string{"acked", "pending", "new"}, bob.stored)
		assert.Equal(t, Stats{Stored: 3, Peers: 1}, ann.Stats())
	})
}

func TestAnAnswerThatIsNotAckedIsRetried(t *testing.T) {
	w := newWorld(t, direct)
	ann, _ := w.pair(InteractiveMode)
	id := ann.say("hi")
	ann.commit()
	w.deliver(ann.drain()[0])
	// The request comes late, when the offer is due to be repeated.
	w.skipTo(time.Minute)
	ann.hear("bob", claiming(wire.Request, id))
	w.lose = loseFirst(1, "ack")
	w.run(time.Hour)
	assert.Equal(t, names("bob"), ann.Holders(id))
}

func TestRefusedMessagesDoNotStarveOlderOnes(t *testing.T) {
	w := newWorld(t, radio)
	ann := w.add(Config{Self: "ann", Policy: func(Message) (Verdict, error) { return Verdict{}, nil }}, "bob")
	bob := w.add(Config{Self: "bob"}, "ann")
	ann.preload(append(texts("bad", 3*pacing.RadioWindow), text(1, "good"))...)
	w.run(24 * time.Hour)
	require.NotZero(t, bob.Stats().Refused)
	assert.Equal(t, []string{"good"}, bob.stored)
}

func TestASteadyStreamDoesNotPutOffALostRequest(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(InteractiveMode)
	w.lose = loseFirst(1, "request")
	for _, m := range texts("new", 100) {
		ann.append(m)
		w.run(100 * time.Millisecond)
	}
	assert.Len(t, bob.stored, 100)
}
