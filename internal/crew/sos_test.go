package crew_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/transport"
)

// fillQueue writes more than a radio can send in many minutes.
func (m *member) fillQueue() {
	m.must(func(m *crew.Member) (err error) {
		for i := 0; i < 100 && err == nil; i++ {
			_, err = m.Send("", fmt.Sprint(i, strings.Repeat(" chatter", 40)))
		}
		return err
	})
}

func TestARealSOS(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	// A profile that nobody is known to hold would be flooded beside the call.
	w.until("bo has acked ana's profile", func() bool { return len(ana.Member.Holders(ana.records()[0].ID)) > 0 })
	bo.Crash()
	ana.moveTo(place(1))
	fixed := w.date()
	w.run(20 * time.Minute) // with no further fix

	ana.fillQueue()
	ana.raise("broken leg")
	ana.restart()
	ana.pulled = nil
	w.until("ana sends", func() bool { return len(ana.pulled) > 0 })
	assert.True(t, carrying("broken leg")(ana.pulled[0]), "it goes first")

	w.run(time.Hour)
	ana.pulled = nil
	w.until("it is repeated, with nobody there", func() bool { return slices.ContainsFunc(ana.pulled, carrying("broken leg")) })

	start(bo)
	bo.awaitSOS("ana", true)
	assert.Less(t, len(bo.reads()), 10)
	assert.True(t, bo.seesAt("ana", place(1)))
	assert.InDelta(t, w.date().Sub(fixed).Seconds(), bo.sees("ana").FixAge.Seconds(), 2)

	// A machine's ack is not a person's answer.
	ana.awaitHolder(ana.sees("ana").SOS)
	bo.restart()
	assert.Empty(t, bo.sees("ana").SOS.AnsweredBy)
	assert.Empty(t, ana.sees("ana").SOS.AnsweredBy)
	bo.must(func(m *crew.Member) error { return m.AnswerSOS("ana", "") })
	w.until("ana has the answer", func() bool { return slices.Equal(ana.sees("ana").SOS.AnsweredBy, []string{"bo"}) })
}

func TestAfterARestartAnSOSAndItsUnheardProfileGoFirst(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", radio)
	start(ana)
	ana.fillQueue()
	ana.raise("broken leg")
	ana.restart()
	ana.pulled = nil
	w.until("ana sends two frames", func() bool { return len(ana.pulled) >= 2 })
	assert.True(t, slices.ContainsFunc(ana.pulled[:2], carrying("broken leg")))
	assert.True(t, slices.ContainsFunc(ana.pulled[:2], carrying(string(ana.records()[0].Body))))
}

func (m *member) awaitHolder(call *crew.SOS) {
	m.w.until("the call is acked", func() bool { return len(m.Member.Holders(call.ID)) > 0 })
}

func TestACancelThatOvertakesTheCallWins(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.Crash()
	ana.raise("false alarm")
	call := ana.record(ana.sees("ana").SOS.ID).Message
	ana.cancel()
	records := ana.records()
	cancel := records[len(records)-1].Message
	ana.Crash()

	start(bo)
	bo.inject("any", cancel)
	bo.await(cancel.ID())
	for range 2 {
		bo.inject("any", call)
		w.run(time.Minute)
		assert.Nil(t, bo.sees("ana").SOS)
		bo.restart()
	}
}

func TestAnSOSWithNoFixGoesAheadOfAFullQueue(t *testing.T) {
	w := newWorld(t)
	ana, _, cy := w.trio(radio, radio, radio)
	ana.fillQueue()
	w.run(5 * time.Second)
	ana.raise("help")
	ana.pulled = nil
	cy.awaitSOS("ana", true)
	assert.Equal(t, "help", cy.sees("ana").SOS.Text)
	assert.Nil(t, cy.sees("ana").Fix)
	assert.Less(t, len(cy.reads()), 10)
}

func TestAnSOSBringsItsPositionWithIt(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.Crash()
	ana.moveTo(place(1))
	ana.raise("")
	call := ana.record(ana.sees("ana").SOS.ID)
	ana.Crash()

	start(bo)
	bo.inject("any", call.Message)
	bo.awaitSOS("ana", true)
	assert.True(t, bo.seesAt("ana", place(1)))
}

func TestOnlyItsAuthorCancelsAnSOS(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.raise("")
	bo.awaitSOS("ana", true)
	assert.ErrorContains(t, bo.Member.CancelSOS(0), `"bo" has raised no SOS`)
	assert.ErrorContains(t, ana.Member.AnswerSOS("ana", ""), "not answer it")

	// A well signed cancel of bo's, however high its count, is about bo.
	cancel := bo.Member.Forge(bo.Crew.Key, bo.Crew.Key, crew.KindSOS, 99, []byte{0, 0, 0})
	ana.inject(bo.Member.Name(), cancel)
	ana.await(cancel.ID())
	assert.NotNil(t, ana.sees("ana").SOS)

	ana.cancel()
	bo.awaitSOS("ana", false)
}

func TestANewCallWantsANewAnswer(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.raise("first")
	bo.awaitSOS("ana", true)
	bo.must(func(m *crew.Member) error { return m.AnswerSOS("ana", "") })
	w.until("ana has the answer", func() bool { return len(ana.sees("ana").SOS.AnsweredBy) == 1 })
	ana.raise("worse now")
	w.until("bo has the new call", func() bool { return bo.sees("ana").SOS.Text == "worse now" })
	assert.Empty(t, ana.sees("ana").SOS.AnsweredBy)
	assert.Empty(t, bo.sees("ana").SOS.AnsweredBy)
}

func TestAStrangersSOSBringsItsProfile(t *testing.T) {
	w := newWorld(t)
	_, _, cy := w.trio(radio, radio, radio)
	di := w.add("di", radio)
	start(di)
	di.fillQueue()
	w.run(time.Minute) // Its profile has gone out, unheard.
	line(di, w.members[0])
	di.pulled = nil
	di.raise("lost")

	cy.awaitSOS("di", true)
	assert.Less(t, len(cy.reads()), 10)
	assert.True(t, slices.ContainsFunc(di.pulled, func(f transport.Frame) bool {
		return f.Priority == transport.Urgent && carrying(string(di.Crew.Key[32:][3:]))(f)
	}), "the profile is as urgent as the call")
}

func TestAnAnswerGoesToTheNamesakeWhoCalls(t *testing.T) {
	w := newWorld(t)
	ana, caller, other := w.add("ana", ip), w.add("bo", ip), w.add("the other bo", ip)
	other.Crew.Name = "bo"
	w.meet(ana, caller, other)
	caller.must(func(m *crew.Member) error { return m.RaiseSOS(0, "") })
	w.run(time.Minute)
	caller.Crash()
	w.run(10 * time.Minute)
	ana.must(func(m *crew.Member) error { return m.AnswerSOS("bo", "") })
}
