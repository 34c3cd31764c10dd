//go:build unix

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/air"
)

func TestLineWithAStockRepeater(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy := ana.invite("Bo"), ana.invite("Cy")
	tape, sky := tapeRadio(t, ana, bo, cy)
	sky.Link(ana.radio.Station, sky.AddRepeater("mast", air.Place{}, nil), bo.radio.Station, cy.radio.Station)
	ana.start()
	bo.start()
	cy.start()
	ana.meets(bo, cy)

	ana.fix(bridge)
	cy.fix(summit)
	out, back := ana.do("send", "Where are you?"), cy.do("send", "On top.")
	assert.Equal(t, "radio", cy.seesAt(ana, bridge).Via)
	assert.Equal(t, "radio", ana.seesAt(cy, summit).Via)
	assert.Equal(t, "Where are you?", cy.gets(out).Text)
	assert.Equal(t, "Cy", ana.gets(back).From)
	assert.True(t, ana.learnsOf(out, bo, cy).Delivered)
	assert.True(t, cy.learnsOf(back, ana, bo).Delivered)

	// A beacon is longer if it takes others' along, or has to date its fix.
	bo.stop()
	cy.stop()
	until(t, "a plain beacon is 21 bytes on air", func() bool {
		ana.fix(hut)
		return slices.ContainsFunc(tape.all(), func(k take) bool {
			return k.Fix != nil && near(k.Fix.Position, hut) && len(k.Data) == 21
		})
	})
}

func TestGatewayJoinsRadioAndIP(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	gate, cy := ana.invite("Gate"), ana.invite("Cy")
	newAir(t, air.Config{RangeM: 1}, ana, gate)
	ana.start()
	gate.start()
	cy.start(gate.addr())
	ana.meets(cy)

	ana.fix(bridge)
	cy.fix(hut)
	up, down := ana.do("send", "open, from the hill"), cy.do("send", "open, from the town")
	sealedUp, sealedDown := ana.do("send", "--to", "Cy", "private, from the hill"), cy.do("send", "--to", "Ana", "private, from the town")
	assert.Equal(t, "ip", cy.seesAt(ana, bridge).Via)
	assert.Equal(t, "radio", ana.seesAt(cy, hut).Via)
	for _, id := range []string{up, sealedUp} {
		ana.confirms(id)
	}
	for _, id := range []string{down, sealedDown} {
		cy.confirms(id)
	}
	assert.Len(t, ana.texts(), 4)
	assert.ElementsMatch(t, ana.texts(), cy.texts())

	ana.learnsOf(sealedUp, gate)
	assert.ElementsMatch(t, []string{"open, from the hill", "open, from the town"}, gate.texts())
	gate.stop()
	assert.True(t, gate.hasOnDisk("open, from the hill"))
	assert.False(t, gate.hasOnDisk("private, from"))
}

func (m *member) hasOnDisk(text string) bool {
	files, err := filepath.Glob(filepath.Join(m.dir, "*"))
	require.NoError(m.t, err)
	return slices.ContainsFunc(files, func(file string) bool {
		data, err := os.ReadFile(file)
		require.NoError(m.t, err)
		return strings.Contains(string(data), text)
	})
}

func TestEveryTextArrivesOnceAtThirtyPercentLoss(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo := ana.invite("Bo")
	newAir(t, air.Config{RangeM: 1, Loss: 0.3, Seed: 1}, ana, bo)
	ana.start()
	bo.start()

	out, back := append(numbered("out", 10, 30), numbered("long", 1, 400)...), numbered("back", 5, 30)
	ana.sendAll(out)
	bo.sendAll(back)
	for _, m := range []*member{ana, bo} {
		until(t, m.name+" knows that both have everything", func() bool {
			all := m.messages()
			return len(all) >= len(out)+len(back) && !slices.ContainsFunc(all, func(msg message) bool { return !msg.Delivered })
		})
		assert.ElementsMatch(t, slices.Concat(out, back), m.texts())
	}
}

func TestIPCarriesOnWhileTheRadioIsUnplugged(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	gate, cy := ana.invite("Gate"), ana.invite("Cy")
	newAir(t, air.Config{RangeM: 1}, ana, gate)
	ana.start()
	gate.start()
	cy.start(gate.addr())
	gate.meets(ana, cy)

	gate.radio.Unplug()
	until(t, "the radio shows as down", func() bool { return !gate.status().Radio.Up })
	assert.NotEmpty(t, gate.status().Radio.Error)
	id := cy.do("send", "Can anyone hear me?")
	assert.Equal(t, []string{"Gate"}, cy.learnsOf(id, gate).HeldBy)
	assert.Empty(t, ana.messages())

	gate.radio.Plug()
	ana.gets(id)
	cy.learnsOf(id, ana)
	assert.True(t, gate.status().Radio.Up)
}

func TestMembersOutlastTheirHub(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo := ana.invite("Bo")
	hub := current(t).hubFor(ana)
	ana.start(hub.greeting)
	bo.start(hub.greeting)
	ana.meets(bo)
	ana.confirms(ana.do("send", "before"))

	hub.kill()
	id := ana.do("send", "meanwhile")
	bo.fix(hut)
	assert.Equal(t, []string{"before"}, bo.texts())

	addr := hub.greeting
	hub.again(ana.topic())
	assert.Equal(t, addr, hub.greeting)
	ana.confirms(id)
	ana.seesAt(bo, hut)
	assert.Equal(t, []string{"before", "meanwhile"}, bo.texts())
}
