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
	"github.com/posse-mesh/posse/internal/sim/host"
)

func TestTwoBridgesPostOnceAndSendOnce(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	net := w.bridge(meshtastic, ana, bo)
	for i := range 10 {
		net.hear(standsAt(ann, place(float64(i))))
		net.hear(says(ann, "ok"))
		w.run(2 * time.Minute)
		cy.say("guests", "go on")
		w.run(2 * time.Minute)
	}
	cy.awaitAt("Ann", place(9))
	assert.Equal(t, []string{"cy", "ana", "Ann", "bo"}, cy.names())
	assert.Len(t, cy.reads(), 20)
	assert.Equal(t, []int{20, 1}, []int{cy.copies(crew.KindText), cy.copies(crew.KindTracker)})
	assert.Len(t, net.sent, 10)
	assert.Equal(t, []string{"Ann"}, bo.guests(), "the other bridge's lines are no guest's")
}

func TestBridgesThatWereApartShowEachTextOnce(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	net := w.bridge(meshtastic, ana, bo)
	w.loss = 1
	net.hear(standsAt(ann, place(1)))
	net.hear(says(ann, "ok"))
	net.hear(says(ann, "ok"))
	w.run(5 * time.Minute)
	w.loss = 0
	w.until("both bridges' copies have come", func() bool { return cy.copies(crew.KindText) == 4 && ana.copies(crew.KindText) == 4 })
	for range 2 {
		for _, m := range []*member{ana, cy} {
			assert.Equal(t, []string{"ok", "ok"}, m.reads())
			assert.Len(t, m.log(), 2)
			assert.ElementsMatch(t, []string{"ana", "Ann", "bo", "cy"}, m.names())
			assert.Equal(t, cy.sees("Ann").ID, m.chat()[1].FromID)
			m.restart()
		}
	}
}

func TestAGuestWhoWalksToAnotherBridgeIsFollowed(t *testing.T) {
	for _, medium := range []bridge.Medium{meshtastic, tak} {
		t.Run(string(medium.Network), func(t *testing.T) {
			w := newWorld(t)
			ana, bo, cy := w.trio(ip, ip, ip)
			net := w.bridge(medium, ana, bo)
			for i, near := range []*member{ana, bo, ana} {
				e := standsAt(ann, place(float64(i)))
				if medium == tak {
					e = offChannel(e)
				}
				if net.hear(e, near); medium == tak && i == 0 {
					near.admit("Ann")
				}
				cy.awaitAt("Ann", place(float64(i)))
				w.run(time.Second)
				cy.say("Ann", fmt.Sprint(i))
				net.awaitLine(fmt.Sprint("cy (posse): ", i))
				assert.Equal(t, near.Crew.Name, net.sent[i].by)
				assert.True(t, near.Member.Contacts(medium.Network)[0].Paired)
			}
		})
	}
}

func TestAnotherBridgesRadioIsNoGuest(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net, radio := w.bridge(meshtastic, ana, bo), bridge.Guest{ID: "!000000b0", Name: "bo's radio"}
	net.hear(standsAt(radio, place(1)), ana)
	bo.awaitAt("bo's radio", place(1))
	net.hear(bridge.Event{From: radio, Self: true}, bo)
	w.run(time.Minute)
	bo.restart()
	w.run(time.Minute)
	assert.False(t, net.hear(standsAt(radio, place(2)), ana))
	assert.Equal(t, []string{"ana", "bo"}, ana.names())
	assert.Empty(t, ana.guests())

	bo.Crew.Bridges = nil
	bo.restart()
	w.until("bo no longer bridges", func() bool { return len(ana.Member.Bridges()[bridge.Meshtastic]) == 1 })
}

func TestGuestsAreSentOnlyWhatIsForThem(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	net := w.bridge(meshCore, ana)
	net.hear(says(ann, "hello"))
	cy.awaitWords("hello")
	cy.say("", "for the crew")
	cy.say("ana", "for the bridge's owner")
	all, one := cy.say("Guests", strings.Repeat("word ", 30)+"end"), cy.say("ann", "just you")
	w.run(time.Minute)
	ana.restart()
	w.run(time.Minute)

	assert.ElementsMatch(t, []string{
		"cy (posse): " + strings.Repeat("word ", 24) + "(1/2)", "cy (posse): " + strings.Repeat("word ", 6) + "end (2/2)", "cy (posse): just you",
	}, net.lines())
	assert.Equal(t, []any{"guests", true, true}, []any{bo.text(all).To, bo.text(all).ToGuests, cy.text(all).Delivered})
	assert.Equal(t, []any{"Ann", cy.sees("Ann").ID, true}, []any{cy.text(one).To, cy.text(one).ToID, cy.text(one).Shown})
	assert.NotContains(t, append(ana.reads(), bo.reads()...), "just you")
}

func TestAMemberCalledGuestsKeepsItsPrivateTexts(t *testing.T) {
	w := newWorld(t)
	members := w.led(ip, "ana", "guests", "cy")
	id := members[0].say("guests", "private")
	members[1].await(id)
	members[2].await(id)
	assert.Equal(t, [][]string{{"private"}, nil}, [][]string{members[1].reads(), members[2].reads()})
}

