//go:build unix

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
)

func TestCrewOfReleasedAndCurrentNodes(t *testing.T) {
	t.Parallel()
	old, now := released(t), current(t)
	t.Run("current gateway", func(t *testing.T) { mixedCrew(t, now, old) })
	t.Run("released gateway", func(t *testing.T) { mixedCrew(t, old, now) })
}

// mixedCrew has Ana and Gate on one program, and the rest on the other. So the
// program changes at each step from Ana to Cy. Ana is hidden from Dee and Gate,
// and their packets collide at Bo.
//
//	Ana ~~ Bo ~~ Gate == Cy
//	        ~    ~
//	         Dee
func mixedCrew(t *testing.T, one, other program) {
	t.Parallel()
	ana := one.newMember(t, "Ana")
	bo, dee, gate, cy := ana.inviteOn(other, "Bo"), ana.inviteOn(other, "Dee"), ana.invite("Gate"), ana.inviteOn(other, "Cy")
	crew := []*member{ana, bo, dee, gate, cy}
	but := func(m *member) []*member {
		return slices.DeleteFunc(slices.Clone(crew), func(each *member) bool { return each == m })
	}
	sky := newAir(t, air.Config{}, but(cy)...)
	sky.Link(ana.radio.Station, bo.radio.Station, gate.radio.Station, dee.radio.Station, bo.radio.Station)
	for _, m := range but(cy) {
		m.start()
	}
	cy.start(gate.addr())
	for i, m := range crew {
		m.meets(crew[:i]...)
	}

	// Everyone speaks at once.
	places, ids := map[*member]beacons.Position{}, map[*member]string{}
	var said []string
	for i, m := range crew {
		text := m.name + " is OK"
		places[m] = beacons.Position{Lat: bridge.Lat + float64(i)/1000, Lon: bridge.Lon}
		m.fix(places[m])
		ids[m], said = m.do("send", text), append(said, text)
	}
	for _, m := range crew {
		assert.True(t, m.learnsOf(ids[m], but(m)...).Delivered)
	}
	for _, m := range crew {
		assert.ElementsMatch(t, said, m.texts(), m.name)
		for _, seen := range but(m) {
			m.seesAt(seen, places[seen])
		}
	}
	assert.Equal(t, "ip", cy.sees(ana).Via)
	assert.Equal(t, "radio", ana.sees(cy).Via)

	up, down := ana.do("send", "--to", "Cy", "From the hill"), cy.do("send", "--to", "Ana", "From the town")
	ana.confirms(up)
	cy.confirms(down)
	assert.Equal(t, "From the hill", cy.message(up).Text)
	assert.Equal(t, "From the town", ana.message(down).Text)

	allSeeSOS := func(state string) {
		for _, m := range crew {
			until(t, fmt.Sprintf("%s shows Ana's SOS as %q", m.name, state), func() bool { return m.sees(ana).SOS == state })
		}
	}
	ana.do("sos", "Broken leg")
	allSeeSOS("raised")
	cy.do("sos", "--answer", "Ana")
	allSeeSOS("answered")
	ana.do("sos", "--cancel")
	allSeeSOS("")
}

func TestAReleasedNodeFollowsOurPhonesCallsAndRestores(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, phone := ana.inviteOn(released(t), "Bo"), &member{name: "Bea"}
	bo.start()
	ana.start(bo.addr())
	ana.meets(bo)
	ana.stop()
	backup := t.TempDir()
	require.NoError(t, os.CopyFS(backup, os.DirFS(ana.dir)))

	ana.start(bo.addr())
	var urls struct{ Traccar string }
	require.NoError(t, json.Unmarshal([]byte(ana.do("phone", "add", "Bea", "--json")), &urls))
	report, err := http.Get(urls.Traccar + "?accuracy=2000&location=" + latLon(hut))
	require.NoError(t, err)
	require.NoError(t, report.Body.Close())
	bo.seesAt(phone, hut)
	ana.do("sos", "drill")
	until(t, "Bo has the drill", func() bool { return bo.sees(ana).SOS == "raised" })
	// Bo takes the borrowed position for a beacon, and so drops it if a later hello came first.
	if at := bo.sees(ana).Position; at != (beacons.Position{}) {
		assert.True(t, near(at, hut), at)
	} else {
		t.Log("a hello came first")
	}
	ana.do("sos", "--cancel")
	until(t, "Bo has the cancel", func() bool { return bo.sees(ana).SOS == "" })
	lost := numbered("lost", 20, 20)
	bo.sendAll(lost)
	bo.confirms(bo.do("send", "the last"))
	ana.stop()

	ana.dir = backup
	ana.start()
	ana.sendAll(numbered("new", 30, 20))
	ana.do("sos", "for real")
	ana.kill()
	ana.start(bo.addr())
	until(t, "Ana has what she lost", func() bool { return len(ana.texts()) == 51 && ana.sees(phone).Name != "" })
	until(t, "Bo has the call", func() bool { return bo.sees(ana).SOS == "raised" })
	assert.Equal(t, "raised", ana.sees(ana).SOS)
}
