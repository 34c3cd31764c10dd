package crew_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

func (m *member) plot(team string, at beacons.Position) (slot crew.Slot) {
	m.must(func(m *crew.Member) (err error) { slot, err = m.VoiceTeam(team); return err })
	m.must(func(m *crew.Member) error { _, err := m.Report(slot, beacons.Fix{Position: at}, true); return err })
	return slot
}

func TestAVoiceTeamIsOnePersonWhoeverPlotsIt(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	var id string
	w.apart(func() {
		ana.plot("Team 4", place(1))
		id = ana.sees("Team 4").ID
		w.run(time.Minute)
		cy.plot("TEAM 4", place(2))
	})
	allSee := func(by string, at beacons.Position) {
		for _, m := range w.members {
			m.awaitAt("Team 4", at)
			p := m.sees("Team 4")
			assert.Len(t, m.names(), 4)
			assert.Equal(t, []string{id, by}, []string{p.ID, p.Owner})
			assert.True(t, p.Voice)
			assert.Equal(t, m != bo, p.Ours)
		}
	}
	allSee("cy", place(2))
	ana.plot("team 4", place(3))
	allSee("ana", place(3))

	slot := cy.plot("Team 4", place(4))
	cy.must(func(m *crew.Member) error { return m.RaiseSOS(slot, "mayday") })
	bo.awaitSOS("TEAM 4", true)
	bo.must(func(m *crew.Member) error { return m.AnswerSOS("team 4", "") })
	assert.Equal(t, []string{"bo"}, bo.sees("TEAM 4").SOS.AnsweredBy)
}

func TestAVoiceTeamIsNoPhone(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.addTracker("Bea")
	ana.plot("Team 4", place(50))
	bo.awaitAt("Team 4", place(50))
	assert.Len(t, ana.Member.OwnTrackers(), 1)
	bo.refuses("only a voice radio", func(m *crew.Member) error { _, err := m.Send("Team 4", "hello"); return err })
	bo.refuses("already", func(m *crew.Member) error { _, err := m.AddTracker("team 4"); return err })
	for _, name := range []string{"ana", "bo", "bea"} {
		bo.refuses("already", func(m *crew.Member) error { _, err := m.VoiceTeam(name); return err })
	}
	ana.raise("")
	assert.Nil(t, ana.sees("ana").Fix, "a call borrows no position from it")
}
