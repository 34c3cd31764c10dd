package client_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/internal/sim/host"
)

// stop stops a member as a node does, and returns what was left.
func (w *world) stop(m *host.Host) crew.Owed {
	m.Do(func() { require.True(w, m.Member.Leave()) })
	deadline := w.clock.Now() + 3*time.Second
	for w.run(10 * time.Millisecond); m.Member.Owed() != (crew.Owed{}) && w.clock.Now() < deadline; {
		w.run(10 * time.Millisecond)
	}
	defer m.Crash()
	return m.Member.Owed()
}

func TestAMemberThatStopsLeavesAllThatIsItsOwn(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.hub.Latency = 150 * time.Millisecond
	w.up(a)
	w.do(a, moveTo(45))
	w.run(20 * time.Second)
	w.do(a, say("", "one"))
	w.run(50 * time.Millisecond)
	w.do(a, say("", "two"), callForHelp, shareWalk, func(m *crew.Member) error {
		_, err := m.Report(0, beacons.Fix{Position: beacons.Position{Lat: 45.0001, Lon: 8}}, false)
		return err
	})
	require.Zero(t, w.stop(a))

	w.up(b)
	w.run(5 * time.Second)
	require.Len(t, w.texts(b), 2)
	require.NotNil(t, w.person(b, a).SOS)
	require.InDelta(t, 45.0001, w.person(b, a).Fix.Lat, 3e-5)
	require.Equal(t, 1, w.kept(wire.Bulk))
}

func TestAMemberThatStopsLeavesWordOfWhatItHolds(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.gossip = true
	w.up(a, b)
	w.run(10 * time.Second)
	w.do(a, say("", "by gossip"))
	w.run(200 * time.Millisecond)
	a.Crash()
	began := w.clock.Now()
	require.Zero(t, w.stop(b))
	require.Less(t, w.clock.Now()-began, time.Second, "it waits for no timer")

	w.up(c)
	w.run(time.Second)
	require.Contains(t, w.text(c, "by gossip").HeldBy, "m1")
}

func TestWhatAFailingHubHasNotTakenIsOwed(t *testing.T) {
	w := newWorld(t, 1)
	a := w.members[0]
	w.up(a)
	w.run(time.Second)
	w.hub.Log.Fault = func() error { return errors.New("full") }
	w.do(a, say("", "one", "two"))
	var owed crew.Owed
	require.Less(t, w.measure(func() { owed = w.stop(a) }).frames, 10)
	require.Equal(t, crew.Owed{Messages: 2, Notes: 1}, owed)
}
