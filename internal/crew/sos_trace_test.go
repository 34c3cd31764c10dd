package crew_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

func TestTheCallerSeesWhoHoldsTheCall(t *testing.T) {
	w := newWorld(t)
	ana, _, cy := w.trio(radio, radio|ip, ip)
	cy.Crash()
	ana.raise("")
	assert.Equal(t, []string{"bo", "cy"}, ana.sees("ana").SOS.Missing)
	w.until("bo holds it", func() bool { return slices.Equal(ana.sees("ana").SOS.HeldBy, []string{"bo"}) })
	assert.Equal(t, []string{"cy"}, ana.sees("ana").SOS.Missing)
	start(cy)
	w.until("so does cy, beyond the gateway", func() bool { return len(ana.sees("ana").SOS.Missing) == 0 })
}

func TestAnEndedCallLeavesATrace(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	cy.Crash()
	ana.raise("lost")
	bo.awaitSOS("ana", true)
	bo.answer("ana")
	w.run(time.Minute)
	call, ended := bo.sees("ana").SOS, w.date().Truncate(time.Second)
	ana.cancel()
	start(cy)
	w.run(time.Minute)
	ana.raise("lost again")
	w.run(time.Minute)

	want := crew.EndedSOS{ID: call.ID, Name: "ana", PersonID: bo.sees("ana").ID, Text: "lost", Time: call.Time, AnsweredBy: []string{"bo"}, Ended: ended}
	for range 2 { // as it happened, and from the store
		assert.Equal(t, []crew.EndedSOS{want}, ana.Member.EndedCalls())
		assert.Equal(t, []crew.EndedSOS{want}, bo.Member.EndedCalls())
		missed := cy.Member.EndedCalls()
		require.Len(t, missed, 1)
		assert.Equal(t, crew.EndedSOS{ID: missed[0].ID, Name: "ana", PersonID: want.PersonID, Ended: ended}, missed[0])
		for _, m := range w.members {
			m.restart()
		}
	}
}

func TestEndedCallsAreCapped(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", 0)
	start(ana)
	for i := range 120 {
		ana.raise(fmt.Sprint(i))
		ana.cancel()
		w.run(time.Second)
	}
	ana.restart()
	calls := ana.Member.EndedCalls()
	require.Len(t, calls, 100)
	assert.Equal(t, "20", calls[0].Text)
	assert.Equal(t, 100, ana.stateSize()-len(ana.Member.CallHistory()))
}

func TestAnAnswerToAnEarlierCallIsRefused(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.raise("cold")
	bo.awaitSOS("ana", true)
	read := bo.sees("ana").SOS.ID
	ana.raise("falling")
	w.run(time.Second)
	assert.ErrorContains(t, bo.Member.AnswerSOS("ana", read.String()), "called again")
	bo.must(func(m *crew.Member) error { return m.AnswerSOS("ana", bo.Member.People()[1].SOS.ID.String()) })
}

func TestAMemberWithNoFixCallsFromWhereItsPhoneIs(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		earlier, later := ana.addTracker("dog"), ana.addTracker("phone")
		ana.report(earlier, beacons.Fix{Position: place(1), Time: w.date().Add(-time.Hour)})
		ana.report(later, beacons.Fix{Position: place(2), Time: w.date().Add(-5 * time.Minute)})
		bo.awaitAt("phone", place(2))
		ana.raise("")
		bo.awaitSOS("ana", true)
		for range 2 { // as it happened, and from the store
			for _, m := range w.members {
				assert.True(w, m.seesAt("ana", place(2)))
				assert.Equal(w, "phone", m.sees("ana").SOS.PositionFrom)
				assert.Greater(w, *m.sees("ana").FixAge, 5*time.Minute)
				m.restart()
			}
		}

		ana.cancel()
		bo.awaitSOS("ana", false)
		assert.Nil(w, bo.sees("ana").Fix, "the place was never its own")
		ana.raise("")
		ana.moveTo(place(3))
		bo.awaitAt("ana", place(3))
		assert.Empty(w, ana.sees("ana").SOS.PositionFrom)
	})
}
