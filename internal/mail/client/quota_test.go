package client_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

func mark(count int) func(*crew.Member) error {
	return func(m *crew.Member) (err error) {
		for i := 0; i < count && err == nil; i++ {
			err = m.Mark(fmt.Sprint("camp ", i), beacons.Position{Lat: 1, Lon: 2})
		}
		return err
	}
}

func TestTextsEvictNoProfileCallOrPosition(t *testing.T) {
	w := newWorld(t, 3)
	a, b, c := w.members[0], w.members[1], w.members[2]
	w.setQuota(20 << 10)
	w.visit(a, moveTo(46), callForHelp, mark(40))
	w.writeHistory(b, 100)
	w.visit(b)
	w.up(c)
	w.run(time.Second)
	require.NotNil(t, w.person(c, a).SOS)
	require.NotNil(t, w.person(c, a).Fix)
	require.Len(t, c.Member.Markers(), 40)
	require.NotEmpty(t, w.texts(c))
}

func TestAnEvictedProfileAndCallArePutBack(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.setQuota(4 << 10)
	w.visit(a, callForHelp)
	w.up(a)
	w.do(a, mark(20))
	w.run(time.Minute)
	a.Crash()
	w.visit(a)
	w.up(b)
	w.run(time.Second)
	require.NotNil(t, w.person(b, a).SOS)
}

func TestATextWrittenOfflineReachesAFullHubThatWasWiped(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.setQuota(10 << 10)
	w.visit(a, say("", "history"))
	require.NoError(t, a.Start())
	w.do(a, say("", "offline"))
	w.run(time.Minute)
	a.Crash()
	w.hub.Wipe()
	w.hub.Start()
	for i := range 70 {
		w.visit(b, say("", fmt.Sprint(i)))
	}
	w.up(a)
	w.run(time.Minute)
	require.True(t, w.text(a, "offline").AtHub)
	require.False(t, w.text(a, "history").AtHub, "it would push out newer mail")
}

func TestARaisedQuotaIsRefilled(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.setQuota(10 << 10)
	w.writeHistory(a, 100)
	w.visit(a)
	w.setQuota(1 << 20)
	w.visit(a)
	w.up(b)
	w.run(time.Second)
	require.Len(t, w.texts(b), 100)
}

func TestARaiseThatIsTooSmallLosesNothingRecent(t *testing.T) {
	w := newWorld(t, 2)
	a, b := w.members[0], w.members[1]
	w.setQuota(20 << 10)
	w.writeHistory(a, 500)
	w.visit(a)
	w.setQuota(30 << 10)
	w.visit(a)
	w.up(b)
	w.run(time.Second)
	require.Equal(t, "m0", w.text(b, "m0 499").From)
}
