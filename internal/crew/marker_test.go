package crew_test

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
)

func TestConcurrentMarkerEditsEndTheSame(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	for _, name := range []string{"camp", "clue", "ford"} {
		ana.mark(name, place(1))
	}
	w.until("cy has them", func() bool { return len(cy.Member.Markers()) == 3 })
	w.run(time.Minute)

	bo.Crash() // This parts the other two.
	ana.mark("camp", place(2))
	cy.mark("Camp", place(3)) // in the same instant, or nearly
	ana.mark("clue", place(4))
	cy.must(func(m *crew.Member) error { return m.Unmark("ford") })
	w.run(time.Minute)
	cy.must(func(m *crew.Member) error { return m.Unmark("CLUE") })
	ana.mark("ford", place(5))

	late := w.add("di", radio)
	line(cy, late)
	start(bo, late)
	w.run(time.Hour)
	ana.restart()
	want := ana.Member.Markers()
	require.Len(t, want, 2, "the later edit wins, be it a move or a delete")
	assert.Equal(t, "ford", want[1].Name)
	assert.Equal(t, "ana", want[1].By)
	assert.Less(t, want[1].DistanceM(place(5)), 0.02)
	for _, m := range w.members {
		assert.Equal(t, want, m.Member.Markers(), "at %s", m.Crew.Name)
	}
	assert.ErrorContains(t, late.Member.Unmark("clue"), "no marker")
}

func TestAnEditBeatsWhatItsAuthorHadSeenWhateverTheClock(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.setYear(2070)
	ana.mark("camp", place(1))
	w.until("bo has it", func() bool { return len(bo.Member.Markers()) == 1 })
	bo.mark("camp", place(2))
	w.until("ana has the edit", func() bool { return ana.Member.Markers()[0].By == "bo" })
}

func TestAMarkerWithTheLargestVersionCanStillBeEdited(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	content := append(binary.AppendUvarint(nil, math.MaxUint64), "\x00\x00\x00\x00\x01\x00\x00\x00\x01camp"...)
	ana.inject("any", bo.Member.Forge(bo.Crew.Key, bo.Crew.Key, crew.KindMarker, 9, content))
	w.run(time.Minute)
	ana.setYear(2070)
	for i := range 40 {
		editor := w.members[i%2]
		editor.mark("Camp", place(float64(i)))
		w.run(time.Second)
		for _, m := range w.members {
			require.Equal(t, editor.Crew.Name, m.Member.Markers()[0].By)
			require.Less(t, m.Member.Markers()[0].DistanceM(place(float64(i))), 0.02)
		}
	}
	ana.must(func(m *crew.Member) error { return m.Unmark("camp") })
	w.run(time.Second)
	bo.restart()
	assert.Empty(t, bo.Member.Markers())
}

// A peer that does not know a kind carries it unread, so we must too.
func TestALaterKindIsCarriedEvenIfItCannotBeRead(t *testing.T) {
	ana, bo := newWorld(t).pair(ip)
	for _, kind := range []byte{10, 11} {
		_, err := ana.Member.Judge(bo.Member.Forge(bo.Crew.Key, bo.Crew.Key, kind, 9, []byte{200}))
		assert.NoError(t, err)
	}
}
