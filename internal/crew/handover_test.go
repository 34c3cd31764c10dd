package crew_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/sim/host"
)

func TestARemovedMemberReadsNothingNewAndIsNotHeard(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo", "cy")
		ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
		ana.moveTo(place(1))
		cy.awaitAt("ana", place(1))
		ana.awaitDelivery(ana.say("", "before"))

		ana.remove("cy")
		after := ana.say("", "after")
		ana.moveTo(place(2))
		assert.Less(w, w.agree(ana, bo), time.Minute)
		ana.awaitDelivery(after)
		bo.awaitAt("ana", place(2))
		assert.Equal(w, "ana", cy.awaitDispute(crew.WeAreRemoved).By)
		cy.say("", "let me in")
		cy.raise("help")
		w.run(time.Hour)

		assert.Equal(w, []string{"before", "let me in"}, cy.reads())
		assert.True(w, cy.seesAt("ana", place(1)))
		for _, m := range []*member{ana, bo} {
			m.restart()
			assert.Equal(w, []string{"before", "after"}, m.reads())
			assert.ElementsMatch(w, []string{"ana", "bo"}, m.names())
			assert.True(w, m.standing("cy").Removed)
		}
		assert.True(w, ana.standing("bo").Followed)
		bo.awaitWords(ana.text(ana.say("bo", "restarted")).Text)
	})
}

func TestOnlyALeadCanHandOver(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(ip, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	ana.addTracker("dog")
	bo.refuses("only a lead", func(m *crew.Member) error { return m.Remove("cy") })
	bo.refuses("only a lead", func(m *crew.Member) error { return m.BeginOperation("next") })
	bo.refuses("only a lead", func(m *crew.Member) error { return m.Appoint("bo") })
	ana.refuses("another lead", func(m *crew.Member) error { return m.Remove("ana") })
	ana.refuses("is a tracker", func(m *crew.Member) error { return m.Remove("dog") })
	ana.refuses("already", func(m *crew.Member) error { return m.BeginOperation("First") })

	bo.must(func(m *crew.Member) error { return m.FollowLead("bo") })
	bo.begin("mutiny")
	cy.awaitDispute(crew.SignerUnknown)
	w.run(time.Hour)
	assert.Equal(t, secret, ana.secret())
	assert.Equal(t, secret, cy.secret())
}

func TestTwoWithOneNameAreNotGuessedBetween(t *testing.T) {
	w := newWorld(t)
	ana, replacement := w.led(ip, "ana", "bo")[0], w.add("bo again", ip)
	replacement.Crew.Name, replacement.Crew.Lead = "bo", pinOf("ana")
	w.meet(replacement)
	w.until("ana knows both", func() bool { return len(ana.names()) == 3 })
	ana.refuses("several are called", func(m *crew.Member) error { return m.Remove("bo") })

	ana.remove(w.members[1].people()[0].ID)
	w.agree(ana, replacement)
	assert.Equal(t, []string{"ana", "bo"}, ana.names())
}

func TestAHandoverCrossesALineLongerThanTheHopLimit(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "a", "b", "c", "d", "e", "f", "g", "h", "lost")
	for _, m := range crewOf {
		m.neighbours = nil
	}
	line(crewOf[:8]...)
	w.loss = 0.2
	crewOf[0].remove("lost")
	assert.Less(t, w.agree(crewOf[:8]...), 15*time.Minute)
	w.until("the lead knows that the last has followed", func() bool { return crewOf[0].standing("h").Followed })
}

func TestInALargeCrewMembersSealTheSecretOnlyToThoseWhomTheLeadNamed(t *testing.T) {
	w := newWorld(t)
	crewOf := w.ledCrowd(20)
	lead, carrier, straggler, removed := crewOf[0], crewOf[1], crewOf[2], crewOf[3]
	unknown := lead.invite("unknown to the lead", radio)
	together(crewOf[4:]...)
	together(lead)
	together(carrier, straggler, removed, unknown)
	w.meet(unknown)
	carrier.awaitWords(unknown.text(unknown.say("", "hello")).Text)
	straggler.Crash()

	lead.remove("m3")
	w.run(time.Hour)
	lead.neighbours, carrier.neighbours = []*member{carrier, crewOf[4]}, append(carrier.neighbours, lead)
	crewOf[4].neighbours = append(crewOf[4].neighbours, lead)
	w.agree(append([]*member{lead, carrier}, crewOf[4:]...)...)
	unknown.awaitDispute(crew.WeAreLeftOut)
	removed.awaitDispute(crew.WeAreRemoved)
	start(straggler)
	w.agree(lead, straggler)
	w.run(time.Hour)
	assert.Equal(t, secret, unknown.secret())
	assert.Equal(t, secret, removed.secret())
}

