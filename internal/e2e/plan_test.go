//go:build unix

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
)

type (
	marker struct {
		ID, Name, Kind, Note string
		beacons.Position
	}
	shape struct {
		Name, Status string
		Assigned     []string
	}
)

func (m *member) markers() []marker { return ask[[]marker](m, "mark") }
func (m *member) plan() []shape     { return ask[[]shape](m, "plan") }

// Ana ~~ Bo == Cy, where Bo is of the release.
func TestAReleasedNodeShowsOurMarkersAndCarriesThePlan(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy := ana.inviteOn(released(t), "Bo"), ana.invite("Cy")
	newAir(t, air.Config{}, ana, bo).Link(ana.radio.Station, bo.radio.Station)
	ana.start()
	cy.start()
	ana.do("mark", "glove", latLon(bridge), "--new", "--kind", "clue", "--note", "red")
	cy.do("mark", "glove", latLon(hut), "--new", "--kind", "clue", "--note", "blue")
	bo.start(cy.addr())
	ana.meets(bo, cy)

	ana.do("area", "A", "46.55,7.98", "46.56,7.98", "46.56,7.99")
	ana.do("assign", "A", "--to", "Cy")
	until(t, "Cy has the assignment", func() bool { return len(cy.plan()) == 1 && len(cy.plan()[0].Assigned) == 1 })
	cy.do("assign", "A", "--status", "done")
	until(t, "Ana has the status", func() bool { return ana.plan()[0].Status == "done" })

	until(t, "Bo shows both gloves", func() bool { return len(bo.markers()) == 2 })
	red := func(m *member) marker { return find(m.markers(), func(k marker) bool { return k.Note == "red" }) }
	name := find(bo.markers(), func(k marker) bool { return near(k.Position, bridge) }).Name
	until(t, "Cy knows the red glove by that name", func() bool { return red(cy).Name == name })
	moved := beacons.Position{Lat: bridge.Lat + 0.01, Lon: bridge.Lon}
	bo.do("mark", name, latLon(moved))
	until(t, "Ana sees it moved, and still a clue", func() bool { return near(red(ana).Position, moved) && red(ana).Kind == "clue" })
	assert.Equal(t, red(cy).ID, red(ana).ID)
	bo.do("mark", name, "--delete")
	until(t, "Cy has only the blue one", func() bool { return len(cy.markers()) == 1 && cy.markers()[0].Note == "blue" })
}
