package crew_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
)

func calls(g bridge.Guest) bridge.Event {
	return bridge.Event{From: g, OnChannel: true, Call: bridge.Raise}
}

func TestAGuestNamedAfterAnIDTakesNothingOfItsOwners(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net, eve := w.bridge(tak, ana), bridge.Guest{ID: "eve", Name: "Eve"}
	net.hear(says(eve, "first in the roster"))
	bo.awaitWords("first in the roster")
	cy := w.add("cy", ip)
	w.meet(cy)
	phone := ana.addPhone("Bea")
	w.run(time.Minute)

	eve.Name = bo.sees("cy").ID
	net.hear(says(eve, "renamed"))
	cy.raise("fallen")
	w.run(time.Minute)
	bo.say(eve.Name, "private")
	cy.awaitWords("private")
	bo.must(func(m *crew.Member) error { return m.AnswerSOS(eve.Name, "") })

	eve.Name = phone.id
	net.hear(says(eve, "renamed again"))
	net.hear(says(bridge.Guest{ID: "other", Name: bo.Member.Guests()[0].ID}, "named after hers"))
	id := bo.Member.Guests()[0].ID
	w.run(time.Minute)
	own, _ := ana.Member.OwnPerson(phone.id)
	assert.Equal(t, "Bea", own.Name)
	bo.ignore(id)
	assert.ElementsMatch(t, []string{eve.Name + "-", id}, bo.guests())
}

func TestARemovedMembersDecisionsOnGuestsLapse(t *testing.T) {
	w := newWorld(t)
	members := w.led(ip, "ana", "bo", "thief")
	ana, bo, thief := members[0], members[1], members[2]
	net, eve := w.bridge(tak, bo, thief), bridge.Guest{ID: "eve", Name: "Eve"}
	net.hear(offChannel(standsAt(eve, place(1))), thief)
	net.hear(says(ann, "hello"))
	thief.awaitWords("hello")
	thief.admit("Eve")
	thief.ignore("Ann")
	w.run(time.Minute)
	net.hear(offChannel(says(eve, "through bo")), bo)
	ana.awaitWords("through bo")

	ana.remove("thief")
	w.agree(ana, bo)
	assert.False(t, net.hear(offChannel(says(eve, "still here")), bo))
	assert.Equal(t, []string{"Ann", "Eve?"}, bo.guests())
	assert.Len(t, bo.Member.Contacts(bridge.TAK), 1)
	net.hear(calls(ann), bo)
	ana.awaitSOS("Ann", true)
}

func TestGuestsAreToldOfACallsEndExactlyWhenItHasEnded(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana)
	bo.raise("one")
	w.run(500 * time.Millisecond) // It is on its way out.
	bo.cancel()
	net.awaitLine("bo (posse): The SOS is over.")

	bo.raise("two")
	w.run(time.Minute)
	net.down = true
	bo.cancel()
	w.run(time.Minute)
	bo.raise("three")
	w.run(time.Minute)
	net.down = false
	w.run(time.Minute)
	assert.Equal(t, []string{"bo (posse): SOS: two", "bo (posse): SOS: three"}, net.lines()[2:])
}

func TestAnOldLineDoesNotStandForANewOne(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana)
	net.hear(says(bridge.Guest{ID: "another bridge"}, "bo (posse): SOS"))
	w.run(10 * time.Minute)
	bo.raise("")
	net.awaitLine("bo (posse): SOS")
}

func TestACallBehindAFloodOfCallsIsShownAndCanBeLetThrough(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana)
	for i := range 60 {
		net.hear(calls(bridge.Guest{ID: fmt.Sprint(i), Name: fmt.Sprint("x", i)}))
	}
	w.run(time.Minute)
	net.hear(calls(ann))
	assert.Contains(t, ana.Member.WaitingCallers(), "Ann (Meshtastic guest)")
	assert.Contains(t, ana.guests(), "Ann?")
	assert.Less(t, bo.copies(crew.KindSOS), 12)
	ana.admit("Ann")
	assert.Less(t, bo.awaitSOS("Ann", true), 5*time.Second)
}