func TestAStragglerFollowsThreeHandoversByMeetingAnyMember(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo", "cy", "di", "ed")
		ana, bo, cy, di := crewOf[0], crewOf[1], crewOf[2], crewOf[3]
		di.Crash()
		ana.appoint("bo", bo)
		bo.remove("ed")
		w.agree(ana, bo, cy)
		ana.begin("second")
		w.agree(ana, bo, cy)
		bo.remove("ana")
		w.agree(bo, cy)
		bo.say("", "welcome back")
		cy.awaitWords("welcome back")
		assert.False(w, bo.standing("di").Followed)
		for _, m := range []*member{ana, bo, crewOf[4]} {
			m.Crash()
		}
		cy.restart()

		start(di)
		assert.Less(w, w.agree(cy, di), 3*time.Minute)
		di.awaitWords("welcome back")
		assert.Equal(w, []string{"first", "second"}, di.operations())
		assert.Equal(w, []string{"di", "bo", "cy"}, di.names())
	})
}

func TestAStragglerFollowsByAHubAlone(t *testing.T) {
	w := newWorld(t)
	hub := &host.Hub{Clock: &w.clock, Rand: w.rand, Name: "hub"}
	hub.Start()
	ana, bo, cy := w.add("ana", ip), w.add("bo", ip), w.add("cy", ip)
	for _, m := range w.members {
		m.Mail, m.Crew.Lead = true, pinOf("ana")
	}
	w.meet(ana, bo, cy)
	cy.Crash()
	ana.Dial(hub)
	bo.Dial(hub)
	ana.appoint("bo", bo)
	for i, lead := range []*member{ana, bo, ana} {
		lead.begin(fmt.Sprint("week ", i))
		w.agree(ana, bo)
	}
	id := ana.say("", "by mail")
	w.until("it is at the hub", func() bool { return ana.text(id).AtHub })
	ana.Crash()
	bo.Crash()

	start(cy)
	cy.Dial(hub)
	cy.awaitWords("by mail")
	assert.Equal(t, []string{"first", "week 2"}, cy.operations())
}

func TestAStragglersCallIsTakenUnderAFormerSecret(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	together(ana, bo)
	together(cy)
	ana.begin("second")
	w.agree(ana, bo)

	cy.neighbours = []*member{bo} // It is heard, and hears nobody.
	cy.raise("fell into the gully below the second bridge, and cannot put any weight on my left ankle")
	assert.Less(t, ana.awaitSOS("cy", true), time.Minute)
	assert.Equal(t, secret, cy.secret())
}

func TestWhatAStragglerBringsOfARemovedMemberIsMarkedAndNeverAlarms(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	together(ana)
	together(bo, cy)
	ana.remove("cy")
	cy.say("", "still here")
	cy.raise("help")
	bo.awaitWords("still here")
	bo.awaitSOS("cy", true)
	puppet := cy.invite("puppet", radio)
	together(bo, cy, puppet)
	w.meet(puppet)
	w.until("bo knows the newcomer", func() bool { return bo.sees("puppet").ID != "" })

	together(ana, bo)
	together(cy, puppet)
	assert.True(t, ana.awaitWords("still here").FromRemoved)
	w.until("ana knows the newcomer", func() bool { return ana.standing("puppet").NeedsInvite })
	for _, m := range []*member{ana, bo} {
		assert.Zero(t, m.sees("cy"))
		assert.Empty(t, m.Member.EndedCalls())
	}
	ana.awaitDelivery(ana.say("", "nobody waits for it"))

	together(ana, bo, puppet)
	ana.begin("second")
	puppet.awaitDispute(crew.WeAreLeftOut)
	assert.Equal(t, secret, puppet.secret())
}

func TestAnOldInviteIsToldSoAndANewOneLetsIn(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo", "cy")
		ana, bo := crewOf[0], crewOf[1]
		late := bo.invite("late", has)
		ana.remove("cy")
		w.agree(ana, bo)
		ana.begin("second")
		w.agree(ana, bo)
		di := bo.invite("di", has)
		together(ana, bo, late, di)
		start(late, di)

		assert.Equal(w, "ana", late.awaitDispute(crew.WeAreLeftOut).By)
		w.until("di knows who was removed", func() bool { return di.standing("cy").Removed })
		w.until("ana counts on di", func() bool { return ana.standing("di").Followed && !ana.standing("di").NeedsInvite })
		assert.Equal(w, []string{"second"}, di.operations())
		assert.Empty(w, di.Member.Disputes())
		assert.Zero(w, ana.sees("late"))

		ana.begin("third")
		w.agree(ana, bo, di)
		di.restart()
		assert.Equal(w, []string{"second", "third"}, di.operations())
	})
}

