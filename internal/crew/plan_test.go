package crew_test

import (
	"bytes"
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
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// ring returns an area with some corners at a distance from a place.
func ring(centre beacons.Position, corners int, radiusM func(corner int) float64) crew.Outline {
	o := crew.Outline{Area: true}
	for i := range corners {
		north, east := math.Sincos(2 * math.Pi * float64(i) / float64(corners))
		degrees := radiusM(i) / 111195
		o.Points = append(o.Points, beacons.Position{
			Lat: centre.Lat + north*degrees, Lon: math.Remainder(centre.Lon+east*degrees/math.Cos(centre.Lat*math.Pi/180), 360),
		})
	}
	return o
}

func (w *world) area(corners int) *crew.FitOutline {
	fit, err := ring(place(0), corners, func(int) float64 { return 500 }).Fit()
	require.NoError(w, err)
	return &fit
}

func (m *member) edit(e crew.ShapeEdit) (id string) {
	m.w.Helper()
	m.must(func(m *crew.Member) (err error) { id, err = m.EditShape(e); return err })
	return id
}

func (m *member) assign(shape string, names ...string) {
	keys, err := m.Member.Searchers(names, nil)
	require.NoError(m.w, err)
	m.edit(crew.ShapeEdit{Name: shape, Assignment: crew.Assignment{People: &keys}})
}

func (m *member) setStatus(shape string, status crew.Status) {
	m.edit(crew.ShapeEdit{Name: shape, Assignment: crew.Assignment{Status: &status}})
}

// plan returns each shape as "name corners status people note".
func (m *member) plan() (all []string) {
	for _, s := range m.Member.Shapes() {
		var names []string
		for _, t := range s.Assigned {
			names = append(names, t.Name)
		}
		all = append(all, strings.TrimSpace(fmt.Sprint(s.Name, " ", len(s.Points), " ", s.Status, " ", names, " ", s.Note)))
	}
	return all
}

// apart does something while no radio hears another, and then lets all hear each other until they have settled.
func (w *world) apart(do func()) {
	for _, m := range w.members {
		m.neighbours = nil
	}
	do()
	w.run(time.Minute)
	together(w.members...)
	w.run(time.Hour)
}

func TestEditsMadeApartToDifferentValuesAllSurvive(t *testing.T) {
	w := newWorld(t)
	ana, bo, cy := w.trio(radio, radio, radio)
	id := ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
	w.until("cy has it", func() bool { return cy.plan() != nil })
	w.apart(func() {
		ana.edit(crew.ShapeEdit{ID: id, Name: "Ridge"})
		ana.setStatus("ridge", "done")
		bo.edit(crew.ShapeEdit{Name: "a", Outline: w.area(6), Note: new("cliffs")})
		w.run(time.Minute)
		cy.assign("A", "cy", "BO")
		cy.setStatus("A", "searching")
	})
	bo.restart()
	for _, m := range w.members {
		assert.Equal(t, []string{"Ridge 6 searching [bo cy] cliffs"}, m.plan(), "of two edits to the status, the later wins")
		assert.Equal(t, id, m.Member.Shapes()[0].ID)
		assert.Equal(t, "cy", m.Member.Shapes()[0].AssignedBy)
	}
}

func TestNewPeopleDoNotInheritADoneThatWasSetApart(t *testing.T) {
	w := newWorld(t)
	ana, bo, _ := w.trio(radio, radio, radio)
	ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
	ana.setStatus("A", "searching")
	w.run(10 * time.Minute)
	w.apart(func() {
		bo.setStatus("A", "done")
		w.run(time.Minute)
		cy, err := ana.Member.Searchers([]string{"cy"}, nil)
		require.NoError(t, err)
		ana.edit(crew.ShapeEdit{Name: "A", Assignment: crew.Assignment{People: &cy, Status: new(crew.Status("searching"))}})
	})
	assert.Equal(t, []string{"A 4 searching [cy]"}, bo.plan())
}

func TestAnAreaDoesNotBecomeALine(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
	line, err := crew.Outline{Points: []beacons.Position{place(1), place(2)}}.Fit()
	require.NoError(t, err)
	ana.must(func(m *crew.Member) error {
		_, err := m.EditShape(crew.ShapeEdit{Name: "A", Outline: &line})
		assert.ErrorContains(t, err, "an area cannot become a line")
		return nil
	})
	assert.Equal(t, []string{"A 4 planned []"}, ana.plan())
}

func TestAShapeEditBeatsWhatItsAuthorHadSeenWhateverTheClock(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.setYear(2070)
	ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4), Assignment: crew.Assignment{Status: new(crew.Status("searching"))}})
	w.run(time.Second)
	bo.edit(crew.ShapeEdit{Name: "A", Outline: w.area(5), Assignment: crew.Assignment{Status: new(crew.Status("done"))}})
	w.run(time.Second)
	assert.Equal(t, []string{"A 5 done []"}, ana.plan())
}

func TestShapesGivenOneNameApartBothSurvive(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	w.apart(func() {
		ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
		w.run(time.Minute)
		bo.edit(crew.ShapeEdit{Name: "a", Outline: w.area(5)})
	})
	require.Equal(t, ana.plan(), bo.plan())
	require.Regexp(t, `^\[A 4 planned \[\] a \(\d+\) 5 planned \[\]\]$`, fmt.Sprint(ana.plan()))
	ana.must(func(m *crew.Member) error { return m.DeleteShape(m.Shapes()[1].Name) })
	assert.Equal(t, []string{"A 4 planned []"}, ana.plan())
}

