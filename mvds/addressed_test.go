package mvds

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

func numbered(n int) (list []transport.PeerID) {
	for i := range n {
		list = append(list, transport.PeerID(fmt.Sprint("m", i)))
	}
	return list
}

// atHub returns an open group on a link that can address frames, in step over some history.
func atHub(t *testing.T, size int, history ...Message) *world {
	w := newWorld(t, hub)
	for _, name := range numbered(size) {
		m := w.add(Config{Self: name})
		m.preload(history...)
		m.SetRoster(home, numbered(size))
	}
	w.run(10 * time.Minute)
	w.requireInStep(len(history))
	return w
}

// requireInStep requires that all who are on hold some messages, and know that of each other.
func (w *world) requireInStep(messages int) {
	w.t.Helper()
	on := slices.DeleteFunc(slices.Clone(w.members), func(m *member) bool { return m.off })
	for _, m := range on {
		require.Equal(w.t, messages, m.Stats().Stored, m.cfg.Self)
		for _, other := range on {
			if other != m && messages > 0 {
				lacking := m.catalog.Peer(other.cfg.Self).Lacking
				require.Zero(w.t, lacking(m.catalog.Home().Light)+lacking(m.catalog.Home().Heavy), "%s of %s", m.cfg.Self, other.cfg.Self)
			}
		}
	}
}

// eachHears returns how many of some frames a member gets on average, and how many bytes.
func (w *world) eachHears(frames []sent) (count, bytes float64) {
	size := float64(len(w.members))
	for _, f := range frames {
		share := 1 / size
		if f.To == "" {
			share *= size - 1
		}
		count, bytes = count+share, bytes+share*float64(len(f.Data))
	}
	return count, bytes
}

func (w *world) assertEachHearsAtMost(frames []sent, most float64) {
	w.t.Helper()
	count, _ := w.eachHears(frames)
	assert.LessOrEqual(w.t, count, most, "frames for each member")
}

func TestAMessageCostsEachMemberThreeFramesInAnyCrew(t *testing.T) {
	t.Parallel()
	for _, size := range []int{3, 10, 100} {
		w := atHub(t, size)
		w.members[0].say("hello")
		count, bytes := w.eachHears(w.run(10 * time.Minute))
		w.requireInStep(1)
		assert.InDelta(t, 3*float64(size-1)/float64(size), count, 0.01, "the message, an ack and a report, in a crew of %d", size)
		assert.Less(t, bytes, 200+float64(size)/8)
	}
}

func TestEveryoneWritesAtOnceThroughALossyHub(t *testing.T) {
	t.Parallel()
	const size, each = 40, 5
	w := atHub(t, size)
	w.lose = loseAtRandom(0.2, 1)
	for _, m := range w.members {
		m.append(texts(string(m.cfg.Self), each)...)
	}
	frames := w.run(time.Hour)
	w.requireInStep(size * each)
	w.assertEachHearsAtMost(frames, 5*3*size) // five times the cost with no loss
	assert.Empty(t, w.run(time.Hour))
}

func TestANewcomerPullsEachMessageOnceAndNobodyElseHears(t *testing.T) {
	t.Parallel()
	history := slices.Concat(texts("first", 20), texts("text", 9000), texts("bulk", 500))
	w := atHub(t, 20, history...)
	newcomer := w.add(Config{Self: "new"})
	for _, m := range w.members {
		m.SetRoster(home, append(numbered(20), "new"))
	}
	frames := w.run(10 * time.Minute)
	w.requireInStep(len(history))
	assert.Equal(t, len(history), tally(frames, "message"))
	assert.Zero(t, tally(frames, "offer"))
	firsts := slices.IndexFunc(newcomer.stored, func(body string) bool { return body[:4] == "text" })
	assert.GreaterOrEqual(t, firsts, 20, "what others are judged by comes before them")
	w.assertEachHearsAtMost(slices.DeleteFunc(frames, func(f sent) bool { return f.To != "" }), 5) // its digests, and for each set a question and the holders
}

func TestARestartCostsLittleHoweverLongTheHistory(t *testing.T) {
	t.Parallel()
	w := atHub(t, 40, texts("text", 5000)...)
	w.members[0].restart()
	count, bytes := w.eachHears(w.run(10 * time.Minute))
	assert.LessOrEqual(t, count, 2.0, "its digests, and each member's")
	assert.Less(t, bytes, 300.0)
}

func TestAMemberRestoredFromABackupIsFilledAgain(t *testing.T) {
	t.Parallel()
	history := texts("text", 300)
	w := atHub(t, 20, history...)
	restored := w.members[0]
	restored.store = MemoryStore{}
	restored.restart()
	restored.preload(history[:100]...)
	restored.SetRoster(home, numbered(20))
	frames := w.run(10 * time.Minute)
	w.requireInStep(300)
	assert.Equal(t, 200, tally(frames, "message"))
	w.assertEachHearsAtMost(frames, 8)
}

func TestWhatWasWrittenAloneIsSentOnceForAll(t *testing.T) {
	t.Parallel()
	w := atHub(t, 20)
	walker := w.members[0]
	walker.cfg.Policy = func(Message) (Verdict, error) { return Verdict{Author: walker.cfg.Self}, nil }
	walker.restart()
	walker.preload(texts("text", 50)...)
	walker.SetRoster(home, numbered(20))
	frames := w.run(10 * time.Minute)
	w.requireInStep(50)
	assert.Equal(t, 50, tally(frames, "message"))
}