func TestRivalLeadsAreJoinedWithoutEitherRemovedMember(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy", "di", "x", "y")
	ana, bo, cy, di, x, y := crewOf[0], crewOf[1], crewOf[2], crewOf[3], crewOf[4], crewOf[5]
	ana.appoint("bo", crewOf...)
	together(ana, cy, y)
	together(bo, di, x)
	ana.remove("x")
	bo.remove("y")
	w.agree(bo, di, x)
	bo.begin("second")
	w.agree(ana, cy, y)
	w.agree(bo, di, x)
	w.run(3 * time.Hour)

	cy.neighbours, di.neighbours = append(cy.neighbours, di), append(di.neighbours, cy)
	w.agree(ana, bo, cy, di)
	w.run(time.Hour)
	ana.awaitDelivery(ana.say("", "one crew"))
	for _, m := range []*member{ana, bo, cy, di} {
		assert.ElementsMatch(t, []string{"ana", "bo", "cy", "di"}, m.names())
		assert.Equal(t, []string{"first", "second"}, m.operations())
		assert.Empty(t, m.Member.Disputes())
	}
	assert.Empty(t, append(x.reads(), y.reads()...))
}

func TestLeadsWhoRemoveEachOtherSplitTheCrew(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy", "di")
	ana, bo, cy, di := crewOf[0], crewOf[1], crewOf[2], crewOf[3]
	ana.appoint("bo", crewOf...)
	together(ana, cy)
	together(bo, di)
	ana.remove("bo")
	bo.remove("ana")
	w.agree(ana, cy)
	w.agree(bo, di)

	together(crewOf...)
	assert.Equal(t, []string{"ana"}, cy.awaitDispute(crew.CrewSplit).Removed)
	assert.Equal(t, "ana", di.awaitDispute(crew.CrewSplit).By)
	bo.begin("undoing")
	w.run(2 * time.Hour)
	assert.Equal(t, ana.secret(), cy.secret())
	assert.Equal(t, bo.secret(), di.secret())
	assert.NotEqual(t, ana.secret(), bo.secret())

	di.awaitDispute(crew.CrewSplit)
	di.must(func(m *crew.Member) error { return m.FollowLead("ana") })
	w.agree(ana, di)
	di.awaitWords(ana.text(ana.say("", "welcome")).Text)
	assert.Equal(t, []string{"di", "ana", "cy"}, di.names())
}

func TestACrewWithNoLeadChoosesOne(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	ana.refuses("has none yet", func(m *crew.Member) error { return m.Remove("cy") })
	ana.must(func(m *crew.Member) error { return m.FollowLead("ana") })
	ana.restart()
	ana.remove("cy")
	cy.awaitDispute(crew.WeAreRemoved)
	assert.Equal(t, "ana", bo.awaitDispute(crew.SignerUnknown).By)

	bo.must(func(m *crew.Member) error { return m.FollowLead("ana") })
	assert.Equal(t, ana.secret(), bo.secret())
	assert.Empty(t, bo.Member.Disputes())
}

func TestARemovedDeviceCannotUseUpTheAirtime(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy", "lost")
	ana, stay := crewOf[0], crewOf[:3]
	crewOf[3].Crash()
	ana.remove("lost")
	w.agree(stay...)
	spent := func() (sum time.Duration) {
		since := w.clock.Now()
		w.run(4 * time.Hour)
		for _, m := range stay {
			sum += m.airtimeSince(since)
		}
		return sum
	}
	quiet := spent()

	flood, names := w.flood(secret), 0
	w.every(2*time.Second, func() { // Under a new name each time.
		names++
		packet, _ := flood.Next(w.clock.Now(), &script{out: hello(names)})
		for _, m := range stay {
			if packet != nil {
				m.Hear(packet)
			}
		}
	})
	w.run(time.Hour) // The budget begins with some saved up.
	extra := spent() - quiet
	assert.Positive(t, extra)
	assert.Less(t, extra.Hours()/4, 0.03, "the share of the channel that answers took")
}

func TestOnlyTheLastFourSecretsAreKept(t *testing.T) {
	w := newWorld(t)
	ana := w.led(ip, "ana")[0]
	for i := range 6 {
		ana.begin(fmt.Sprint("week ", i))
	}
	require.Len(t, ana.Member.Keyring().Former, handover.MaxFormer)
}
