package mvds

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listedOpenPair is a pair in an open group, which swap digests after each start on a shared link.
func (w *world) listedOpenPair(mode Mode) (ann, bob *member) {
	groups := []Group{{ID: home, Home: true, Open: true, Peers: names("ann", "bob")}}
	return w.add(Config{Self: "ann", Mode: mode, Groups: groups}), w.add(Config{Self: "bob", Mode: mode, Groups: groups})
}

// assertQuiet checks that nobody has anything left to do.
func (w *world) assertQuiet() {
	w.t.Helper()
	w.run(6 * time.Hour)
	assert.Empty(w.t, script(w.run(6*time.Hour)))
	for _, m := range w.members {
		assert.Zero(w.t, m.Stats().Pending, m.cfg.Self)
	}
}

func TestWhatIsBeyondAHorizonIsNeitherTakenNorAckedNorOfferedForEver(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, base *world) {
		for seed := range uint64(24) {
			w := newWorld(t, base.media...)
			w.lose = loseAtRandom(0.3, seed)
			ann, bob := w.pair(Mode(seed % 2))
			history := texts("old", []int{2, 6, 60}[seed%3])
			old, recent := history[:len(history)/2], history[len(history)/2:]
			ann.preload(history...)
			bob.pruneTo(recent[0].Timestamp)
			w.assertQuiet()

			require.ElementsMatch(t, idsOf(recent), bob.ids(home), "seed %d", seed)
			for _, m := range old {
				assert.Empty(t, ann.Holders(m.ID()))
			}
			assert.Equal(t, names("bob"), ann.Holders(recent[0].ID()))
		}
	})
}

func TestPrunedMessagesAreNotFetchedBack(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, base *world) {
		for _, n := range []int{4, 100} {
			w := newWorld(t, base.media...)
			ann, bob := w.listedOpenPair(InteractiveMode)
			history := texts("old", n)
			ann.preload(history...)
			bob.preload(history...)
			bob.pruneTo(history[n-1].Timestamp)
			bob.commit()
			for range 2 { // Ann has yet to hear that Bob had them, and the second time she has forgotten his horizon.
				bob.restart()
				ann.restart()
				assert.Zero(t, tally(w.run(6*time.Hour), "message"))
				w.assertQuiet()
			}
			assert.Equal(t, idsOf(history[n-1:]), bob.ids(home))
			assert.Len(t, ann.ids(home), n, "she prunes for herself")
		}
	})
}

func TestOneThatHasPrunedWhatItAckedStaysItsHolder(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.listedOpenPair(BatchMode)
		first := ann.say("first of all")
		ann.append(texts("old", 30)...)
		w.assertQuiet()
		bob.pruneTo(epoch + 20)
		bob.commit()
		bob.restart()
		assert.Zero(t, tally(w.run(time.Hour), "offer"), "its digest does not pass for a loss")
		assert.Equal(t, names("bob"), ann.Holders(first))
	})
}

func TestAHolderSetLeavesOutWhoeverTookOnlyTheNewerMessages(t *testing.T) {
	w := newWorld(t, radio)
	w.hears = inLine("ann", "bob", "cat")
	crew := w.crew(BatchMode, "ann", "bob", "cat")
	history := texts("old", 30)
	crew[0].preload(history...)
	crew[2].pruneTo(epoch + 15)
	w.run(12 * time.Hour)
	assert.Equal(t, names("bob"), crew[0].Holders(history[0].ID()))
	assert.ElementsMatch(t, names("bob", "cat"), crew[0].Holders(history[29].ID()))
}

func TestAnUrgentMessageThatNobodyWantsIsNotRepeatedForEver(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		bob.pruneTo(epoch + 1)
		ann.say("urgent")
		w.assertQuiet()
	})
}

func TestAHorizonLeavesLiveMessagesAndOtherGroupsAlone(t *testing.T) {
	w := newWorld(t, direct)
	groups := []Group{{ID: home, Peers: names("ann", "bob")}, {ID: away, Peers: names("ann", "bob")}}
	ann, bob := w.add(Config{Self: "ann", Groups: groups}), w.add(Config{Self: "bob", Groups: groups})
	ann.pruneTo(epoch + 1)
	bob.pruneTo(epoch + 1)
	bob.pruneTo(epoch - 1) // It does not go back.
	ann.append(text(0, "live"), Message{away, epoch, []byte("kept")})
	w.run(time.Minute)
	assert.Equal(t, []string{"live"}, bob.live)
	assert.Equal(t, []string{"kept"}, bob.stored)

	_, err := bob.Append(text(epoch, "late"))
	assert.ErrorIs(t, err, ErrPruned)
	assert.ErrorContains(t, bob.Prune(GroupID{9}, epoch), "not in group")
}

func TestAPruneCatchesWhatIsBeingCommitted(t *testing.T) {
	for _, crash := range []bool{false, true} {
		ann := newWorld(t, direct).add(Config{Self: "ann"})
		ann.say("saving")
		batch := ann.Unsaved()
		ann.say("staged")
		ann.pruneTo(epoch + 1)
		ann.Saved(ann.store.Commit(batch))
		if ann.commit(); crash {
			ann.restart()
		}
		ann.w.run(time.Second)
		assert.Empty(t, ann.ids(home))
		assert.Zero(t, ann.Stats().Stored)
	}
}

func TestWhatArrivesJustBeforeAPruneIsNotAcked(t *testing.T) {
	ann := loner(t, direct)
	ann.hear("bob", carrying(text(epoch, "old")))
	ann.pruneTo(epoch + 1)
	assert.Zero(t, tally(ann.w.run(time.Minute), "ack"))
}

