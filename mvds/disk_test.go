package mvds

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// openPair returns two members of an open group who have met.
func (w *world) openPair() (ann, bob *member) {
	ann, bob = w.add(Config{Self: "ann"}), w.add(Config{Self: "bob"})
	w.run(10 * time.Minute)
	return ann, bob
}

func onSharedMedia(t *testing.T, scenario func(*testing.T, *world)) {
	t.Parallel()
	for name, medium := range map[string]transport.Medium{"topic": topic, "radio": radio} {
		t.Run(name, func(t *testing.T) { scenario(t, newWorld(t, medium)) })
	}
}

func (m *member) fillDisk() {
	m.keeps = true
	m.restart()
	m.diskErr = errDisk
}

func (m *member) bodies() (all []string) {
	for r := range m.store.Scan(0) {
		all = append(all, string(r.Body))
	}
	return all
}

func TestAnUrgentMessageIsShownButNotAckedWhileTheDiskIsFull(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		bob.fillDisk()
		id := ann.say("urgent help")
		ann.say("plain")
		w.run(time.Hour)
		assert.Equal(t, []string{"urgent help"}, bob.unsaved)
		assert.Empty(t, ann.Holders(id))
		assert.False(t, bob.Holds(id))

		bob.diskErr = nil
		w.run(2 * time.Hour)
		assert.Equal(t, names("bob"), ann.Holders(id))
		assert.Equal(t, []string{"urgent help", "plain"}, bob.bodies())
		assert.Equal(t, []string{"plain"}, bob.stored, "the application is told of each once")
	})
}

func TestAnUrgentMessageIsSentFromMemory(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(InteractiveMode)
		ann.fillDisk()
		bob.off = true
		id := ann.say("urgent help")
		ann.say("plain")
		w.run(10 * time.Minute)
		bob.off = false
		w.run(time.Hour)
		assert.Equal(t, []string{"urgent help"}, bob.stored)
		assert.Equal(t, names("bob"), ann.Holders(id))
	})
}

func TestAnUrgentMessageInMemoryWaitsForAFirstNeighbour(t *testing.T) {
	onSharedMedia(t, func(t *testing.T, w *world) {
		ann := w.add(Config{Self: "ann"})
		ann.fillDisk()
		ann.say("urgent help")
		w.run(time.Hour)
		bob := w.add(Config{Self: "bob"})
		w.run(10 * time.Minute)
		assert.Equal(t, []string{"urgent help"}, bob.stored)
	})
}

func TestCapOnMessagesKeptInMemory(t *testing.T) {
	w := newWorld(t, direct)
	ann := w.add(Config{Self: "ann"})
	ann.fillDisk()
	ann.append(texts("urgent", maxKept+5)...)
	w.run(3 * time.Second)
	assert.Len(t, ann.unsaved, maxKept)
}

func TestABodyThatCannotBeReadIsCountedAndSentLater(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.pair(BatchMode)
		ann.preload(text(epoch, "hi"))
		ann.readErr = errDisk
		w.run(10 * time.Minute)
		assert.Empty(t, bob.stored)
		assert.Positive(t, ann.Stats().Unreadable)
		assert.Equal(t, 1, ann.Stats().Pending)

		ann.readErr = nil
		w.run(2 * time.Hour)
		assert.Equal(t, []string{"hi"}, bob.stored)
	})
}

func TestADamagedBodyIsNeverSentAndIsReplaced(t *testing.T) {
	onSharedMedia(t, func(t *testing.T, w *world) {
		ann, bob := w.openPair()
		ann.say("go north")
		w.run(time.Hour)
		ann.off = true
		_, slot := bob.store.find(1)
		slot.body = []byte("go south")
		cat := w.add(Config{Self: "cat"})
		w.run(time.Hour)
		assert.Empty(t, cat.stored)
		assert.Equal(t, 1, bob.Stats().Damaged)

		ann.off, cat.off = false, true
		w.run(time.Hour)
		assert.Equal(t, []string{"go north"}, bob.bodies())
		assert.Zero(t, bob.Stats().Damaged)
	})
}

func TestANodeHidesWhatIsDamagedInItsStore(t *testing.T) {
	t.Parallel()
	var store MemoryStore
	good, bad := text(epoch, "good"), text(epoch, "bad")
	require.NoError(t, store.Commit(Batch{Add: []Record{{Seq: 1, ID: bad.ID(), Message: text(epoch, "bid")}, {Seq: 2, ID: good.ID(), Message: good}}}))
	n, err := Open(Config{Self: "ann", Groups: []Group{{ID: home}}}, &store)
	require.NoError(t, err)
	assert.Equal(t, Stats{Stored: 1, Damaged: 1}, n.Stats())
	for r, err := range n.Follow(t.Context(), 0) {
		require.NoError(t, err)
		assert.Equal(t, good, r.Message)
		break
	}
}

func TestAPeerRestoredFromABackupIsRefilledHoweverMuchItHasWritten(t *testing.T) {
	onSharedMedia(t, func(t *testing.T, w *world) {
		for _, written := range []int{0, 19, 20, 21, 200} {
			w := newWorld(t, w.media...)
			ann, bob := w.openPair()
			ann.append(texts("lost", 20)...)
			w.run(time.Hour)
			require.Len(t, bob.bodies(), 20)

			bob.store = MemoryStore{}
			bob.restart()
			bob.preload(texts("new", written)...)
			began := w.now // Nothing that it says as it starts is heard.
			w.lose = func(f sent, _ transport.PeerID) bool { return f.at < began+30*time.Second }
			w.run(3 * time.Hour)
			assert.Len(t, bob.bodies(), 20+written)
			assert.Empty(t, script(w.run(time.Hour)), "then all is quiet")
		}
	})
}

func TestAnAuditEndsIfTheDifferenceIsRefused(t *testing.T) {
	onSharedMedia(t, func(t *testing.T, w *world) {
		ann := w.add(Config{Self: "ann"})
		questions := 0
		for range 600 {
			theirs := wire.Payload{}
			for _, f := range w.run(time.Minute) {
				for _, d := range f.Digests {
					if !d.Answer {
						questions++
						theirs.Digests = append(theirs.Digests, wire.Digest{
							Group: d.Group, Heavy: d.Heavy, Answer: true, To: "ann", Span: d.Span, Summary: wire.Summary{Count: 1},
						})
					}
				}
			}
			ann.hear("bob", theirs)
		}
		assert.Positive(t, questions)
		assert.Less(t, questions, 50)
	})
}
