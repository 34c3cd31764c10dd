package mvds

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

func inAway(n int) (list []Message) {
	for _, m := range texts("away", n) {
		list = append(list, Message{away, m.Timestamp, m.Body})
	}
	return list
}

// soon is how long a change may take to show. It is less than a full backoff.
func (w *world) soon() time.Duration {
	if w.media[0].Radio {
		return 10 * time.Minute
	}
	return 10 * time.Second
}

func TestJoiningFetchesAGroupAndLeavingEndsIt(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, base *world) {
		for _, g := range []Group{{ID: away, Peers: names("ann", "bob")}, {ID: away, Open: true}} {
			w := newWorld(t, base.media...)
			ann, bob := w.pair(InteractiveMode)
			all := inAway(21)
			ann.join(g)
			ann.append(all[:19]...)
			w.run(3 * time.Hour)
			require.Empty(t, bob.stored)

			bob.join(g)
			w.run(w.soon())
			require.ElementsMatch(t, idsOf(all[:19]), bob.ids(away))
			w.assertQuiet()

			bob.append(all[19])
			bob.leave(away)
			ann.append(all[20])
			frames := w.run(3 * time.Hour)
			assert.Len(t, bob.ids(away), 20, "its store keeps what it had")
			assert.Len(t, ann.ids(away), 20)
			assert.Empty(t, ann.Holders(all[20].ID()))
			assert.Zero(t, bob.Stats().Stored)
			if !w.media[0].Radio {
				assert.LessOrEqual(t, tally(frames, "request"), 1, "it is not requested again and again")
			}
			_, err := bob.Append(all[20])
			assert.ErrorContains(t, err, "not in group")

			bob.join(g)
			w.run(w.soon())
			assert.ElementsMatch(t, idsOf(all), bob.ids(away))
			assert.ElementsMatch(t, idsOf(all), ann.ids(away))
			w.assertQuiet()
		}
	})
}

func TestAnAddedPeerGetsEverythingAndARemovedOneNothing(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, w *world) {
		ann, bob := w.add(Config{Self: "ann"}, "ann"), w.add(Config{Self: "bob"}, "ann")
		ann.preload(texts("old", 20)...)
		bob.say("from bob")
		w.run(3 * time.Hour)
		require.Empty(t, ann.stored)

		ann.join(Group{ID: home, Home: true, Peers: names("bob")})
		w.run(w.soon())
		assert.Len(t, bob.stored, 21)
		assert.Equal(t, []string{"from bob"}, ann.stored)
		w.assertQuiet()

		ann.say("queued for bob")
		ann.commit()
		ann.join(Group{ID: home, Home: true})
		bob.say("not believed")
		frames := where(w.run(3*time.Hour), func(f sent) bool { return f.From == "ann" })
		if !w.media[0].Shared {
			assert.Empty(t, frames)
		}
		assert.LessOrEqual(t, len(frames), 1, "a push that nobody is known to hold still goes to whoever listens")
		assert.NotContains(t, ann.stored, "not believed")
		assert.Zero(t, ann.Stats().Pending)
	})
}

func TestAPeerThatLeavesOneGroupIsSentNoMoreOfIt(t *testing.T) {
	w := newWorld(t, direct)
	ann, bob := w.pair(BatchMode)
	for _, m := range w.members {
		m.join(Group{ID: away, Peers: names("ann", "bob")})
	}
	ann.append(inAway(3)...)
	ann.say("of home")
	ann.join(Group{ID: away})
	w.run(time.Hour)
	assert.Equal(t, []string{"of home"}, bob.stored)
}

func TestADroppedGroupIsFetchedAgain(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, base *world) {
		for seed := range uint64(10) {
			w := newWorld(t, base.media...)
			ann, bob := w.pair(BatchMode)
			g, history := bob.cfg.Groups[0], texts("old", 20)
			ann.preload(history...)
			bob.pruneTo(epoch + 5)
			w.assertQuiet()

			bob.dropAll(home)
			require.Empty(t, bob.ids(home))
			w.lose = loseAtRandom(0.3, seed)
			if bob.join(g); seed%2 == 1 {
				bob.restart()
			}
			w.assertQuiet()
			assert.ElementsMatch(t, idsOf(history), bob.ids(home), "seed %d", seed)
		}
	})
}

