package mvds

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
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

func TestAVersionThatIsStagedAtALeaveIsStillJudged(t *testing.T) {
	versions := []Message{text(epoch, "key a"), text(epoch+1, "key a"), text(epoch+2, "key a")}
	for _, order := range [][3]int{{2, 1, 0}, {0, 2, 1}, {0, 1, 2}} {
		ann := newWorld(t, direct).add(Config{Self: "ann"})
		ann.preload(versions[order[0]])
		ann.hear("bob", carrying(versions[order[1]]))
		saving := ann.Unsaved()
		ann.hear("bob", carrying(versions[order[2]]))
		ann.leave(home)
		ann.Saved(ann.store.Commit(saving))
		assert.Empty(t, ann.w.run(time.Hour))
		assert.Equal(t, idsOf(versions[2:]), ann.ids(home))
	}
}

func TestAHookMayChangeGroups(t *testing.T) {
	onEveryMedium(t, func(t *testing.T, base *world) {
		for _, change := range []func(*member){
			func(m *member) { m.Leave(home) },
			func(m *member) { _ = m.Prune(home, epoch+100) },
			func(m *member) { _ = m.Join(Group{ID: home, Home: true}, nil) },
		} {
			for _, diskErr := range []error{nil, errDisk} {
				w := newWorld(t, base.media...)
				ann, bob := w.pair(BatchMode)
				hook := func(Record) { change(bob) }
				bob.env.OnUnsaved, bob.onStored, bob.diskErr = hook, hook, diskErr
				ann.append(text(epoch, "urgent"), text(epoch, "key a"), text(epoch+1, "key a"), text(epoch, "first"))
				bob.say("urgent too")
				w.run(10 * time.Minute)
				bob.diskErr, bob.onStored = nil, nil
				w.run(time.Minute)
				bob.join(bob.cfg.Groups[0])
				w.assertQuiet()
				assert.Len(t, bob.ids(home), bob.Stats().Stored)
				assert.Empty(t, bob.kept)
			}
		}
	})
}

func TestADroppedGroupIsFetchedAgainWhenTheLinkHeals(t *testing.T) {
	for name, besides := range map[string]func(*member){
		"after a long silence": func(m *member) { m.w.run(6 * time.Hour) },
		"while another group is never acked": func(m *member) {
			m.join(Group{ID: away, Peers: names("ann", "bob")})
			m.append(inAway(1)...)
		},
		"among many that the peer is not in": func(m *member) {
			for i := range byte(130) {
				m.join(Group{ID: GroupID{9, i}, Open: true})
			}
			m.dropAll(home)
			m.join(Group{ID: home, Home: true, Peers: names("ann", "bob")})
		},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryMedium(t, func(t *testing.T, w *world) {
				ann, bob := w.pair(BatchMode)
				g := bob.cfg.Groups[0]
				ann.append(texts("old", 5)...)
				w.run(time.Hour)
				bob.dropAll(home)
				w.lose = func(sent, transport.PeerID) bool { return true }
				bob.join(g)
				besides(bob)
				w.run(time.Minute)
				w.lose = nil
				w.run(6 * time.Hour)
				assert.Len(t, bob.ids(home), 5)
			})
		})
	}
}

func TestARemovedPeersMessageIsNotRequestedAgainAndAgain(t *testing.T) {
	w := newWorld(t, transport.Medium{MaxFrame: 64})
	ann, bob := w.pair(BatchMode)
	ann.join(Group{ID: away, Peers: names("ann", "bob")})
	bob.join(Group{ID: away})
	w.lose = loseAtRandom(0.1, 1)
	ann.append(Message{away, epoch, make([]byte, 4096)})
	w.run(time.Hour)
	assert.Zero(t, tally(w.run(time.Hour), "request"))

	bob.join(Group{ID: away, Peers: names("ann")})
	w.run(5 * time.Minute)
	assert.Len(t, bob.stored, 1)
}

func TestPeersAndGroupsThatComeAndGoUseUpNoCap(t *testing.T) {
	ann := loner(t, direct)
	for i := range catalog.MaxPeers {
		require.NoError(t, ann.Join(Group{ID: home, Peers: names(nthName(i))}, nil))
	}
	for i := range 600 {
		require.NoError(t, ann.Join(Group{ID: GroupID{9, byte(i), byte(i >> 8)}, Peers: names("ann", "bob")}, nil))
	}
	ann.Leave(home)
	assert.Equal(t, 1, ann.Stats().Peers)
}
