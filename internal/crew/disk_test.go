package crew_test

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

// fillDisk makes every commit fail until it is emptied.
func (m *member) fillDisk() (empty func()) {
	m.Disk = func() (time.Duration, error) { return time.Millisecond, errors.New("the disk is full") }
	return func() { m.Disk = nil }
}

func TestCallsAndPositionsGoOnWithAFullDisk(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		empty := ana.fillDisk()
		ana.moveTo(place(1))
		bo.moveTo(place(2))
		bo.awaitAt("ana", place(1))
		ana.awaitAt("bo", place(2))

		ana.raise("my disk is full too")
		bo.raise("help")
		bo.awaitSOS("ana", true)
		ana.awaitSOS("bo", true)
		w.run(10 * time.Minute)
		assert.Equal(w, []string{"bo"}, ana.sees("ana").SOS.HeldBy)
		assert.Empty(w, bo.sees("bo").SOS.HeldBy, "what is not on the disk is not acked")

		ana.answer("bo")
		w.until("bo is answered", func() bool { return len(bo.sees("bo").SOS.AnsweredBy) == 1 })
		ana.cancel()
		bo.awaitSOS("ana", false)

		empty()
		w.until("ana acks", func() bool { return len(bo.sees("bo").SOS.HeldBy) == 1 })
		ana.restart()
		assert.Equal(w, []string{"ana"}, ana.sees("bo").SOS.AnsweredBy)
		assert.Nil(w, ana.sees("ana").SOS)
		assert.Len(w, ana.Member.EndedCalls(), 1)
	})
}

func TestAGatewayWithAFullDiskPassesOnAStrangersCall(t *testing.T) {
	w := newWorld(t)
	gateway, cy := w.add("gateway", radio|ip), w.add("cy", ip)
	w.meet(gateway, cy)
	gateway.fillDisk()
	ana := w.add("ana", radio)
	line(ana, gateway)
	start(ana)
	ana.raise("help")
	gateway.awaitSOS("ana", true)
	cy.awaitSOS("ana", true)
}

func TestACallThatARestartForgotComesBackToItsCaller(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo := w.pair(has)
		ana.fillDisk()
		ana.raise("help")
		bo.awaitSOS("ana", true)
		ana.restart()
		ana.awaitSOS("ana", true)
		ana.cancel()
		bo.awaitSOS("ana", false)
	})
}

func TestARelayWithAFullDiskRepeatsACallToWhoeverMissedIt(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	w.run(10 * time.Minute)
	bo.fillDisk()
	bo.neighbours, cy.neighbours = []*member{ana}, nil
	ana.raise("help")
	bo.awaitSOS("ana", true)
	ana.Crash()
	w.run(30 * time.Second)
	line(bo, cy)
	cy.awaitSOS("ana", true)
}
