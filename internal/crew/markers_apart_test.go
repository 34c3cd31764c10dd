package crew_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// find marks a new clue.
func (m *member) find(name string, at beacons.Position, note string) (id string) {
	m.must(func(m *crew.Member) (err error) {
		id, err = m.EditMarker(crew.MarkerEdit{Name: name, At: &at, New: true, Kind: new("Clue"), Note: &note})
		return err
	})
	return id
}

// markers returns each as "name hundreds kind note".
func (m *member) markers() (all []string) {
	for _, k := range m.Member.Markers() {
		all = append(all, strings.TrimSpace(fmt.Sprintf("%s %.0f %s %s", k.Name, k.DistanceM(place(0))/100, k.Kind, k.Note)))
	}
	return all
}

// releasedView returns the markers, as "name hundreds", of a release that reads only their places.
func (m *member) releasedView() (all []string) {
	for _, r := range m.records() {
		if _, name, at, deleted := crew.ReadPlace(r.Message); name != "" && !deleted {
			all = append(all, fmt.Sprintf("%s %.0f", name, at.DistanceM(place(0))/100))
		}
	}
	slices.Sort(all)
	return all
}

// editAsReleased edits a marker as such a release does: one version on from what it holds.
func (m *member) editAsReleased(name string, at beacons.Position, deleted byte) {
	version := uint64(m.w.date().Unix())
	for _, r := range m.records() {
		if held, named, _, _ := crew.ReadPlace(r.Message); named == name {
			version = max(version, held+1)
		}
	}
	content := append(binary.AppendUvarint(nil, version), deleted)
	for _, degrees := range []float64{at.Lat, at.Lon} {
		content = binary.BigEndian.AppendUint32(content, uint32(int32(math.Round(degrees*1e7))))
	}
	m.must(func(c *crew.Member) error {
		return c.ImportRaw(c.Forge(m.Crew.Key, m.Crew.Key, crew.KindMarker, version, append(content, name...)))
	})
}

func TestANewMarkerNeverMovesAnother(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", 0)
	start(ana)
	first := ana.find("glove", place(1), "red")
	assert.NotEqual(t, first, ana.find("Glove", place(2), "blue"))
	ana.mark("GLOVE", place(3))
	assert.Equal(t, []string{"GLOVE 3 clue red", "Glove (2) 2 clue blue"}, ana.markers())
	assert.Equal(t, first, ana.Member.Markers()[0].ID)

	ana.mark("camp", place(4))
	ana.must(func(m *crew.Member) error {
		_, err := m.EditMarker(crew.MarkerEdit{Name: "camp", Kind: new("base")})
		return err
	})
	assert.Equal(t, "camp 4 base", ana.markers()[0])
	ana.unmark("camp")
	ana.mark("camp", place(5))
	assert.Equal(t, "camp 5", ana.markers()[0], "it has nothing of the deleted one")
}

func TestTwoGlovesFoundApartBothSurviveOnEveryRelease(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	var red string
	w.apart(func() {
		red = ana.find("glove", place(1), "red")
		w.run(time.Minute)
		bo.find("glove", place(2), "blue")
		cy.mark("glove", place(3))
	})
	want := ana.markers()
	require.Len(t, want, 3)
	assert.Equal(t, "glove 2 clue blue", want[0])
	assert.Regexp(t, `glove \(\d+\) 1 clue red`, want)
	for _, m := range w.members {
		m.restart()
		assert.Equal(t, want, m.markers())
		assert.Len(t, m.releasedView(), 3)
	}

	cy.unmark("glove")
	w.run(time.Hour)
	assert.Equal(t, want[1:], ana.markers(), "the others keep their names")
	assert.True(t, slices.ContainsFunc(bo.Member.Markers(), func(k crew.Marker) bool { return k.ID == red }))
}

func TestAGloveSurvivesWhileItsFinderIsAway(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	w.apart(func() {
		together(ana, bo)
		ana.find("glove", place(1), "red")
		w.until("bo has both messages", func() bool { return len(bo.releasedView()) == 1 && bo.Member.Markers()[0].Note != "" })
		ana.Crash()
		cy.find("glove", place(2), "blue")
	})
	require.Len(t, cy.markers(), 2)
	assert.Equal(t, bo.markers(), cy.markers())

	cy.must(func(m *crew.Member) error { return m.Unmark(m.Markers()[1].Name) })
	start(ana)
	w.run(time.Hour)
	for _, m := range w.members {
		assert.Equal(t, []string{"glove 2 clue blue"}, m.markers(), "deleting one spares the other")
		assert.Equal(t, []string{"glove 2"}, m.releasedView())
	}
}

