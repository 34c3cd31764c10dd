package crew_test

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

func TestANewOperationHasTheSamePeopleAndACleanMapAndChat(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo", "cy")
		ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
		bo.report(bo.addTracker("dog"), beacons.Fix{Position: place(4)})
		cy.moveTo(place(3))
		ana.awaitAt("cy", place(3))
		ana.awaitAt("dog", place(4))
		ana.mark("clue", place(1))
		ana.awaitDelivery(ana.say("", "last week"))
		cy.Crash()
		w.run(2 * time.Hour)
		bo.moveTo(place(2))

		ana.begin("Ridge")
		w.agree(ana, bo)
		ana.awaitAt("bo", place(2))
		w.run(30 * time.Minute)
		for range 2 {
			for _, m := range []*member{ana, bo} {
				assert.ElementsMatch(w, []string{"ana", "bo", "cy", "dog"}, m.names())
				assert.Nil(w, m.sees("cy").Fix)
				assert.Nil(w, m.sees("dog").Fix)
				assert.Empty(w, m.chat())
				assert.Empty(w, m.Member.Markers())
				assert.Equal(w, []string{"first", "Ridge"}, m.operations())
				m.restart()
			}
		}

		cfg := ana.Crew
		cfg.Rand = newRand()
		past, err := crew.LoadPast(cfg, ana.Store, ana.Member.Operations()[0], w.date())
		require.NoError(w, err)
		assert.Equal(w, "clue", past.Markers()[0].Name)
		assert.InDelta(w, 0, past.People()[2].Fix.DistanceM(place(3)), 2)
	})
}

func TestTextsThatHadNotGotThroughAreSentAgainAsLate(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	cy.awaitDelivery(cy.say("", "all had this"))
	cy.awaitDelivery(cy.say("bo", "bo had this"))
	together(ana, bo)
	together(cy)
	cy.say("", "found a glove")
	cy.say("bo", "for bo alone")
	cy.raise("stuck")
	ana.begin("second")
	w.agree(ana, bo)

	together(crewOf...)
	ana.awaitSOS("cy", true)
	assert.True(t, ana.awaitWords("found a glove").Late)
	direct := bo.awaitWords("for bo alone")
	assert.True(t, direct.Late)
	cy.awaitDelivery(direct.ID)
	w.run(time.Hour)
	assert.Len(t, ana.chat(), 1)
	assert.Len(t, bo.chat(), 2)
	assert.False(t, cy.text(cy.say("", "new")).Late)
}

func TestACallOutlastsAnOperationAndACancelledOneStaysCancelled(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy", "di")
	ana, bo, cy, di := crewOf[0], crewOf[1], crewOf[2], crewOf[3]
	bo.raise("drill")
	cy.raise("real")
	for _, m := range []*member{ana, di} {
		m.awaitSOS("bo", true)
		m.awaitSOS("cy", true)
	}
	cy.Crash()
	di.Crash()
	ana.must(func(m *crew.Member) error { return m.AnswerSOS("cy", "") })
	bo.cancel()
	ana.awaitSOS("bo", false)

	ana.begin("second")
	assert.Equal(t, []string{"ana"}, ana.sees("cy").SOS.AnsweredBy)
	start(di)
	w.agree(ana, bo, di)
	di.awaitSOS("bo", false)
	assert.Nil(t, ana.sees("bo").SOS)
}

// The disk fails, or the power does, at each commit of a handover in turn, while texts keep coming.
func TestAHandoverIsAtomicAndLosesNoText(t *testing.T) {
	for _, fault := range []string{"crash", "full disk"} {
		for step := range 24 {
			t.Run(fmt.Sprint(fault, step), func(t *testing.T) {
				w := newWorld(t)
				crewOf := w.led(ip, "ana", "bo")
				ana, bo := crewOf[0], crewOf[1]
				bo.Crash()
				var accepted, staged, saving []string
				ana.OnUnsaved = func(mvds.Batch) { saving, staged = staged, nil }
				ana.OnSaved = func(_ mvds.Batch, err error) {
					if err == nil {
						accepted = append(accepted, saving...)
					}
				}
				stop := w.every(3*time.Millisecond, func() {
					words := fmt.Sprint("text at ", w.clock.Now())
					ana.Do(func() {
						_, err := ana.Member.Send("", words)
						require.NoError(t, err)
						staged = append(staged, words)
					})
				})
				ana.Do(func() { require.NoError(t, ana.Member.BeginOperation("second")) })
				w.run(time.Duration(step) * 2 * time.Millisecond)
				if fault == "crash" {
					staged = nil
					ana.restart()
				} else {
					ana.Disk = func() (time.Duration, error) { return time.Millisecond, errors.New("full") }
				}
				w.run(100 * time.Millisecond)
				stop()
				ana.Disk = nil
				w.run(2 * time.Second)
				ana.restart()

				assert.Equal(t, ana.secret() != secret, len(ana.operations()) == 2)
				start(bo)
				w.agree(ana, bo)
				w.run(time.Minute)
				var read []string
				for _, text := range bo.chat() {
					read = append(read, text.Text)
				}
				assert.Subset(t, read, accepted)
				assert.Len(t, ana.chat(), len(read))
			})
		}
	}
}