func TestABadGroupChangesNothing(t *testing.T) {
	ann := loner(t, radio)
	assert.ErrorContains(t, ann.Join(Group{ID: away, Home: true}, nil), "second Home")
	assert.ErrorContains(t, ann.Join(Group{ID: home, Peers: names("long name")}, nil), "a name is 3 bytes")
	assert.Equal(t, []Group{{ID: home, Open: true, Home: true}}, []Group{fromConfig(ann.catalog.Groups()[0].GroupConfig)})
	assert.Len(t, ann.catalog.Groups(), 1)
}

// groupStorm has members write, prune, leave, drop, unlist each other and restart at
// random, over a lossy link.
type groupStorm struct {
	*world
	luck    *rand.Rand
	all     []transport.PeerID
	open    bool
	now     int64
	everHad map[transport.PeerID]map[ID]bool
}

func (s *groupStorm) group(id GroupID, peers []transport.PeerID) Group {
	return Group{ID: id, Home: id == home, Peers: peers, Open: s.open}
}

func (s *groupStorm) step() {
	m, id := s.members[s.luck.IntN(len(s.members))], []GroupID{home, away}[s.luck.IntN(2)]
	_, notIn := m.group(id)
	switch act := s.luck.IntN(20); {
	case notIn != nil || act == 0:
		m.join(s.group(id, s.all))
	case act == 1:
		m.join(s.group(id, s.all[:s.luck.IntN(len(s.all))]))
	case act == 2:
		m.leave(id)
	case act == 3:
		m.dropAll(id)
	case act == 4:
		m.commit()
		m.restart()
	case act < 8:
		require.NoError(s.t, m.Prune(id, s.now-s.luck.Int64N(40)))
	default:
		for range []int{1, 1, 12}[s.luck.IntN(3)] {
			s.now++
			body := []string{"key a", "key b", "urgent", "plain", "plain", fmt.Sprintf("%200s", "long")}[s.luck.IntN(6)]
			m.append(Message{id, s.now, []byte(body)})
		}
	}
	s.run(time.Duration(s.luck.Int64N(int64(s.soon()))) >> s.luck.IntN(8))
}

// checkAcks checks that whoever is listed as a holder has had the message, or a newer version.
func (s *groupStorm) checkAcks() {
	for _, m := range s.members {
		for r := range m.store.Scan(0) {
			for _, holder := range m.Holders(r.ID) {
				require.True(s.t, r.Key != "" || s.everHad[holder][r.ID], "%s takes %s to hold %q", m.cfg.Self, holder, r.Body)
			}
		}
	}
}

// checkInStep checks that each has all that any has, within its own horizon.
func (s *groupStorm) checkInStep(id GroupID) {
	for _, m := range s.members {
		g, err := m.group(id)
		require.NoError(s.t, err)
		has := m.ids(id)
		require.Len(s.t, slices.Compact(slices.SortedFunc(slices.Values(has), func(a, b ID) int { return slices.Compare(a[:], b[:]) })), len(has))
		for _, other := range s.members {
			for _, r := range other.records(id) {
				newest, keyed := g.Newest(r.Key)
				got := slices.Contains(has, r.ID) || keyed && newest.Number > r.Version
				require.True(s.t, got || r.Timestamp < g.Horizon(), "%s lacks message %d of %s", m.cfg.Self, r.Timestamp-epoch, other.cfg.Self)
				require.False(s.t, slices.Contains(has, r.ID) && r.Timestamp < g.Horizon())
			}
		}
	}
}

func TestGroupStorms(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*groupStorms) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			media := []transport.Medium{direct, topic, radio, {MaxFrame: 64}, {MaxFrame: 64, Shared: true}}
			s := &groupStorm{
				world: newWorld(t, media[seed%5]), luck: rand.New(rand.NewPCG(seed, 1)), all: names("ann", "bob", "cat", "dan")[:2+seed%3],
				open: seed%4 == 0, now: epoch, everHad: map[transport.PeerID]map[ID]bool{},
			}
			s.seed, s.lose = seed, loseAtRandom(0.3, seed)
			for _, name := range s.all {
				s.everHad[name] = map[ID]bool{}
				s.add(Config{Self: name, Mode: Mode(seed / 5 % 2), Groups: []Group{}}).onStored = func(r Record) { s.everHad[name][r.ID] = true }
			}
			for range 80 {
				s.step()
				s.checkAcks()
			}
			for _, m := range s.members {
				m.join(s.group(home, s.all))
				m.join(s.group(away, s.all))
			}
			s.run(12 * time.Hour)
			s.assertQuiet()
			s.checkAcks()
			s.checkInStep(home)
			s.checkInStep(away)
		})
	}
}

var groupStorms = flag.Int("group-storms", 60, "how many seeds TestGroupStorms runs")
