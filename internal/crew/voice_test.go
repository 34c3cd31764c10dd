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
}

func TestEveryCallOfAVoiceTeamIsShownAndItKeepsItsArea(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(ip, ip, ip)
	first := ana.plot("Team 4", place(1))
	w.run(time.Minute)
	second := cy.plot("Team  4", place(2))
	bo.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
	bo.assign("A", "team 4")
	shows := func(text string, answeredBy ...string) {
		w.run(time.Minute)
		for _, m := range w.members {
			p := m.sees("Team 4")
			assert.Equal(t, p.ID, m.Member.Shapes()[0].Assigned[0].Key)
			assert.Equal(t, text, p.SOS.Text)
			assert.Equal(t, answeredBy, p.SOS.AnsweredBy)
		}
	}
	answer := func(m *crew.Member) error { return m.AnswerSOS("Team 4", "") }
	ana.must(func(m *crew.Member) error { return m.RaiseSOS(first, "ankle") })
	shows("ankle")
	cy.refuses(`"ana" raised that`, func(m *crew.Member) error { return m.CancelSOS(second) })
	bo.must(answer)
	shows("ankle", "bo")
	cy.must(func(m *crew.Member) error { return m.RaiseSOS(second, "unconscious") })
	shows("unconscious")
	bo.must(answer)
	ana.must(func(m *crew.Member) error { return m.CancelSOS(first) })
	ana.must(func(m *crew.Member) error { return m.RemoveTracker(first) })
	shows("unconscious", "bo")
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
