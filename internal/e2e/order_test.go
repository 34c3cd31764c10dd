//go:build unix

package e2e

import (
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/mvds/sqlite"
)

func TestTwoWhoAreNeverUpTogether(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, ridge := ana.invite("Bo"), ana.invite("Ridge")
	newAir(t, air.Config{RangeM: 1}, ana, bo, ridge)
	ridge.start()
	bo.start()
	ridge.meets(bo) // A text can only be sealed for someone whose key is known.
	bo.stop()

	ana.start()
	until(t, "Ana knows of Bo", func() bool { return ana.sees(bo).Name != "" })
	then := time.Now().UTC().Add(-20 * time.Minute).Truncate(time.Second)
	ana.fix(bridge, "--time", then.Format(time.RFC3339))
	id := ana.do("send", "--to", "Bo", "The key is under the stone.")
	assert.False(t, ana.learnsOf(id, ridge).Delivered)
	ridge.seesAt(ana, bridge)
	ana.stop()

	ridge.stop()
	ridge.start()
	bo.start()
	assert.Equal(t, "The key is under the stone.", bo.gets(id).Text)
	assert.Equal(t, then, bo.seesAt(ana, bridge).FixTime)
	// No command shows who holds a receipt, and a later text can overtake it.
	bo.do("send", "Found it.") // The receipt is on Bo's disk by now.
	until(t, "Ridge holds all that Bo does", func() bool {
		carried := ridge.stored()
		return !slices.ContainsFunc(bo.stored(), func(id mvds.ID) bool { return !slices.Contains(carried, id) })
	})
	bo.stop()

	ridge.kill()
	ridge.start()
	ana.start()
	ana.confirms(id)
}

// stored reads the IDs of all of a member's messages from its database.
func (m *member) stored() (ids []mvds.ID) {
	store, err := sqlite.Open(filepath.Join(m.dir, "messages.db"))
	require.NoError(m.t, err)
	defer store.Close()
	for r, err := range store.Scan(0) {
		require.NoError(m.t, err)
		ids = append(ids, r.ID)
	}
	return ids
}

func TestOldBeaconNeverMovesTheView(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"radio", "ip"} {
		t.Run(link, func(t *testing.T) {
			t.Parallel()
			ana := newCrew(t, "Ana")
			bo, cy := ana.invite("Bo"), ana.invite("Cy")
			bo.start()
			for _, m := range []*member{ana, cy} {
				m.start(bo.addr())
				bo.meets(m)
				m.stop()
			}
			bo.stop()

			// From here on Bo is never up with the others, and hears only the tape.
			var tape *tape
			if link == "radio" {
				tape, _ = tapeRadio(t, ana, bo, cy)
			} else {
				tape = tapeIP(t, ana)
			}
			cy.start(tape.peers...)
			cy.fix(summit)
			last := tape.await(t, summit)
			cy.stop()
			ana.start(tape.peers...)
			ana.fix(bridge)
			old := tape.await(t, bridge)
			ana.fix(hut)
			fresh := tape.await(t, hut)
			ana.stop()

			bo.start(tape.peers...)
			until(t, "the newer beacon arrives", func() bool {
				tape.play(fresh)
				return near(bo.sees(ana).Position, hut)
			})
			want := bo.sees(ana)
			require.Equal(t, link, want.Via)
			until(t, "a beacon sent after the old one arrives", func() bool {
				tape.play(old)
				tape.play(last)
				return near(bo.sees(cy).Position, summit)
			})
			assert.Equal(t, want, bo.sees(ana))
		})
	}
}

func TestSOSGoesFirstAndSurvivesARestart(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo := ana.invite("Bo")
	sky := newAir(t, air.Config{}, ana, bo)
	queue := numbered("queued", 400, 400) // two minutes of solid airtime
	ana.start()
	bo.start()
	ana.sendAll(queue[:200])
	ana.do("sos", "Broken leg")
	ana.sendAll(queue[200:]) // So it is neither the oldest nor the newest.
	ana.kill()
	ana.start()
	assert.Equal(t, "raised", ana.sees(ana).SOS)

	sky.Link(ana.radio.Station, bo.radio.Station)
	until(t, "Bo hears the call", func() bool { return bo.sees(ana).SOS == "raised" })
	assert.Less(t, len(bo.messages()), len(queue)/10)
	assert.Zero(t, bo.sees(ana).Position)

	_, err := bo.try("", "sos", "--cancel")
	assert.ErrorContains(t, err, "no SOS")
	_, err = bo.try("", "sos", "--cancel", "--tracker", "Ana")
	assert.ErrorContains(t, err, "no tracker")
	bo.do("sos", "--answer", "Ana")
	until(t, "Ana hears the answer", func() bool { return ana.sees(ana).SOS == "answered" })
	ana.do("sos", "--cancel")
	until(t, "Bo hears the cancel", func() bool { return bo.sees(ana).SOS == "" })
	assert.Less(t, len(bo.messages()), len(queue), "the queue was full throughout")
}

func TestCancelThatOvertakesItsSOSWins(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, slow := ana.invite("Bo"), ana.invite("Slow")
	ana.start()
	slow.start(ana.addr())
	ana.do("sos")
	until(t, "Slow carries the call", func() bool { return slow.sees(ana).SOS == "raised" })
	slow.stop()

	ana.do("sos", "--cancel")
	bo.start(ana.addr())
	bo.gets(ana.do("send", "False alarm."))
	ana.stop()

	slow.start(bo.addr())
	until(t, "Slow learns of the cancel", func() bool {
		require.Empty(t, bo.sees(ana).SOS)
		return slow.sees(ana).SOS == ""
	})
	bo.gets(slow.do("send", "Good to hear."))
	assert.Empty(t, bo.sees(ana).SOS)
}