func TestASeasonLeavesNothingMoreToLoadOrToSend(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy", "absent")
	ana, present := crewOf[0], crewOf[:3]
	crewOf[3].Crash()
	type cost struct {
		stored, names int
		airtime       time.Duration
	}
	after := map[int]cost{}
	for week := 1; week <= 50; week++ {
		ana.begin(fmt.Sprint("week ", week))
		w.agree(present...)
		ana.mark(fmt.Sprint("clue ", week), place(1))
		id := ana.say("", "start")
		w.until("someone holds the text", func() bool { return len(ana.text(id).HeldBy) > 0 })
		if week == 5 || week == 50 {
			w.run(time.Hour)
			ana.restart()
			since := w.clock.Now()
			w.run(12 * time.Hour)
			state, err := ana.Store.State()
			require.NoError(t, err)
			c := cost{stored: ana.Member.Stats().Stored, names: len(state)}
			for _, m := range present {
				c.airtime += m.airtimeSince(since)
			}
			after[week] = c
		}
	}
	assert.Equal(t, after[5].stored, after[50].stored)
	assert.Equal(t, after[5].names, after[50].names)
	assert.InEpsilon(t, after[5].airtime, after[50].airtime, 0.1)
}

func TestAMemberWhoIsAwayIsNotWaitedForUntilHeard(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo", "cy")
		ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
		cy.Crash()
		w.run(time.Minute)
		id := ana.say("", "hello")
		w.until("only cy is missing", func() bool { return len(ana.text(id).Missing) == 1 })

		bo.must(func(m *crew.Member) error { return m.MarkAway("cy") })
		ana.awaitDelivery(id)
		ana.begin("second")
		w.run(time.Hour)
		ana.restart()
		assert.True(w, ana.sees("cy").Away)

		start(cy)
		w.until("cy is back", func() bool { return !ana.standing("cy").Away && !bo.standing("cy").Away })
		w.run(10 * time.Minute)
		cy.Crash()
		ana.restart()
		assert.Contains(w, ana.text(ana.say("", "again")).Missing, "cy")
	})
}

func TestAMemberIsSeenToBeBackAcrossAGatewayWhateverTheClocks(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for name, wrong := range map[string]struct{ ana, cy time.Duration }{"ours is fast": {ana: year}, "its is fast": {cy: year}} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			ana, _, cy := w.trio(radio, radio|ip, ip)
			cy.Crash()
			ana.ClockError, cy.ClockError = wrong.ana, wrong.cy
			w.run(10 * time.Minute)
			ana.must(func(m *crew.Member) error { return m.MarkAway("cy") })
			w.run(time.Hour)
			require.True(t, ana.sees("cy").Away)
			start(cy)
			w.until("cy is back", func() bool { return !ana.sees("cy").Away })
		})
	}
}

func TestTwoOldBeaconsDoNotEndAnAbsenceForGood(t *testing.T) {
	w := newWorld(t)
	ana, _, cy := w.trio(ip, ip, ip)
	cy.Crash()
	w.run(time.Hour)
	ana.must(func(m *crew.Member) error { return m.MarkAway("cy") })
	for range 2 {
		w.run(time.Minute)
		ana.injectBeacon(beacons.Beacon{Source: ana.sees("cy").Short, TS: ana.sees("cy").TS + 1, Carried: true})
	}
	w.run(2 * time.Hour)
	assert.True(t, ana.sees("cy").Away)
}

func TestALeadClosesTheCallOfADeadDevice(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(ip, "ana", "bo", "cy", "di")
	ana, bo, cy, di := crewOf[0], crewOf[1], crewOf[2], crewOf[3]
	cy.raise("help")
	for _, m := range crewOf {
		m.awaitSOS("cy", true)
	}
	cy.Crash()
	closeIt := func(m *crew.Member) error { return m.CloseSOS("cy", "found safe") }
	bo.refuses("only a lead", closeIt)
	ana.appoint("bo", bo)
	bo.must(closeIt)
	di.awaitSOS("cy", false)
	di.restart()
	assert.Nil(t, di.sees("cy").SOS)
	ended := di.Member.EndedCalls()
	require.Len(t, ended, 1)
	assert.Equal(t, []string{"help", "bo", "found safe"}, []string{ended[0].Text, ended[0].ClosedBy, ended[0].Reason})

	ana.begin("second")
	w.agree(ana, bo, di)
	assert.Nil(t, di.sees("cy").SOS)
	ana.remove("bo") // A stolen device may have closed it.
	di.awaitSOS("cy", true)

	ana.must(closeIt)
	start(cy)
	cy.awaitSOS("cy", false)
	cy.raise("still here")
	ana.awaitSOS("cy", true)
}

func TestAnOperationThatARemovedLeadBeganApartIsGivenUp(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	ana.appoint("bo", crewOf...)
	ana.awaitDelivery(ana.say("", "before"))
	together(ana)
	together(bo, cy)
	ana.remove("bo")
	bo.begin("detour")
	w.agree(bo, cy)
	cy.awaitDelivery(cy.say("bo", "only for bo"))
	bo.await(cy.say("", "only bo holds this"))
	w.run(10 * time.Minute)

	together(crewOf...)
	w.agree(ana, cy)
	assert.Equal(t, []string{"first", "detour", "first (2)"}, cy.operations())
	cy.restart()
	cy.awaitWords("before")
	assert.True(t, ana.awaitWords("only bo holds this").Late)
	assert.Len(t, cy.chat(), 2)
}
