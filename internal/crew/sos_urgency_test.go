package crew_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// A radio floods an urgent message again and again while nobody is known to hold
// it. So what a member with nobody in range keeps on airing is what is urgent.

// alone makes ana, whose radio nobody hears. She learns of others by inject.
func (w *world) alone() *member {
	ana := w.add("ana", radio|ip)
	start(ana)
	w.run(time.Minute)
	return ana
}

// urgentAirings runs for a while, and counts the urgent packets that carry each message.
func (m *member) urgentAirings(during time.Duration) map[mvds.ID]int {
	since, airings := m.w.clock.Now(), map[mvds.ID]int{}
	m.w.run(during)
	records := m.records()
	for _, f := range m.onAir(since) {
		for _, r := range records {
			if f.Priority == transport.Urgent && carrying(string(r.Body))(f) {
				airings[r.ID]++
			}
		}
	}
	return airings
}

// newest returns the ID of the message that was stored last.
func (m *member) newest() mvds.ID {
	records := m.records()
	return records[len(records)-1].ID
}

func (m *member) raiseFor(slot crew.Slot) {
	m.must(func(m *crew.Member) error { return m.RaiseSOS(slot, "") })
}

func (m *member) cancelFor(slot crew.Slot) {
	m.must(func(m *crew.Member) error { return m.CancelSOS(slot) })
}

func (m *member) answer(caller string) {
	m.must(func(m *crew.Member) error { return m.AnswerSOS(caller, "") })
}

// learnsOf gives m all that a member who is out of range holds, and takes nothing back.
func (m *member) learnsOf(other *member) {
	for _, r := range other.records() {
		m.inject("any", r.Message)
		m.await(r.ID)
	}
}

// distantCaller makes bo, who has raised a call and has no link.
func (w *world) distantCaller() *member {
	bo := w.add("bo", 0)
	start(bo)
	bo.raise("")
	return bo
}

func TestOldCancelsAndAnswersLeaveTheAirToANewCall(t *testing.T) {
	for what, restarts := range map[string]bool{"live": false, "after a restart": true} {
		t.Run(what, func(t *testing.T) {
			w := newWorld(t)
			ana := w.alone()
			for i := range 70 { // Of each there are more than the 64 places for retries.
				name := fmt.Sprint("dog", i)
				slot := ana.addTracker(name)
				ana.raiseFor(slot)
				ana.answer(name)
				ana.cancelFor(slot)
			}
			w.run(2 * time.Hour)

			profile := ana.records()[0].ID
			ana.raise("help")
			call := ana.newest()
			if restarts {
				ana.restart()
			}
			airings := ana.urgentAirings(3 * time.Hour)
			assert.Greater(t, airings[call], 150)
			delete(airings, call)
			delete(airings, profile)
			assert.Zero(t, len(airings), "other messages that are still urgent")
		})
	}
}

// assertUrgentWhileFresh checks a message that has just been stored, and its author's profile.
func (m *member) assertUrgentWhileFresh(id mvds.ID) {
	m.w.Helper()
	profile := m.records()[0].ID
	m.w.run(5 * time.Minute)
	fresh := m.urgentAirings(5 * time.Minute)
	assert.Positive(m.w, fresh[id], "it is urgent for ten minutes")
	assert.Positive(m.w, fresh[profile], "and so is the profile that proves it")
	m.w.run(10 * time.Second) // A last try may be queued already.
	assert.Empty(m.w, m.urgentAirings(time.Hour), "and then nothing is")
}

func TestACancelIsUrgentWhileFresh(t *testing.T) {
	w := newWorld(t)
	ana := w.alone()
	ana.raise("")
	w.run(time.Hour)
	ana.cancel()
	ana.assertUrgentWhileFresh(ana.newest())
}

func TestTheFirstAnswerIsUrgentWhileFresh(t *testing.T) {
	w := newWorld(t)
	ana := w.alone()
	ana.learnsOf(w.distantCaller())
	ana.answer("bo")
	ana.assertUrgentWhileFresh(ana.newest())
}