func TestTwoHalvesOfACrewMeet(t *testing.T) {
	t.Parallel()
	const size = 40
	w := atHub(t, size)
	half := func(name transport.PeerID) bool { return slices.Index(numbered(size), name) < size/2 }
	w.lose = func(f sent, to transport.PeerID) bool { return half(f.From) != half(to) }
	w.run(10 * time.Minute)
	w.members[0].append(texts("east", 30)...)
	w.members[size-1].append(texts("west", 20)...)
	w.run(10 * time.Minute)
	w.lose = nil
	frames := w.run(10 * time.Minute)
	w.requireInStep(50)
	assert.Equal(t, (30+20)*size/2, tally(frames, "message"), "each gets what it lacks once")
	w.assertEachHearsAtMost(frames, size)
}

func TestHoldersAreLearnedWhenTheAuthorGoesBeforeItsReport(t *testing.T) {
	t.Parallel()
	w := atHub(t, 100)
	author := w.members[0]
	author.say("last words")
	frames := slices.Clone(w.run(0))
	author.off = true
	frames = append(frames, w.run(10*time.Minute)...)
	w.requireInStep(1)
	w.assertEachHearsAtMost(frames, 6)
}

func TestHoldersShareOneBackoffForAMemberWhoHasGone(t *testing.T) {
	t.Parallel()
	w := atHub(t, 10)
	w.members[1].off = true
	w.members[0].say("anyone there?")
	frames := w.run(10 * time.Minute)
	w.requireInStep(1)
	assert.NotZero(t, tally(frames, "offer"))
	w.assertEachHearsAtMost(frames, 3+5+12) // the message, five questions, and one peer's rounds of offers
}

func TestMessagesArriveWhenEveryAddressedFrameIsLost(t *testing.T) {
	t.Parallel()
	w := atHub(t, 5, texts("old", 40)...)
	w.lose = func(f sent, _ transport.PeerID) bool { return f.To != "" }
	w.add(Config{Self: "new"})
	w.members[0].say("new")
	w.run(time.Hour)
	w.requireInStep(41)
}

func TestAcksGoToAllWhileAMemberCannotBeAddressed(t *testing.T) {
	t.Parallel()
	w := atHub(t, 5, texts("old", 40)...)
	w.unaddressable = map[transport.PeerID]bool{"old": true}
	old := w.add(Config{Self: "old"})
	frames := slices.Clone(w.run(10 * time.Minute))
	w.requireInStep(40)
	assert.False(t, slices.ContainsFunc(frames, func(f sent) bool { return len(f.Pulls) > 0 || f.To == "old" }))

	w.members[0].say("new")
	frames = w.run(10 * time.Minute)
	w.requireInStep(41)
	assert.Equal(t, 5, tally(frames, "ack"))
	assert.Len(t, frames, 6)

	old.off = true
	w.run(time.Hour)
	id := w.members[0].say("newer")
	assert.True(t, slices.ContainsFunc(w.run(time.Minute), func(f sent) bool { return f.mentions(wire.Ack, id) && f.To == "m0" }))
}

func TestDeferPutsOffPulls(t *testing.T) {
	t.Parallel()
	w := atHub(t, 3, texts("old", 40)...)
	newcomer := w.add(Config{Self: "new"})
	newcomer.Defer(0, time.Minute)
	assert.Zero(t, tally(w.run(2*time.Second), "pull"))
	newcomer.Defer(0, 0)
	assert.Equal(t, 1, tally(w.run(time.Second), "pull"))
	assert.Len(t, newcomer.stored, 40)
}

func TestALostPushIsMadeGoodWhileTheCrewTalksOn(t *testing.T) {
	t.Parallel()
	for _, size := range []int{2, 3, 20} {
		w := atHub(t, size)
		w.lose = func(f sent, _ transport.PeerID) bool { return f.Far && slices.Contains(bodies([]sent{f}), "lost") }
		talk := func(messages []Message) {
			for i, m := range messages {
				w.members[i%size].append(m)
				w.run(time.Second / 2)
			}
		}
		talk(texts("before", 200))
		w.members[0].say("lost")
		talk(texts("after", 8))
		for _, m := range w.members {
			assert.Contains(t, m.stored, "lost", "%s, in a crew of %d", m.cfg.Self, size)
		}
	}
}

func TestARefusedFirstMessageHoldsUpNoOthers(t *testing.T) {
	t.Parallel()
	w := atHub(t, 10, append(texts("text", 200), text(epoch, "first of all"))...)
	newcomer := w.add(Config{Self: "new", Policy: func(m Message) (Verdict, error) {
		if v, _ := byPrefix(m); v.First {
			return v, errors.New("refused")
		}
		return Verdict{}, nil
	}})
	w.run(time.Second)
	assert.Len(t, newcomer.stored, 200)
}

func TestPullsInOneFrameGetOneAnswer(t *testing.T) {
	t.Parallel()
	w := atHub(t, 2, texts("text", 100)...)
	pull := wire.Pull{Group: wire.GroupID(home), To: "m0", Span: wire.AllTime, From: wire.AllTime.First}
	w.members[0].hear("m1", wire.Payload{Pulls: slices.Repeat([]wire.Pull{pull}, 500)})
	assert.Equal(t, 100, tally(w.members[0].drain(), "message"))
}

func TestHoldersWhoHavePrunedConfirmWhatTheyKept(t *testing.T) {
	t.Parallel()
	history, w := texts("text", 300), newWorld(t, hub)
	w.add(Config{Self: "new"}).preload(history[:50]...)
	for _, name := range numbered(20) {
		m := w.add(Config{Self: name})
		m.preload(history...)
		m.pruneTo(epoch + 100)
	}
	for _, m := range w.members {
		m.SetRoster(home, append(numbered(20), "new"))
	}
	w.run(5 * time.Second)
	for _, m := range w.members {
		assert.Len(t, m.Holders(history[299].ID()), 20, m.cfg.Self)
	}
}
