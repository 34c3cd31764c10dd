package client_test

import (
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/internal/sim/host"
	"github.com/posse-mesh/posse/mvds"
)

func TestEverythingCrossesBetweenMembersWhoAreNeverUpTogether(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.visit(b)
	w.up(a)
	w.run(time.Second)
	w.do(a, moveTo(46), say("", "to all"), say("m1", "to you"), callForHelp, func(m *crew.Member) error {
		return errors.Join(m.Mark("camp", beacons.Position{Lat: 1, Lon: 2}), m.ShareStretch(m.TrackKey(0), host.Epoch, []byte("walk")))
	})
	w.run(5 * time.Second)
	require.True(t, w.text(a, "to all").AtHub)
	require.Empty(t, w.text(a, "to all").HeldBy, "a hub is no holder")
	a.Crash()
	w.run(time.Hour)

	w.up(b)
	w.run(time.Second)
	require.False(t, w.text(b, "to all").AtHub, "it is not ours")
	require.Equal(t, "m1", w.text(b, "to you").To)
	require.Equal(t, "camp", b.Member.Markers()[0].Name)
	require.True(t, slices.ContainsFunc(w.records(b), func(r mvds.Record) bool {
		_, data, _ := b.Member.Stretch(r)
		return string(data) == "walk"
	}))
	seen := w.person(b, a)
	require.Equal(t, "help", seen.SOS.Text)
	require.InDelta(t, 46, seen.Fix.Lat, 1e-4)
	require.GreaterOrEqual(t, *seen.HeardAge, time.Hour)
	require.Empty(t, seen.Via)
	w.visit(b, func(m *crew.Member) error { return m.AnswerSOS("m0", "") })

	w.up(a)
	w.run(time.Second)
	for _, words := range []string{"to all", "to you"} {
		got := w.text(a, words)
		require.Equal(t, []string{"m1"}, got.HeldBy)
		require.True(t, got.Delivered && got.AtHub)
	}
	call := w.person(a, a).SOS
	require.Equal(t, []string{"m1"}, call.AnsweredBy)
	require.Empty(t, call.Missing)
}

func TestAtHubSurvivesARestartWithNoHub(t *testing.T) {
	w := newWorld(t, 1)
	a := w.members[0]
	w.visit(a, say("", "sent"))
	w.hub.Crash()
	w.up(a)
	w.do(a, say("", "not sent"))
	w.run(time.Minute)
	require.True(t, w.text(a, "sent").AtHub)
	require.False(t, w.text(a, "not sent").AtHub)
}

func TestHeldByIsExactWhateverCameSince(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.writeHistory(a, 300)
	w.writeHistory(c, 300) // Its dates are those of a's.
	w.visit(a)
	w.visit(b)
	w.visit(c)
	w.up(a)
	w.run(5 * time.Second)
	require.Len(t, w.texts(a), 600)
	for _, text := range w.texts(a) {
		if text.Ours {
			require.Equal(t, []string{"m1", "m2"}, text.HeldBy, text.Text)
		} else {
			require.NotContains(t, text.HeldBy, "m1", text.Text)
		}
	}
}

func TestAFastClockDoesNotMakeAMemberSeemPresent(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	a.ClockError = 3 * time.Hour
	w.visit(a, moveTo(46))
	w.visit(a)
	w.up(b)
	w.run(time.Second)
	require.NotNil(t, w.person(b, a).Fix)
	require.Nil(t, w.person(b, a).HeardAge)
}

func TestAFastClockDoesNotMakeAMemberSeemPresentOneHopOn(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.gossip, c.Mail, a.ClockError = true, false, 3*time.Hour
	w.visit(a, moveTo(46))
	w.run(time.Hour)
	w.up(b)
	w.run(time.Minute)
	w.up(c)
	w.run(time.Minute)
	require.NotNil(t, w.person(c, a).Fix)
	require.Nil(t, w.person(c, a).HeardAge)
}

func TestABusyCrewDoesNotKeepAMemberFromItsTurn(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.up(a, b)
	w.run(10 * time.Second)
	w.do(a, shareWalk)
	for range 30 {
		w.do(b, say("", "chatter"))
		w.run(500 * time.Millisecond)
	}
	require.Equal(t, 1, w.kept(wire.Bulk))
}

func TestAMemberThatStaysGetsWhatAPasserByLeaves(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.up(a)
	w.do(a, say("", "anyone?"))
	w.run(time.Minute)
	w.visit(b, say("", "me"))
	require.Equal(t, "m1", w.text(a, "me").From)
	require.Equal(t, []string{"m1"}, w.text(a, "anyone?").HeldBy)
}