func TestAReleasedNodeMovesAndDeletesAClue(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	id := ana.find("glove", place(1), "red")
	w.run(time.Second)
	bo.editAsReleased("glove", place(2), 0)
	w.run(time.Second)
	assert.Equal(t, []string{"glove 2 clue red"}, ana.markers())
	assert.Equal(t, id, ana.Member.Markers()[0].ID)
	assert.Equal(t, "marker bo> glove: at 46.50180,8.25000", ana.log()[1])

	ana.mark("glove", place(3))
	w.run(time.Second)
	assert.Equal(t, []string{"glove 3"}, bo.releasedView())
	bo.editAsReleased("glove", place(3), 1)
	bo.editAsReleased("camp", place(4), 0)
	w.run(time.Second)
	ana.restart()
	assert.Equal(t, []string{"camp 4"}, ana.markers())
}

func TestEveryoneFindsAGloveAtOnce(t *testing.T) {
	w := newWorld(t)
	const members = 40
	for i := range members {
		w.add(fmt.Sprint("m", i), ip)
	}
	w.meet(w.members...)
	before := len(w.members[0].records())
	for i, m := range w.members {
		m.Do(func() {
			_, err := m.Member.EditMarker(crew.MarkerEdit{Name: "glove", At: new(place(float64(i))), New: true})
			require.NoError(t, err)
		})
	}
	w.run(time.Minute)
	for _, m := range w.members {
		require.Len(t, m.releasedView(), members)
		require.Equal(t, w.members[0].markers(), m.markers())
	}
	assert.Less(t, len(w.members[0].records())-before, 4*members, "each is named again about once")
}

func (m *member) unmark(name string) { m.must(func(m *crew.Member) error { return m.Unmark(name) }) }

func TestANewNameForAMarkerUndoesNoEditThatItsFinderHasMissed(t *testing.T) {
	for want, edit := range map[string]func(*member){
		`^\[glove 2 clue blue\]$`:                          func(m *member) { m.unmark("glove") },
		`^\[glove 2 clue blue glove \(\d+\) 7 clue red\]$`: func(m *member) { m.mark("glove", place(7)) },
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t)
			ana, bo := w.pair(radio)
			ana.find("glove", place(1), "red")
			w.run(10 * time.Minute)
			cy := w.add("cy", radio)
			w.apart(func() {
				edit(bo)
				w.run(time.Minute)
				start(cy)
				cy.find("glove", place(2), "blue")
				together(ana, cy)
				w.until("ana has named hers again", func() bool { return len(cy.releasedView()) == 2 })
			})
			for _, m := range w.members {
				assert.Regexp(t, want, fmt.Sprint(m.markers()))
				assert.Len(t, m.releasedView(), len(m.markers()))
			}
		})
	}
}

func TestWhatAReleasedNodeHasDoneOutlastsAnotherMarkerOfThatName(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	ana.find("glove", place(1), "red")
	w.run(10 * time.Minute)
	together(ana, bo)
	bo.editAsReleased("glove", place(1), 1)
	bo.editAsReleased("hat", place(3), 0)
	w.run(time.Hour)
	w.apart(func() {
		ana.find("glove", place(2), "blue")
		ana.must(func(m *crew.Member) error {
			_, err := m.EditMarker(crew.MarkerEdit{Name: "hat", Note: new("wool")})
			return err
		})
		cy.find("hat", place(4), "felt")
	})
	assert.Regexp(t, `^\[glove 2 clue blue hat 4 clue felt hat \(\d+\) 3  wool\]$`, fmt.Sprint(cy.markers()))
}

func TestAPlainMarkerThatMovesAllDayTakesNoMoreRoom(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", 0)
	start(ana)
	ana.mark("truck", place(0))
	stored := len(ana.records())
	for i := range 50 {
		ana.mark("truck", place(float64(i+1)))
	}
	ana.restart()
	assert.Len(t, ana.records(), stored)
	assert.Equal(t, []string{"truck 50"}, ana.markers())
}
