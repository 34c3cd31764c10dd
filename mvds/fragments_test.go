package mvds

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// onSmallFrames runs a scenario on both kinds of link that are not a radio.
func onSmallFrames(t *testing.T, maxFrame int, scenario func(*testing.T, transport.Medium)) {
	for _, shared := range []bool{false, true} {
		t.Run(fmt.Sprintf("%d bytes, shared %v", maxFrame, shared), func(t *testing.T) {
			t.Parallel()
			scenario(t, transport.Medium{MaxFrame: maxFrame, Shared: shared})
		})
	}
}

// runUntilInStep returns the frames that it took for all to know that all hold everything.
func (w *world) runUntilInStep(limit time.Duration) (frames []sent) {
	w.t.Helper()
	behind := func(m *member) bool { return !m.off && m.Stats().Pending > 0 }
	for end := w.now + limit; ; {
		if frames = append(frames, w.run(time.Second)...); !slices.ContainsFunc(w.members, behind) {
			return frames
		}
		require.Less(w.t, w.now, end, "they are not in step")
	}
}

func TestALargeMessageCrossesSmallLossyFrames(t *testing.T) {
	for _, c := range []struct {
		frame, body int
		most        float64 // bytes sent, both ways, for each of the body
	}{{wire.MinFrame, 4096, 3.5}, {64, 4096, 2.3}, {200, 4096, 2.3}, {1200, 4096, 2.3}, {64, MaxBody, 2.3}} {
		onSmallFrames(t, c.frame, func(t *testing.T, medium transport.Medium) {
			seeds, total := max(200_000/c.body, 4), 0
			var longest time.Duration
			for seed := range seeds {
				w := newWorld(t, medium)
				w.lose = loseAtRandom(0.3, uint64(seed))
				ann, bob := w.pair(Mode(seed % 2))
				body := strings.Repeat("x", c.body)
				ann.say(body)
				total += bytesOf(w.runUntilInStep(30 * time.Minute))
				longest = max(longest, w.now)
				require.Equal(t, []string{body}, bob.stored)
			}
			cost := float64(total) / float64(seeds*c.body)
			t.Logf("%d bytes cost %.2f times that, and took at most %s", c.body, cost, longest)
			assert.Less(t, cost, c.most, "only what was lost is sent again")
		})
	}
}

func TestAllSendLargeMessagesAtOnceOverSmallLossyFrames(t *testing.T) {
	onSmallFrames(t, 64, func(t *testing.T, medium transport.Medium) {
		w := newWorld(t, medium)
		w.lose = loseAtRandom(0.3, 1)
		var all []transport.PeerID
		for i := range 8 {
			all = append(all, transport.PeerID(fmt.Sprint("a long name ", i)))
		}
		crew := w.crew(BatchMode, all...)
		for _, m := range crew {
			m.append(texts(string(m.cfg.Self)+strings.Repeat("x", 4000), 3)...)
		}
		w.runUntilInStep(time.Hour)
		for _, m := range crew {
			assert.Len(t, m.stored, 3*len(crew))
		}
		w.run(10 * time.Minute)
		assert.Empty(t, w.run(time.Hour))
	})
}

func TestABacklogLargerThanTheRoomForAssembliesCrosses(t *testing.T) {
	onSmallFrames(t, 1200, func(t *testing.T, medium transport.Medium) {
		w := newWorld(t, medium)
		w.lose = loseAtRandom(0.3, 1)
		ann, bob := w.pair(BatchMode)
		backlog := heavy(3 * exchange.MaxAssemblyBytes)
		ann.preload(backlog...)
		cost := float64(bytesOf(w.runUntilInStep(time.Hour))) / float64(len(backlog)*MaxBody)
		assert.Len(t, bob.stored, len(backlog))
		assert.Less(t, cost, 2.0)
	})
}

func TestCapOnAssemblyBytes(t *testing.T) {
	medium := transport.Medium{MaxFrame: MaxBody/2 + 100}
	ann := loner(t, medium)
	half := func(m Message, index int) wire.Payload {
		return wire.Payload{Fragments: []wire.Fragment{ann.codec(0).Cut(m.toWire(), wire.ID(m.ID())).Fragment(index)}}
	}
	flood := heavy(2 * exchange.MaxAssemblyBytes)
	first, last := flood[0], flood[len(flood)-1]
	for _, m := range flood {
		ann.hear("bob", half(m, 0))
	}
	assert.InDelta(t, len(flood)/2, ann.Stats().Overflow, 5)
	ann.hear("bob", half(first, 1))
	ann.commit()
	assert.True(t, ann.Holds(first.ID()), "those that began first can finish")

	ann.hear("bob", half(flood[len(flood)-2], 0)) // It takes the room that was freed.
	ann.w.skipTo(time.Hour)
	ann.hear("bob", half(last, 0))
	ann.hear("bob", half(last, 1))
	ann.commit()
	assert.True(t, ann.Holds(last.ID()), "an idle one makes way")
}

func TestAnUrgentMessageOvertakesFragments(t *testing.T) {
	for _, class := range []string{"normal ", "live "} {
		w := newWorld(t, transport.Medium{MaxFrame: 64})
		ann, bob := w.pair(BatchMode)
		long := class + strings.Repeat("x", 1000)
		ann.say(long)
		ann.commit()
		begun, _ := ann.pull(0, 0)
		w.deliver(begun)

		ann.say("urgent")
		ann.commit()
		next, _ := ann.pull(0, 0)
		assert.Equal(t, []string{"urgent"}, bodies([]sent{next}))
		w.deliver(next)
		w.run(time.Minute)
		assert.ElementsMatch(t, []string{"urgent", long}, slices.Concat(bob.stored, bob.live))
	}
}

func TestALostFragmentOfALiveMessageIsNotRequested(t *testing.T) {
	w := newWorld(t, transport.Medium{MaxFrame: 64})
	ann, bob := w.pair(BatchMode)
	w.lose = loseFirst(1, "fragment")
	ann.say("live " + strings.Repeat("x", 80))
	assert.Equal(t, slices.Repeat([]string{"ann: fragment"}, 3), script(w.run(time.Hour)))
	assert.Empty(t, bob.live)
}

func TestDigestsCrossSmallFrames(t *testing.T) {
	w := newWorld(t, transport.Medium{MaxFrame: 64})
	ann, bob := w.pair(BatchMode)
	history := texts("old", 500)
	ann.preload(history...)
	bob.preload(history...)
	assert.Less(t, len(w.runUntilInStep(time.Minute)), 20)
}

func TestAMessageTooLargeForEveryLinkIsRefused(t *testing.T) {
	most := wire.MaxRadioBody(epoch)
	w := newWorld(t, radio)
	ann, bob := w.pair(BatchMode)
	_, err := ann.Append(text(epoch, strings.Repeat("x", most+1)))
	assert.ErrorContains(t, err, "too large for a radio, which carries 1851")
	_, err = ann.Append(text(epoch, "live "+strings.Repeat("x", transport.RadioFrame)))
	assert.ErrorContains(t, err, "does not fit a radio's frame")

	ann.say(strings.Repeat("x", most))
	w.run(time.Hour)
	assert.Len(t, bob.stored, 1)
}
