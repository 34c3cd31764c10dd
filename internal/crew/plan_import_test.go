package crew_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/crew"
)

// handIn imports a small plan, and returns the names that its items get.
func (m *member) handIn(area *crew.FitOutline) (names []string) {
	m.must(func(c *crew.Member) error {
		in := c.NewImport()
		add := func(name string, err error) {
			require.NoError(m.w, err)
			names = append(names, name)
		}
		add(in.AddMarker(crew.Marker{Name: "glove", Position: place(1), Kind: "clue", Note: strings.Repeat("é", 200)}))
		add(in.AddMarker(crew.Marker{Name: " glove\n", Position: place(2)}))
		add(in.AddShape(crew.Shape{Name: "A", Status: "done", Note: "steep"}, *area))
		add(in.AddShape(crew.Shape{Name: "A"}, *m.w.area(3)))
		return in.Post()
	})
	return names
}

func TestHandingInTwiceAddsNothing(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	w.apart(func() {
		assert.Equal(t, []string{"glove", "glove (2)", "A", "A (2)"}, ana.handIn(w.area(5)))
		bo.handIn(w.area(5))
	})
	assert.Equal(t, []string{"A 5 done [] steep", "A (2) 3 planned []"}, bo.plan())
	assert.Equal(t, []string{"glove 1 clue " + strings.Repeat("é", 148) + "…", "glove (2) 2"}, bo.markers())

	reversed := w.area(5).AsReceived()
	slices.Reverse(reversed.Points)
	fit, err := reversed.Fit()
	require.NoError(t, err)
	stored := len(ana.records())
	assert.Equal(t, []string{"", "", "", ""}, ana.handIn(&fit))
	assert.Len(t, ana.records(), stored)

	ana.edit(crew.ShapeEdit{ID: ana.Member.Shapes()[0].ID, Name: "Ridge", Outline: w.area(6)})
	assert.Equal(t, []string{"", "", "", ""}, ana.handIn(w.area(5)), "an edited shape is still known")
}

func TestHandingInAgainBringsBackWhatWasDeleted(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(ip)
	ana.handIn(w.area(5))
	plan, markers := ana.plan(), ana.markers()
	ana.assign("A", "bo")
	ana.setStatus("A", "searching")
	ana.mark("glove (2)", place(2))
	for _, name := range []string{"glove", "glove (2)"} {
		ana.unmark(name)
	}
	ana.must(func(m *crew.Member) error { return m.DeleteShape("A") })
	assert.Equal(t, []string{"glove", "glove (2)", "A", ""}, ana.handIn(w.area(5)))
	w.run(time.Second)
	assert.Equal(t, plan, bo.plan())
	assert.Equal(t, markers, bo.markers())
}

func TestAFileHandedInAgainElsewhereUndoesNoEdit(t *testing.T) {
	w := newWorld(t)
	ana, bo := w.pair(radio)
	w.apart(func() {
		ana.handIn(w.area(5))
		ana.edit(crew.ShapeEdit{ID: ana.Member.Shapes()[0].ID, Name: "Ridge", Outline: w.area(7), Note: new("cliffs")})
		ana.setStatus("Ridge", "searching")
		ana.mark("glove (2)", place(9))
		ana.unmark("glove")
		w.run(time.Minute)
		bo.handIn(w.area(5))
	})
	assert.Equal(t, []string{"A (2) 3 planned []", "Ridge 7 searching [] cliffs"}, bo.plan())
	assert.Equal(t, []string{"glove (2) 9"}, bo.markers())
	assert.Equal(t, []string{"glove (2) 9"}, bo.releasedView())
}

func TestWaypointsOfOneNameHandedInApartBothSurvive(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(radio)
	w.apart(func() {
		for i, m := range w.members {
			m.must(func(c *crew.Member) error {
				in := c.NewImport()
				_, err := in.AddMarker(crew.Marker{Name: "001", Position: place(float64(i))})
				return cmp.Or(err, in.Post())
			})
		}
	})
	assert.Len(t, ana.markers(), 2)
}

func TestHandingInSaysWhatTheCrewHasOtherwise(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	ana.handIn(w.area(5))
	ana.mark("glove (2)", place(7))
	plan, markers := ana.plan(), ana.markers()
	ana.must(func(c *crew.Member) error {
		in := c.NewImport()
		for _, changed := range []crew.Marker{{Name: "glove", Position: place(1), Kind: "hazard"}, {Name: "glove", Position: place(2)}} {
			_, err := in.AddMarker(changed)
			assert.ErrorContains(t, err, "with other details", changed)
		}
		for _, changed := range []crew.Shape{{Name: "A", Status: "planned"}, {Name: "A", Note: "mine shaft"}} {
			_, err := in.AddShape(changed, *w.area(5))
			assert.ErrorContains(t, err, "with other details", changed)
		}
		return in.Post()
	})
	assert.Equal(t, plan, ana.plan())
	assert.Equal(t, markers, ana.markers())
}

func TestTwoFindsAtOnePlaceAreBothHandedInOnce(t *testing.T) {
	w := newWorld(t)
	ana, _ := w.pair(ip)
	for range 2 {
		ana.must(func(c *crew.Member) error {
			in := c.NewImport()
			for _, note := range []string{"red", "blue", "red"} {
				_, err := in.AddMarker(crew.Marker{Name: "glove", Position: place(1), Note: note})
				require.NoError(t, err)
			}
			return in.Post()
		})
	}
	assert.Equal(t, []string{"glove 1  red", "glove (2) 1  blue"}, ana.markers())
}
