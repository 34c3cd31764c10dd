//go:build unix

package e2e

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// Ana is killed while she writes, and while she takes what Bo writes. In each life
// she has a new position, so a ts that is used again names two beacons.
func TestHundredKillsLoseAndDoubleNothing(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, tape := ana.invite("Bo"), tapeIP(t, ana)
	bo.start()
	peers, steady := append(tape.peers, bo.addr()), bo.chatter("Bo", 50*time.Millisecond)

	var accepted []string
	for life := range 100 {
		ana.start(peers...)
		writing := ana.chatter(fmt.Sprint("life ", life), 4*time.Millisecond)
		if life%2 == 0 {
			ana.fix(beacons.Position{Lat: 46 + float64(life)/1000, Lon: 8})
		}
		time.Sleep(rand.N(150 * time.Millisecond))
		ana.kill()
		accepted = append(accepted, writing()...)
	}
	require.NotEmpty(t, accepted)
	accepted = append(accepted, steady()...)

	ana.start(peers...)
	until(t, "both have the same texts", func() bool {
		held := len(ana.messages())
		return held >= len(accepted) && held == len(bo.messages()) && ana.lacks(accepted) == 0 && bo.lacks(accepted) == 0
	})
	for _, m := range []*member{ana, bo} {
		seen := map[string]bool{}
		for _, text := range m.texts() {
			require.False(t, seen[text], "%s has %q twice", m.name, text)
			seen[text] = true
		}
	}

	ana.fix(hut)
	bo.seesAt(ana, hut)
	source, byTS := tape.await(t, hut).Source, map[beacons.TS][]byte{}
	for _, k := range tape.all() {
		if k.Source != source {
			continue
		}
		if earlier, ok := byTS[k.TS]; ok {
			require.Equal(t, earlier, k.Bytes(), "ts %d was used twice", k.TS)
		}
		byTS[k.TS] = k.Bytes()
	}
	assert.Greater(t, len(byTS), 10, "too few beacons were sent to tell")
	assert.Zero(t, ana.status().Clashes)
	t.Logf("%d texts were accepted, and %d beacons heard", len(accepted), len(byTS))
}

// chatter feeds distinct lines to `send -`. The function that it returns ends
// that, and gives the IDs that were printed.
func (m *member) chatter(prefix string, every time.Duration) (end func() []string) {
	var ids strings.Builder
	cmd := m.program.command(m.t.Context(), m.dir, "send", "-")
	cmd.Stdout = &ids
	in, err := cmd.StdinPipe()
	require.NoError(m.t, err)
	require.NoError(m.t, cmd.Start())
	go func() {
		for i := 0; ; i++ {
			if _, err := fmt.Fprintln(in, prefix, "line", i); err != nil {
				return
			}
			time.Sleep(every)
		}
	}()
	return func() []string {
		in.Close()
		_ = cmd.Wait() // It fails if the node was killed.
		return strings.Fields(ids.String())
	}
}

// lacks counts the IDs of messages that m does not have.
func (m *member) lacks(ids []string) (count int) {
	held := map[string]bool{}
	for _, msg := range m.messages() {
		held[msg.ID] = true
	}
	for _, id := range ids {
		if !held[id] {
			count++
		}
	}
	return count
}
