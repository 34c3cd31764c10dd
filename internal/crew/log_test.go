package crew_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// log returns each entry as "kind from>to text", in the order of arrival.
func (m *member) log() (all []string) {
	records := slices.DeleteFunc(m.records(), func(r mvds.Record) bool { return r.Class != mvds.Normal })
	records = append(records, m.Member.CallHistory()...)
	slices.SortFunc(records, func(a, b mvds.Record) int { return int(a.Seq) - int(b.Seq) })
	for _, r := range records {
		if e, ok := m.Member.Entry(r); ok && r.Seq > m.Member.Operation().After {
			all = append(all, fmt.Sprintf("%s %s>%s %s", e.Kind, e.From, e.To, e.Text))
		}
	}
	return all
}

func TestTheLogKeepsWhatLaterMessagesReplace(t *testing.T) {
	w := newWorld(t)
	members := w.led(ip, "ana", "bo")
	ana, bo := members[0], members[1]
	answer := func() { ana.must(func(m *crew.Member) error { return m.AnswerSOS("bo", "") }) }
	for _, do := range []func(){
		func() { ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)}) },
		func() { ana.assign("A", "bo", "ana") },
		func() { bo.setStatus("A", "searching") },
		func() { bo.edit(crew.ShapeEdit{ID: bo.Member.Shapes()[0].ID, Name: "B"}) },
		func() { bo.setStatus("B", "done") },
		func() { bo.find("glove", place(1), "red") },
		func() { bo.mark("glove", place(2)) },
		func() { bo.raise("cold") },
		answer,
		func() { bo.moveTo(place(3)); bo.raise("colder") },
		answer,
		bo.cancel,
		func() { bo.raise("") },
		func() { ana.must(func(m *crew.Member) error { return m.CloseSOS("bo", "found") }) },
		func() { bo.say("ana", "thanks") },
		func() { ana.unmark("glove") },
	} {
		do()
		w.run(5 * time.Second)
	}
	for _, m := range []*member{ana, bo} {
		m.restart()
		assert.Equal(t, []string{
			"shape ana> A: area of 4 corners from 46.50000,8.25653",
			"assignment ana>ana, bo A: assigned to ana, bo",
			"assignment bo> A: searching",
			"shape bo> A: renamed to B",
			"assignment bo> B: done",
			"marker bo> glove: clue; at 46.50090,8.25000; note: red",
			"marker bo> glove: at 46.50180,8.25000",
			"call bo> SOS: cold",
			"answer ana>bo SOS answered",
			"call bo> SOS at 46.50270,8.25000: colder",
			"answer ana>bo SOS answered",
			"cancel bo> SOS cancelled",
			"call bo> SOS at 46.50270,8.25000",
			"cancel ana>bo SOS closed by a lead: found",
			"text bo>ana thanks",
			"marker ana> glove: deleted",
		}, m.log())
	}
}

func TestTheHistoryOfCallsIsCapped(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", 0)
	start(ana)
	for i := range 2010 {
		ana.raise(fmt.Sprint(i))
	}
	w.run(time.Second)
	ana.restart()
	log := ana.log()
	require.Len(t, log, 2000)
	assert.Equal(t, "call ana> SOS: 10", log[0])
}

func TestNumberingANamesakeIsNoNewFind(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	var found []time.Time
	w.apart(func() {
		for i, m := range w.members {
			m.find("cap", place(float64(i)), "")
			found = append(found, m.Member.Markers()[0].Time)
			w.run(time.Minute)
		}
	})
	bo.restart()
	for _, m := range []*member{ana, bo} {
		require.Len(t, m.releasedView(), 2)
		markers := m.Member.Markers()
		assert.ElementsMatch(t, found, []time.Time{markers[0].Time, markers[1].Time})
		assert.Len(t, m.log(), 2)
	}
}
