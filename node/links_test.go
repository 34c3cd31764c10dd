package node

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// radioLine returns radios that each hear only the one before and the one after.
func radioLine(t *testing.T, names ...string) (radios []Radio) {
	sky := air.New(air.Config{Instant: true})
	t.Cleanup(sky.Close)
	var line []*air.Station
	for _, name := range names {
		r, err := sky.AddRadio(name, air.Place{})
		require.NoError(t, err)
		line, radios = append(line, r.Station), append(radios, Radio{Where: r.Addr(), LoRa: fastLoRa})
	}
	sky.Link(line...)
	return radios
}

func damageRadioState(t *testing.T, dir string) {
	n := open(t, Config{Dir: dir, Offline: true})
	require.NoError(t, n.store.Commit(mvds.Batch{State: map[string][]byte{radioStateName: {1, 2}}}))
	require.NoError(t, n.Close())
}

func radioWarns(n *Node, text string) bool {
	return slices.ContainsFunc(n.Status().RadioWarnings, func(w string) bool { return strings.Contains(w, text) })
}

func TestAnSOSGoesDespiteDamagedRadioState(t *testing.T) {
	t.Parallel()
	radios, dir := radioLine(t, "ana", "bo", "cy"), join(t, "Ana", "")
	ana := start(t, Config{Dir: dir, Radio: radios[0]})
	bo := start(t, Config{Dir: join(t, "Bo", dir), Radio: radios[1]})
	cy := start(t, Config{Dir: join(t, "Cy", dir), Radio: radios[2]})
	eventually(t, "they meet", func() bool { return person(cy, "Ana").Name != "" && person(ana, "Cy").Name != "" })
	for _, n := range []**Node{&ana, &bo, &cy} {
		require.NoError(t, (*n).Close())
		damageRadioState(t, (*n).cfg.Dir)
		*n = start(t, (*n).cfg)
	}

	require.NoError(t, ana.RaiseSOS(t.Context(), "", "Broken leg"))
	eventually(t, "the call crosses Bo", func() bool { return person(cy, "Ana").SOS != nil })
	require.NoError(t, cy.AnswerSOS(t.Context(), "Ana"))
	eventually(t, "so does its answer", func() bool { return len(person(ana, "Ana").SOS.AnsweredBy) > 0 })
	assert.True(t, radioWarns(ana, "only an SOS"))

	require.NoError(t, ana.Close())
	assert.Equal(t, transport.Urgent, open(t, ana.cfg).Status().Radio.Stats.Floor, "a restart is no way round")
}

func TestARadioRelaysWhileItsDiskFails(t *testing.T) {
	t.Parallel()
	radios, dir := radioLine(t, "ana", "bo", "cy"), join(t, "Ana", "")
	ana := start(t, Config{Dir: dir, Radio: radios[0]})
	bo := start(t, Config{Dir: join(t, "Bo", dir), Radio: radios[1]})
	cy := start(t, Config{Dir: join(t, "Cy", dir), Radio: radios[2]})
	eventually(t, "they meet", func() bool { return person(cy, "Ana").Name != "" })
	require.NoError(t, bo.store.Close())

	require.NoError(t, ana.RaiseSOS(t.Context(), "", "Broken leg"))
	eventually(t, "the call crosses Bo", func() bool { return person(cy, "Ana").SOS != nil })
	eventually(t, "Bo warns", func() bool { return radioWarns(bo, "cannot be saved") })
	assert.NoError(t, bo.Status().Radio.Err)
}

func TestARadioWarnsOfLeavingTheInvite(t *testing.T) {
	t.Parallel()
	inv, err := ReadInvite(join(t, "Ana", ""))
	require.NoError(t, err)
	inv.LoRa, inv.Region = fastLoRa, "alps"
	code, err := inv.Code()
	require.NoError(t, err)
	dir, radio := t.TempDir(), radioLine(t, "bo")[0]
	require.NoError(t, Init(dir, "Bo", code))

	radio.Region = "#alps"
	bo := open(t, Config{Dir: dir, Radio: radio})
	assert.Empty(t, bo.Status().RadioWarnings)
	require.NoError(t, bo.Close())

	radio.Region, radio.LoRa.SF = "Alps", 12
	bo = open(t, Config{Dir: dir, Radio: radio})
	assert.True(t, radioWarns(bo, `"alps"`))
	assert.True(t, radioWarns(bo, fastLoRa.String()))
}