func TestMembersFillEachHubThatTheyDial(t *testing.T) {
	w := newWorld(t, 4)
	a, b, c, d := w.members[0], w.members[1], w.members[2], w.members[3]
	first, second := w.hub, w.newHub("second")
	w.writeHistory(a, 100)
	w.visit(a, moveTo(46))
	w.visit(a)
	w.up(b)
	b.Dial(second)
	w.run(time.Minute)
	b.Crash()

	w.hub = second
	w.up(c)
	w.run(5 * time.Second)
	require.Len(t, w.texts(c), 100)
	require.NotNil(t, w.person(c, a).Fix)

	both := w.measure(func() {
		w.up(d)
		d.Dial(first)
		w.run(time.Minute)
	})
	require.Len(t, w.texts(d), 100)
	require.Equal(t, 100+3+1, both.fetched, "nothing is fetched from both; the other member there gets a profile")
}

func TestAGatewaySpeaksForARadio(t *testing.T) {
	w := newWorld(t, 3)
	a, gateway, walker := w.members[0], w.members[1], w.members[2]
	w.behind(gateway, walker)
	w.visit(a, moveTo(45), say("", "from afar"))
	w.visit(a)
	w.up(gateway, walker)
	w.do(walker, moveTo(46), say("", "from the field"))
	w.run(20 * time.Minute)
	require.NotNil(t, w.person(walker, a).Fix)
	gateway.Crash()

	w.visit(a)
	w.up(a)
	w.run(time.Second)
	require.Equal(t, []string{"m1", "m2"}, w.text(a, "from afar").HeldBy)
	require.InDelta(t, 46, w.person(a, walker).Fix.Lat, 1e-4)
	a.Crash()

	w.up(gateway)
	w.run(20 * time.Minute)
	require.Equal(t, []string{"m0", "m1"}, w.text(walker, "from the field").HeldBy)
}

func TestOthersSpeakForAMemberWithoutMail(t *testing.T) {
	w := newWorld(t, 3)
	a, b, old := w.members[0], w.members[1], w.members[2]
	w.gossip, old.Mail = true, false
	w.visit(a, say("", "new"))
	w.up(b, old)
	w.do(old, moveTo(46), say("", "old"))
	w.run(2 * time.Minute)
	b.Crash()
	old.Crash()

	w.up(a)
	w.run(time.Second)
	require.Equal(t, "m2", w.text(a, "old").From)
	require.Equal(t, []string{"m1", "m2"}, w.text(a, "new").HeldBy)
	require.NotNil(t, w.person(a, old).Fix)
}

func TestOnlyTheNewestVersionIsKept(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	for i := range 10 {
		w.visit(a, func(m *crew.Member) error { return m.Mark("camp", beacons.Position{Lat: float64(i), Lon: 8}) })
	}
	got := w.measure(func() { w.up(b); w.run(time.Second) })
	require.Equal(t, 3, got.fetched, "a profile, and the two messages of a marker")
	require.InDelta(t, 9, b.Member.Markers()[0].Lat, 1e-4)
}

func TestAMemberRestoredFromABackupGetsItsOwnBack(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.visit(a, moveTo(45))
	restore := a.Backup()
	a.ClockError = time.Hour
	w.visit(a, say("", "forgotten"))
	restore()
	a.ClockError = 0
	w.up(a)
	w.do(a, moveTo(46))
	w.run(2 * time.Minute)
	require.True(t, w.text(a, "forgotten").AtHub)
	w.up(b)
	w.run(time.Second)
	require.InDelta(t, 46, w.person(b, a).Fix.Lat, 1e-4, "its ts has passed the one in the mail")
}

func TestAFailingDiskLosesNoMailAndStopsNoCall(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.visit(b)
	w.visit(a, say("", "kept"), callForHelp)
	b.Disk = func() (time.Duration, error) { return time.Millisecond, errors.New("full") }
	w.up(b)
	w.do(b, callForHelp)
	w.run(time.Minute)
	require.NotNil(t, w.person(b, a).SOS)
	require.Empty(t, w.texts(b))

	w.up(a, c)
	w.run(time.Minute)
	require.NotNil(t, w.person(c, b).SOS)
	require.NotContains(t, w.text(a, "kept").HeldBy, "m1")
	require.Contains(t, w.person(a, a).SOS.Missing, "m1")

	b.Disk = nil
	w.run(5 * time.Minute)
	require.Len(t, w.texts(b), 1)
}

func TestAMemberKilledAtAnyMomentGetsEverything(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.writeHistory(a, 1200)
	w.visit(a)
	b.Disk = func() (time.Duration, error) { return 70 * time.Millisecond, nil }
	for life := 10 * time.Millisecond; life < 400*time.Millisecond; life += 30 * time.Millisecond {
		w.up(b)
		w.run(life)
		b.Crash()
	}
	w.up(b)
	w.run(5 * time.Second)
	require.Len(t, w.texts(b), 1200)
}