func TestOurShapesComeFirstAndTheRestAsPeopleCount(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	bo.addTracker("dog")
	for _, name := range []string{"A10", "a2", "B", "C"} {
		ana.edit(crew.ShapeEdit{Name: name, Outline: w.area(3)})
	}
	w.run(time.Second)
	ana.assign("C", "dog")
	w.run(time.Second)
	assert.Equal(t, []string{"a2 3 planned []", "A10 3 planned []", "B 3 planned []", "C 3 planned [dog]"}, ana.plan())
	assert.Equal(t, "C 3 planned [dog]", bo.plan()[0])

	told := bo.Member.Shapes()[0].Assignment
	ana.setStatus("C", "searching")
	ana.assign("C", "dog")
	w.run(time.Second)
	assert.Equal(t, told, bo.Member.Shapes()[0].Assignment, "nobody is told twice of one assignment")
	ana.assign("C", "dog", "ana")
	w.run(time.Second)
	assert.NotEqual(t, told, bo.Member.Shapes()[0].Assignment)
}

func TestAnAreaOfEightCornersAndAChangeOfStatusAreOneFrameEach(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	w.run(10 * time.Minute)
	for _, do := range []func(){
		func() { ana.edit(crew.ShapeEdit{Name: "Segment 12", Outline: w.area(8)}) },
		func() { ana.setStatus("Segment 12", "searching") },
		func() { ana.setStatus("Segment 12", "done") },
	} {
		stored := len(ana.records())
		ana.pulled = nil
		do()
		w.run(10 * time.Minute)
		require.Len(t, ana.records(), stored+1)
		assert.Len(t, slices.DeleteFunc(ana.pulled, func(f transport.Frame) bool { return !carries(f, ana.records()[stored]) }), 1)
	}
	assert.Equal(t, []string{"Segment 12 8 done []"}, bo.plan())
}

func carries(f transport.Frame, r mvds.Record) bool { return bytes.Contains(f.Data, r.Body) }

func TestTheLargestShapeCrossesARadio(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	var largest crew.FitOutline
	corners := 300
	for ; ; corners += 2 {
		fit, err := ring(place(0), corners, func(i int) float64 { return 5000 + 100*float64(i%2) }).Fit()
		if err != nil {
			require.ErrorContains(t, err, "without moving it over 10 m")
			break
		}
		largest = fit
	}
	name, note := strings.Repeat("n", crew.MaxName), strings.Repeat("x", 300)
	ana.edit(crew.ShapeEdit{Name: name, Outline: &largest, Note: &note})
	w.until("bo has it", func() bool { return bo.plan() != nil })
	assert.Len(t, bo.Member.Shapes()[0].Points, corners-2)
}

func TestARefusedShapeEditChangesNothing(t *testing.T) {
	w := newWorld(t)
	ana := w.add("ana", 0)
	start(ana)
	id := ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
	ana.edit(crew.ShapeEdit{Name: "B", Outline: w.area(4)})
	stored := len(ana.records())
	for cause, e := range map[string]crew.ShapeEdit{
		"no area or line called":  {Name: "C", Note: new("x")},
		"name is empty":           {Name: " ", Outline: w.area(3)},
		"another area or line is": {ID: id, Name: "b"},
		"the limit is 300":        {Name: "A", Outline: w.area(5), Note: new(strings.Repeat("x", 301))},
		"planned, searching or":   {Name: "C", Outline: w.area(5), Assignment: crew.Assignment{Status: new(crew.Status("Done!"))}},
		"from 1 to 1000":          {Name: "A", Note: new("x"), Assignment: crew.Assignment{SweepM: new(math.NaN())}},
	} {
		ana.refuses(cause, func(m *crew.Member) error { _, err := m.EditShape(e); return err })
	}
	_, err := ana.Member.Searchers([]string{"ana", "zed"}, nil)
	assert.ErrorContains(t, err, `nobody called "zed"`)
	w.run(time.Second)
	assert.Len(t, ana.records(), stored)
}

func TestANewOperationHasNoPlanAndNoLog(t *testing.T) {
	w := newWorld(t)
	members := w.led(ip, "ana", "bo")
	ana, bo := members[0], members[1]
	ana.edit(crew.ShapeEdit{Name: "A", Outline: w.area(4)})
	bo.raise("cold")
	bo.cancel()
	w.run(time.Minute)
	require.Len(t, ana.log(), 3)
	ana.begin("second")
	w.agree(ana, bo)
	w.run(time.Minute)
	for range 2 {
		assert.Empty(t, bo.plan())
		assert.Empty(t, bo.log())
		bo.restart()
	}
}

const planSample = "testdata/plan.json"

func TestGoldenPlan(t *testing.T) {
	w, g := newWorld(t), readSample(t, planSample)
	cy := g.told(w, "cy")
	require.NoError(t, cy.Store.Commit(mvds.Batch{State: g.state(t)}))
	cy.restart()
	assert.Equal(t, []string{"Ridge 5 searching [bo] steep"}, cy.plan())
	assert.Equal(t, w.area(5).AsReceived(), cy.Member.Shapes()[0].Outline)
	assert.InDelta(t, 12.5, cy.Member.Shapes()[0].SweepM, 0)
	assert.Equal(t, []string{"glove 1 clue red"}, cy.markers())
	assert.Subset(t, cy.log(), []string{"shape ana> B: deleted", "call ana> SOS: cold", "cancel ana> SOS cancelled"})
}