func TestTheNewestVersionMayBeBeyondAPeersHorizon(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		byCounter := func(m Message) (Verdict, error) { return Verdict{Key: "k", Version: uint64(m.Body[0])}, nil }
		ann, bob := w.add(Config{Self: "ann", Policy: byCounter}, "bob"), w.add(Config{Self: "bob", Policy: byCounter}, "ann")
		ann.preload(text(epoch, "2"))
		bob.preload(text(epoch, "0"))
		bob.pruneTo(epoch + 5)
		bob.preload(text(epoch+10, "1"))
		w.assertQuiet()
	})
}

func TestHorizonsAtTheEndsOfTime(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, base *world) {
		first, last := text(math.MinInt64, "first of all"), text(math.MaxInt64, "last")
		for _, horizon := range []int64{math.MinInt64 + 1, -1, math.MaxInt64} {
			w := newWorld(t, base.media...)
			ann, bob := w.listedOpenPair(BatchMode)
			ann.append(append(texts("old", 30), first, last)...)
			bob.pruneTo(horizon)
			w.assertQuiet()
			assert.True(t, bob.Holds(last.ID()))
			assert.Empty(t, ann.Holders(first.ID()))
		}
	})
}

func TestAHorizonIsSentOnceWhileNothingIsLost(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(InteractiveMode)
	bob.pruneTo(epoch)
	horizons := 0
	for _, m := range texts("new", 5) {
		ann.append(m)
		horizons += tally(w.run(time.Minute), "horizon")
	}
	assert.Equal(t, 1, horizons)
}

func TestAPruneOutlastsAFailingDisk(t *testing.T) {
	ann := loner(t, direct)
	ann.preload(texts("old", 3)...)
	ann.diskErr = errDisk
	ann.pruneTo(epoch + 2)
	ann.w.run(time.Minute)
	require.Len(t, ann.ids(home), 3)
	ann.diskErr = nil
	ann.w.run(time.Minute)
	assert.Len(t, ann.ids(home), 1)
}

func TestASeqIsNotUsedAgainAfterAllIsPruned(t *testing.T) {
	ann := loner(t, direct)
	ann.preload(texts("old", 3)...)
	ann.pruneTo(epoch + 10)
	ann.commit()
	ann.restart()
	ann.preload(text(epoch+10, "new"))
	assert.EqualValues(t, 4, ann.records(home)[0].Seq)
}

// Later releases must read these.
func TestPruneStateGolden(t *testing.T) {
	ann := loner(t, direct)
	ann.preload(texts("old", 3)...)
	ann.pruneTo(epoch + 1)
	assert.Equal(t, map[string][]byte{
		"mvds/seq": {0, 0, 0, 0, 0, 0, 0, 3},
		"mvds/horizon/0100000000000000000000000000000000000000000000000000000000000000": {0, 0, 0, 0, 0x65, 0x53, 0xf1, 0x01},
	}, ann.Unsaved().State)

	_, err := NewCore(ann.cfg, Env{State: map[string][]byte{"mvds/seq": {1}}})
	assert.ErrorContains(t, err, "damaged")
}

func TestWhatHorizonsCostAHundredOnARadio(t *testing.T) {
	t.Parallel()
	// cost is the airtime to find that all hold a history, and then to confirm a new message.
	cost := func(horizons int) (total time.Duration) {
		w := newWorld(t, radio)
		history := texts("old", 40)
		for i := range 100 {
			m := w.add(Config{Self: nthName(i)})
			if m.preload(history...); horizons > 0 && i > 0 { // One keeps everything.
				m.pruneTo(epoch + int64(10+i%horizons))
			}
		}
		w.members[0].append(text(epoch+3600, "new"))
		for _, f := range w.run(16 * time.Hour) {
			total += airtime(f.Frame)
		}
		for _, m := range w.members {
			require.Len(t, m.stored, 1)
			require.Zero(t, m.Stats().Pending)
		}
		return total
	}
	none, one, five := cost(0), cost(1), cost(5)
	t.Logf("%v with no horizon, %v with one, %v with five", none, one, five)
	assert.Less(t, one, 3*none)
	assert.Less(t, five, 5*one, "each horizon is compared on its own")
}

// It is not parallel, because it weighs the whole heap.
func TestMemoryStaysFlatWhilePruning(t *testing.T) {
	w := newWorld(t, direct, direct)
	ann, bob := w.pair(BatchMode)
	now := int64(epoch)
	work := func(rounds int) {
		for range rounds {
			for i := range 500 {
				now++
				ann.append(text(now, fmt.Sprint([]string{"reading ", "key "}[i%2], now%100)))
			}
			ann.commit()
			for range 3 { // Only the first link ever pulls.
				for _, m := range w.members {
					for _, f := range m.drain() {
						w.deliver(f)
					}
					m.commit()
				}
			}
			require.True(t, bob.Holds(text(now-1, fmt.Sprint("reading ", (now-1)%100)).ID()))
			ann.pruneTo(now - 1000)
			bob.pruneTo(now - 2000)
			w.log, ann.stored, bob.stored = nil, nil, nil
			w.skipTo(w.now + time.Minute)
		}
	}
	work(60)
	before := liveHeap()
	work(240)
	assert.Less(t, liveHeap()-before, int64(1<<20))
	assert.Less(t, len(bob.ids(home)), 2000)
}