func TestATextWaitsForAGuestWhoIsOutOfReach(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	net := w.bridge(meshtastic, ana)
	net.hear(says(ann, "hello"))
	bo.awaitWords("hello")
	net.deaf = true
	first := bo.say("Ann", "first")
	bo.say("Ann", "second")
	bo.raise("")
	w.run(3 * time.Hour)
	assert.Equal(t, []string{"bo (posse): SOS"}, net.lines(), "a call waits behind nothing")
	assert.Less(t, net.tries, 12)
	assert.Equal(t, []bool{true, false}, []bool{bo.text(first).Delivered, bo.text(first).Shown})

	ana.restart()
	w.run(20 * time.Minute)
	net.deaf = false
	net.hear(says(ann, "back"))
	w.run(10 * time.Second)
	assert.Equal(t, []string{"bo (posse): SOS", "bo (posse): first", "bo (posse): second"}, net.lines())
	assert.True(t, bo.text(first).Shown)
}

func TestAnOldTextIsNotSentToAllGuests(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.say("guests", "yesterday's")
	w.run(2 * time.Hour)
	bo.say("guests", "today's")
	net := w.bridge(meshtastic, ana)
	w.run(time.Minute)
	assert.Equal(t, []string{"bo (posse): today's"}, net.lines())
}

func TestACallThatIsAnsweredAtOnceIsNotRaisedAgainByASecondBridge(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	net := w.bridge(meshtastic, ana, bo)
	net.hear(standsAt(ann, place(0)), ana)
	w.run(2 * time.Minute)

	bell := bridge.Event{From: ann, OnChannel: true, Call: bridge.Raise, Text: "stuck"}
	net.hear(bell, ana)
	w.run(time.Second)
	net.hear(bell, bo)
	bo.awaitSOS("Ann", true)
	bo.must(func(m *crew.Member) error { return m.AnswerSOS("Ann", "") })
	w.run(5 * time.Minute)
	assert.Equal(t, 1, cy.copies(crew.KindSOS))
}

func TestCallsCrossBothWays(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	net, other := w.bridge(meshtastic, ana, bo), w.bridge(meshCore, bo)
	cy.moveTo(place(0))
	cy.raise("fallen")
	net.awaitLine("cy (posse): SOS at 46.50000,8.25000: fallen")
	cy.cancel()
	net.awaitLine("cy (posse): The SOS is over.")

	bell := standsAt(ann, place(0))
	bell.Call, bell.Text = bridge.Raise, "stuck"
	net.hear(bell)
	cy.awaitSOS("Ann", true)
	assert.True(t, cy.seesAt("Ann", place(0)), "her position comes with her call")
	w.run(2 * time.Minute)
	first := cy.sees("Ann").SOS.ID
	net.hear(bell)
	w.run(2 * time.Minute)
	require.Equal(t, first, cy.sees("Ann").SOS.ID, "it is the same call until it is answered")
	cy.must(func(m *crew.Member) error { return m.AnswerSOS("Ann", "") })
	net.awaitLine("cy (posse): I have seen your SOS.")
	w.run(2 * time.Minute)
	assert.Equal(t, 2, cy.copies(crew.KindSOS), "one for cy, and one for the guest")
	assert.Len(t, net.sent, 3)
	assert.Equal(t, []bool{true, false, false}, []bool{net.sent[0].Call, net.sent[1].Call, net.sent[2].Call})
	assert.Equal(t, "Ann (guest) (posse): SOS at 46.50000,8.25000: stuck", other.lines()[2])

	net.hear(bell)
	w.until("she calls anew", func() bool { return cy.sees("Ann").SOS.ID != first })
	net.hear(bridge.Event{From: ann, OnChannel: true, Call: bridge.Cancel})
	cy.awaitSOS("Ann", false)
}

func TestAHundredBridgesCostAboutOne(t *testing.T) {
	w := newWorld(t)
	var members []*member
	var hosts []*host.Host
	for i := range 100 {
		members = append(members, w.add(fmt.Sprint("m", i), ip))
		hosts = append(hosts, members[i].Host)
	}
	require.NoError(t, host.Acquaint(hosts, nil))
	far := members[0]
	start(far)
	net := w.bridge(meshtastic, members[1:]...)
	const guests = 20
	for i := range guests { // Each is heard by its own half of the bridges.
		var near []*member
		for _, j := range w.rand.Perm(99)[:50] {
			near = append(near, members[1+j])
		}
		g := bridge.Guest{ID: fmt.Sprint(i), Name: fmt.Sprint("g", i)}
		net.hear(standsAt(g, place(1)), near...)
		net.hear(says(g, "here"), near...)
	}
	far.say("guests", "welcome")
	w.run(time.Minute)
	assert.Len(t, far.reads(), guests+1)
	assert.Len(t, far.names(), 100+guests)
	assert.Len(t, net.sent, 1)
	t.Logf("%d texts were posted %d times", guests, far.copies(crew.KindText)-1)
	assert.Less(t, far.copies(crew.KindText), 2*guests)
	assert.Less(t, far.copies(crew.KindTracker), 2*guests)
}

func TestAFloodOfStrangersCostsNothing(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(radio)
	net := w.bridge(meshCore, ana)
	net.hear(bridge.Event{From: ann, Call: bridge.Raise})
	before, err := ana.Store.State()
	require.NoError(t, err)
	stored := len(ana.records())
	for i := range 3000 {
		net.hear(offChannel(standsAt(bridge.Guest{ID: fmt.Sprint(i), Name: "x"}, place(1))))
		w.run(time.Second)
	}
	after, err := ana.Store.State()
	require.NoError(t, err)
	assert.Equal(t, []int{stored, len(before), 500}, []int{len(ana.records()), len(after), len(ana.guests())})
	assert.Len(t, ana.Member.WaitingCallers(), 1)
}
