package client_test

import (
	"flag"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/sim/host"
)

var history = flag.Int("history", 400, "how many texts the crew of 200 has written")

// oldCrew returns a crew at its hub, in which everyone has long held some texts of everyone's.
func oldCrew(t *testing.T, members, texts int, gossip bool) *world {
	w := newWorld(t, members)
	w.gossip = gossip
	require.NoError(t, host.Acquaint(w.members, func(i int, m *crew.Member) error {
		for n := range texts / members {
			m.Advance(0, host.Epoch.Add(time.Duration(n*members+i-texts)*time.Second))
			if _, err := m.Send("", fmt.Sprint("text ", n)); err != nil {
				return err
			}
		}
		return nil
	}))
	w.up(w.members...)
	for _, m := range w.members {
		w.do(m, moveTo(46))
	}
	w.run(10 * time.Second)
	return w
}

func TestATextCostsEachMemberTheSameInAnyCrew(t *testing.T) {
	for _, members := range []int{10, 40, 200} {
		t.Run(fmt.Sprint(members), func(t *testing.T) {
			w := oldCrew(t, members, 200, true)
			texts := 200 / members
			text := w.measure(func() {
				for i := range texts {
					w.do(w.members[i%members], say("", "a short text"))
					w.run(15 * time.Second)
				}
			})
			require.Less(t, text.bytes/texts/members, 700, "with the beacons of that time")
			require.Equal(t, texts, text.put)
			require.Zero(t, text.fetched)
		})
	}
}

func TestCostOfFortyJoining(t *testing.T) {
	w := newWorld(t, 40)
	w.gossip = true
	joining := w.measure(func() { w.up(w.members...); w.run(time.Minute) })
	require.Len(t, w.members[0].Member.People(), 40)
	require.Equal(t, 40, joining.put)
	require.Less(t, joining.bytes, 1_000_000)
}

func TestCostOfAnIdleHour(t *testing.T) {
	w := oldCrew(t, 10, 1000, true)
	require.Less(t, w.measure(func() { w.run(time.Hour) }).bytes/10, 50_000)
}

func TestCostOfRestartsWithALongHistory(t *testing.T) {
	for members, texts := range map[int]int{40: 5000, 200: *history} {
		t.Run(fmt.Sprint(members), func(t *testing.T) {
			w := oldCrew(t, members, texts, false)
			hub := w.measure(func() { w.hub.Crash(); w.hub.Start(); w.up(w.members...); w.run(10 * time.Second) })
			require.Zero(t, hub.put+hub.fetched)
			require.Less(t, hub.bytes, members*(500+members*350), "each reads the others' notes")

			member := w.measure(func() { w.members[0].Crash(); w.up(w.members[0]); w.run(10 * time.Second) })
			require.Zero(t, member.put+member.fetched)
			require.Less(t, member.bytes, members*500)

			wipe := w.measure(func() { w.hub.Wipe(); w.hub.Start(); w.up(w.members...); w.run(time.Minute) })
			require.Equal(t, texts+members, wipe.put, "each message is brought once")
			require.Zero(t, wipe.fetched)
			require.Less(t, wipe.bytes, texts*(150+members*25)+members*members*300)
		})
	}
}