func TestAWaitingCallIsKeptUntilItsGuestIsLetIn(t *testing.T) {
	w := newWorld(t)
	members := w.led(ip, "ana", "bo")
	ana, bo := members[0], members[1]
	net := w.bridge(meshtastic, ana, bo)
	net.hear(offChannel(calls(ann)), bo)
	ana.begin("second")
	w.agree(ana, bo)
	w.run(time.Minute)
	require.Len(t, bo.Member.WaitingCallers(), 1)
	net.hear(standsAt(ann, place(1)), ana)
	assert.Less(t, ana.awaitSOS("Ann", true), time.Minute)
}

func TestOnAFailingDiskAKnownGuestsCallGoesAndANewOnesIsShown(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana)
	net.hear(says(ann, "hello"))
	bo.awaitWords("hello")
	ana.Disk = func() (time.Duration, error) { return time.Millisecond, assert.AnError }
	net.hear(calls(bridge.Guest{ID: "ben", Name: "Ben"}))
	net.hear(calls(ann))
	assert.Less(t, bo.awaitSOS("Ann", true), time.Minute)
	assert.Equal(t, []string{"Ben (Meshtastic guest)"}, ana.Member.WaitingCallers())
}

func TestATextOverTheRateIsNotAckedAndIsWarnedOf(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	net, acked := w.bridge(meshCore, ana), 0
	for i := range 20 {
		if net.hear(says(ann, fmt.Sprint("text ", i))) {
			acked++
		}
		w.run(20 * time.Second)
	}
	assert.Positive(t, ana.Member.HeldBack())
	ana.restart()
	w.run(time.Hour)
	assert.Less(t, acked, 20)
	assert.GreaterOrEqual(t, len(bo.reads()), acked)
}

func TestAnotherBridgeTakesOverAGuest(t *testing.T) {
	for how, stop := range map[string]func(*member){
		"gone":       (*member).Crash,
		"turned off": func(m *member) { m.Crew.Bridges = nil; m.restart() },
	} {
		t.Run(how, func(t *testing.T) {
			w := newWorld(t)
			ana, bo, cy := w.trio(ip, ip, ip)
			net := w.bridge(meshtastic, ana, bo)
			net.hear(says(ann, "hello"), ana)
			cy.awaitWords("hello")
			stop(ana)
			if w.run(20 * time.Minute); ana.Up() {
				cy.refuses("no longer bridges", func(m *crew.Member) error { _, err := m.Send("Ann", "lost"); return err })
			}
			net.hear(bridge.Event{From: ann, OnChannel: true}, bo)
			w.run(time.Minute)
			cy.say("Ann", "turn back")
			net.awaitLine("cy (posse): turn back")
			assert.True(t, bo.Member.Contacts(bridge.Meshtastic)[0].Paired)
		})
	}
}

func TestACancelAtAnotherBridgeReachesTheCrewAsAText(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	net := w.bridge(tak, ana, bo)
	net.hear(calls(ann), ana)
	bo.awaitSOS("Ann", true)
	net.hear(bridge.Event{From: ann, Call: bridge.Cancel}, bo)
	assert.Equal(t, "Ann", cy.awaitWords("I have cancelled my SOS.").From)
}

func TestAGuestMovesOnAfterOurClockIsSetBack(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshCore, ana)
	ana.Do(func() { ana.Member.SetGPSTime(w.date().Add(24 * time.Hour)) })
	net.hear(standsAt(ann, place(1)))
	bo.awaitAt("Ann", place(1))
	ana.Do(func() { ana.Member.SetGPSTime(w.date()) })
	w.run(time.Minute)
	net.hear(standsAt(ann, place(2)))
	bo.awaitAt("Ann", place(2))
}

func TestAGuestsTextToAVoiceTeamGoesToWhoeverPlotsIt(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net, e := w.bridge(tak, ana), says(ann, "found her")
	bo.plot("Team 4", place(1))
	w.run(time.Minute)
	e.To = ana.sees("Team 4").ID
	net.hear(e)
	assert.Equal(t, "bo", bo.awaitWords("found her").To)
}

func TestAGuestsMarkerIsCutToFit(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	long := strings.Repeat("é", 30000)
	w.bridge(tak, ana).hear(bridge.Event{From: ann, OnChannel: true, Marker: &bridge.Marker{ID: long, Name: long, Note: long, Position: place(1)}})
	w.run(time.Minute)
	require.Len(t, bo.Member.Markers(), 1)
	assert.Equal(t, strings.Repeat("é", 148)+"…", bo.Member.Markers()[0].Note)
}
