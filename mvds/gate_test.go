package mvds

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// burst has eleven radios, all in range, say a frame's worth ten times each at once.
func burst(t *testing.T, seed uint64) (w *world, ids []ID) {
	w = newWorld(t, radio)
	w.seed = seed
	var all []transport.PeerID
	for i := range 11 {
		all = append(all, nthName(i))
	}
	w.crew(BatchMode, all...)
	w.run(time.Minute)
	for i := range 10 * len(all) {
		ids = append(ids, w.members[i%len(all)].say(fmt.Sprint(i, strings.Repeat("x", 100))))
	}
	return w, ids
}

// requireUnderCeiling fails if, in any stretch of time, frames take more than a
// share of it and of the thirty frames by which the gate may be booked ahead.
func requireUnderCeiling(t *testing.T, frames []sent, share float64) {
	t.Helper()
	for i, first := range frames {
		var used time.Duration
		for _, last := range frames[i:] {
			used += airtime(last.Frame)
			if ceiling := share * float64(last.at-first.at+30*turn); float64(used) > ceiling {
				require.Failf(t, "over the ceiling", "%v of airtime from %v to %v", used, first.at, last.at)
			}
		}
	}
}

func TestABurstStaysUnderTheCeilingAndEndsInSilence(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		w, ids := burst(t, seed)
		requireUnderCeiling(t, w.run(time.Hour), 2.0/3) // the share among ten neighbours
		for _, m := range w.members {
			require.Len(t, m.stored, len(ids), "seed %d", seed)
			require.Zero(t, m.Stats().Pending, "seed %d", seed)
		}
		assert.Empty(t, script(w.run(24*time.Hour)), "seed %d", seed)
		assert.Equal(t, Never, w.settle(), "seed %d", seed)
	}
}

func TestOneSenderStaysUnderTheCeiling(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	ann.append(texts(strings.Repeat("x", 100), 100)...)
	requireUnderCeiling(t, w.run(time.Hour), 0.8)
	assert.Len(t, bob.stored, 100)
}

func TestTheGateHoldsNeitherUrgentNorLiveMessages(t *testing.T) {
	w, _ := burst(t, 0)
	w.run(10 * turn)
	for _, body := range []string{"normal", "live position", "urgent call"} {
		w.members[0].say(body)
	}
	assert.ElementsMatch(t, []string{"live position", "urgent call"}, bodies(w.run(0)))
}

func TestAnUrgentFloodClearsTheChannel(t *testing.T) {
	for priority, held := range map[transport.Priority]bool{transport.Normal: false, transport.Urgent: true} {
		w := newWorld(t, radio)
		ann := w.add(Config{Self: "ann"})
		w.run(time.Minute)
		// She cannot judge the message yet, so only the radio's mark tells her.
		call := reconciling(carrying(text(epoch, "later")))
		ann.receive(0, transport.Frame{From: "bob", Data: ann.codec(0).Encode(&call), Far: true, Priority: priority})
		ann.say("hi")
		assert.Equal(t, held, len(copiesOf(w.run(5*turn), "hi")) == 0)
		assert.Equal(t, held, len(copiesOf(w.run(5*turn), "hi")) == 1)
	}
}

func TestACallerWhoHearsNoAcksHoldsNobodyUp(t *testing.T) {
	w := newWorld(t, radio)
	ann, bob, deaf := w.add(Config{Self: "ann"}), w.add(Config{Self: "bob"}), w.add(Config{Self: "cat"})
	w.lose = func(_ sent, to transport.PeerID) bool { return to == "cat" }
	for _, m := range texts("urgent "+strings.Repeat("x", 100), 3) {
		deaf.append(m)
		w.run(13 * turn)
	}
	w.run(10 * time.Minute)
	ann.preload(texts("old", 30)...)
	w.run(5 * time.Minute)
	assert.Len(t, bob.stored, 33)
}

// A radio need set neither Room.Used nor Room.Turn.
func TestARadioThatCountsNoAirtimeKeepsASendWindow(t *testing.T) {
	for _, airtime := range []time.Duration{0, turn} {
		w := newWorld(t, radio)
		ann, _ := w.pair(BatchMode)
		room := transport.Room{Max: transport.RadioFrame, Turn: airtime}
		ann.Pull(0, room)
		w.skipTo(time.Minute)
		ann.append(texts(strings.Repeat("x", 100), 200)...)
		ann.commit()
		var frames []transport.Frame
		for f, ok := ann.Pull(0, room); ok; f, ok = ann.Pull(0, room) {
			frames = append(frames, f)
		}
		require.Len(t, frames, pacing.RadioWindow)
		assert.True(t, frames[0].Far)
	}
}

func TestARadioWithNoAirtimeStillWaitsForAnAnswer(t *testing.T) {
	ann, room := holding(t), transport.Room{Max: transport.RadioFrame}
	ann.Pull(0, room)
	ann.hear("bob", digesting("bob", wire.AllTime, texts("old", 20)...))
	ann.w.skipTo(time.Minute)
	pulls := 0
	for f, ok := ann.Pull(0, room); ok; f, ok = ann.Pull(0, room) {
		p, err := ann.codec(0).Decode(f.Data)
		require.NoError(t, err)
		pulls += len(p.Pulls)
	}
	assert.Equal(t, 1, pulls)
}

// withoutAirtimeForABacklog returns what ann sends in an hour if her link refuses history.
func withoutAirtimeForABacklog(ann *member) (frames []sent) {
	for range time.Hour / time.Second {
		ann.w.skipTo(ann.w.now + time.Second)
		if f, ok := ann.pull(0, transport.Live); ok {
			frames = append(frames, f)
		}
	}
	return frames
}

func TestAnOfferEarnsOneRequestWhileAirtimeIsShort(t *testing.T) {
	ann := holding(t)
	for range 2 {
		ann.hear("bob", claiming(wire.Offer, text(epoch, "hi").ID()))
		assert.Equal(t, 1, tally(withoutAirtimeForABacklog(ann), "request"))
	}
}

func TestOffersStayNearWhileAirtimeIsShort(t *testing.T) {
	ann := newWorld(t, radio).add(Config{Self: "ann"}, "ann", "bob")
	ann.preload(text(epoch, "hi"))
	offers := only(withoutAirtimeForABacklog(ann), "offer")
	require.Greater(t, len(offers), 4)
	assert.Empty(t, where(offers, isFar))
}
