package crew_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
)

// Storms found these.

func TestCallsThatNobodyCanHearLeaveRoomForTheHandover(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo")
	ana, bo := crewOf[0], crewOf[1]
	bo.Crash()
	for i := range 8 {
		slot := ana.addTracker(fmt.Sprint("phone ", i))
		ana.must(func(m *crew.Member) error { return m.RaiseSOS(slot, "help") })
	}
	ana.begin("second")
	w.run(2 * time.Hour)

	start(bo)
	assert.Less(t, w.agree(ana, bo), time.Hour)
	bo.awaitSOS("phone 0", true)
}

func TestALoneLeadKeepsATextWrittenWhileAnOperationBegins(t *testing.T) {
	w := newWorld(t)
	ana := w.led(ip, "ana")[0]
	ana.OnUnsaved = func(mvds.Batch) {
		if ana.secret() != secret {
			ana.OnUnsaved = nil
			_, err := ana.Member.Send("", "just now")
			require.NoError(t, err)
		}
	}
	ana.begin("second")
	ana.awaitWords("just now")
}

func TestAKeyringBringsBackAHandoverThatTheStoreHasLost(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(ip, "ana", "bo")
	ana, bo := crewOf[0], crewOf[1]
	bo.Crash()
	restore := ana.backup()
	ana.begin("second")
	ana.Crew.Keyring = new(ana.Member.Keyring())
	restore()

	start(bo)
	w.agree(ana, bo)
	assert.Equal(t, []string{"first", "second"}, bo.operations())
}

func TestAMemberRestoredToBeforeAHandoverIsGivenItAgain(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo")
		ana, bo := crewOf[0], crewOf[1]
		restore := bo.backup()
		ana.begin("second")
		ana.awaitDelivery(ana.say("", "all here"))
		restore()
		assert.Less(w, w.agree(ana, bo), 10*time.Minute)
	})
}

func TestAJoinReachesARivalWithNoOtherSecretInCommon(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "x")
	ana, bo := crewOf[0], crewOf[1]
	ana.appoint("bo", bo)
	crewOf[2].Crash()
	together(ana)
	together(bo)
	bo.remove("x")
	for i := range handover.MaxFormer {
		ana.begin(fmt.Sprint("week ", i))
	}
	theirs := bo.secret()

	bo.neighbours = []*member{ana} // It is heard, and hears nobody.
	w.until("ana joins the two", func() bool { return ana.standing("x").Removed })
	require.Equal(t, theirs, bo.secret())
	together(ana, bo)
	w.agree(ana, bo)
}

func TestComingBackToAnOperationLosesNoTextAndDoublesNone(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	ana.appoint("bo", crewOf...)
	together(ana)
	together(bo, cy)
	cy.say("", "bo had this")
	w.run(10 * time.Minute)
	bo.Crash()
	cy.neighbours = []*member{ana} // It is heard, and gets no ack.
	cy.say("", "ana had this")
	ana.awaitWords("ana had this")
	ana.remove("bo")

	bo.neighbours, cy.neighbours = []*member{cy}, nil
	start(bo)
	bo.begin("given up")
	w.agree(bo, cy)
	bo.Crash()
	together(ana, cy)
	w.agree(ana, cy)
	w.run(3 * time.Hour)
	for _, m := range []*member{ana, cy} {
		var words []string
		for _, text := range m.chat() {
			words = append(words, text.Text)
		}
		assert.ElementsMatch(t, []string{"bo had this", "ana had this"}, words)
	}
}

func TestAPhoneWhoseCallWasClosedStaysRemoved(t *testing.T) {
	w := newWorld(t)
	ana := w.led(ip, "ana")[0]
	slot := ana.addTracker("phone")
	ana.must(func(m *crew.Member) error { return m.RaiseSOS(slot, "help") })
	ana.must(func(m *crew.Member) error { return m.CloseSOS("phone", "found") })
	ana.must(func(m *crew.Member) error { return m.RemoveTracker(slot) })
	w.run(time.Minute)
	assert.Equal(t, []string{"ana"}, ana.names())
}