func TestAnAnswerThatReplacesTheFirstIsAsUrgent(t *testing.T) {
	w := newWorld(t)
	ana := w.alone()
	ana.learnsOf(w.distantCaller())
	ana.answer("bo")
	// Both have the same version, so their IDs decide which is kept.
	for first := ana.newest(); ana.Member.Holds(first); {
		require.Less(t, w.clock.Now(), 5*time.Minute)
		w.run(time.Second)
		ana.Do(func() { _ = ana.Member.AnswerSOS("bo", "") }) // One that loses is refused.
		w.run(50 * time.Millisecond)
	}
	ana.assertUrgentWhileFresh(ana.newest())
}

func TestASecondMembersAnswerIsNotUrgent(t *testing.T) {
	w := newWorld(t)
	ana, cy := w.alone(), w.add("cy", ip)
	ana.Crash()
	start(cy)
	cy.learnsOf(w.distantCaller())
	cy.answer("bo")
	cy.Crash()

	start(ana)
	ana.learnsOf(cy)
	ana.answer("bo")
	require.Equal(t, []string{"ana", "cy"}, ana.sees("bo").SOS.AnsweredBy)
	assert.NotContains(t, ana.urgentAirings(time.Hour), ana.newest())
}

func TestAnAnswerToACancelledCallIsNotUrgentAfterARestart(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.alone(), w.distantCaller()
	ana.learnsOf(bo)
	ana.answer("bo")
	answer := ana.newest()
	bo.cancel()
	ana.learnsOf(bo)
	ana.restart()
	assert.NotContains(t, ana.urgentAirings(time.Hour), answer)
}

func TestAProfileIsUrgentWhileAnyCallOfItsMemberIsRaised(t *testing.T) {
	const own, dog, cat = 0, 1, 2
	slot := func(m *member, who int) crew.Slot { return m.sees([]string{"ana", "dog", "cat"}[who]).Slot }
	cancels := func(who int) func(*member) {
		return func(m *member) {
			m.raiseFor(slot(m, who))
			m.cancelFor(slot(m, who))
		}
	}
	answers := func(m *member) {
		m.learnsOf(m.w.distantCaller())
		m.answer("bo")
	}
	for what, c := range map[string]struct {
		raised int
		then   func(*member)
	}{
		"its own, and it cancels a tracker's": {own, cancels(dog)},
		"its own, and it answers":             {own, answers},
		"a tracker's, and it cancels its own": {dog, cancels(own)},
		"a tracker's, and it cancels another": {dog, cancels(cat)},
		"a tracker's, and it answers":         {dog, answers},
	} {
		t.Run(what, func(t *testing.T) {
			w := newWorld(t)
			ana := w.alone()
			ana.addTracker("dog")
			ana.addTracker("cat")
			profiles := ana.records() // in that order
			ana.raiseFor(slot(ana, c.raised))
			want := slices.Compact([]mvds.ID{ana.newest(), profiles[own].ID, profiles[c.raised].ID})
			c.then(ana)

			for range 2 {
				w.run(20 * time.Minute)
				assert.ElementsMatch(t, want, slices.Collect(maps.Keys(ana.urgentAirings(time.Hour))))
				ana.restart()
			}

			ana.cancelFor(slot(ana, c.raised))
			w.run(20 * time.Minute)
			assert.Empty(t, ana.urgentAirings(time.Hour), "once no call is raised")
		})
	}
}

func TestASecondAnswerLeavesTheProfileUrgentForAFreshCancel(t *testing.T) {
	w := newWorld(t)
	ana, cy := w.alone(), w.add("cy", ip)
	ana.Crash()
	start(cy)
	cy.learnsOf(w.distantCaller())
	cy.answer("bo")
	cy.Crash()
	start(ana)
	ana.learnsOf(cy)
	profile := ana.records()[0].ID

	ana.raise("")
	ana.cancel()
	ana.answer("bo")
	w.run(5 * time.Minute)
	assert.Positive(t, ana.urgentAirings(4 * time.Minute)[profile])
}
