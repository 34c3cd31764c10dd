package cot

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/guesttest/taktest"
)

func TestAUIDStaysWithItsAddress(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Gus")
		first := r.join("Gus")
		r.set(Snapshot{Markers: []Marker{clue}})
		assert.Equal(t, bridge.Status{}, r.Status())

		var impostor *taktest.Client
		assert.Empty(t, r.heard(func() { impostor = r.joinFrom(elsewhere, "Gus") }))
		assert.False(t, impostor.Connected())
		assert.Empty(t, impostor.Events())
		assert.Equal(t, []string{`The TAK guest "Gus" is connected from 192.0.2.1, and a device at 192.0.2.2 that claimed to be the same was refused.`},
			r.Status().Warnings)

		second := r.join("Gus")
		wait(lookEvery)
		assert.False(t, first.Connected())
		assert.Len(t, second.Map(), 1)

		wait(quietLimit)
		moved := r.joinFrom(elsewhere, "Gus")
		wait(lookEvery)
		assert.False(t, second.Connected())
		assert.Len(t, moved.Map(), 1)
	})
}

func TestStrangersLockNobodyOut(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Gus", "Hal")
		gus, waiting := r.joinFrom(elsewhere, "Gus"), r.join("Ida")
		r.set(Snapshot{Markers: []Marker{clue}})
		hal := taktest.New(t, r.dial(wifi), "uid-Hal", "Hal")
		var flood []*taktest.Client
		for i := range maxClients {
			flood = append(flood, r.joinFrom(elsewhere, fmt.Sprint(i)), taktest.New(t, r.dial(elsewhere), "", ""))
		}
		hal.Position(0, 0)
		wait(lookEvery)
		assert.True(t, gus.Connected())
		assert.True(t, waiting.Connected())
		assert.Len(t, hal.Map(), 1)
		for i, c := range flood {
			require.Equal(t, i >= len(flood)-(maxClients-3), c.Connected(), i)
		}
	})
}

func TestASlowReaderDelaysNobody(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		r.admit("Gus", "Hal")
		stalled, hal := r.dial(wifi), r.join("Hal")
		_, err := io.WriteString(stalled, raw("uid-Gus", typePerson, `<contact callsign="Gus" endpoint="*:-1:stcp"/>`))
		require.NoError(t, err)
		r.set(Snapshot{Markers: []Marker{clue}})
		began, direct := time.Now(), make(chan error)
		go func() { direct <- r.Send(t.Context(), bridge.Message{ID: "d", To: guestNamed("Gus")}) }()
		for i := range maxQueued {
			synctest.Wait()
			require.NoError(t, r.Send(t.Context(), bridge.Message{ID: fmt.Sprint(i), FromID: "a3"}))
		}
		assert.ErrorContains(t, r.Send(t.Context(), bridge.Message{ID: "d", To: guestNamed("Gus")}), "not reading")
		assert.Len(t, r.heard(func() { _, err = io.WriteString(stalled, raw("uid-Gus-9-1-1", typeAlarm, "")) }), 1, "its call is still heard")
		require.NoError(t, err)
		assert.Len(t, hal.Chats(), maxQueued)
		assert.Zero(t, time.Since(began))

		assert.ErrorIs(t, <-direct, errAway)
		assert.Equal(t, networkTimeout, time.Since(began))
	})
}

func TestAConnectionIsReadAtALimitedRate(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gus := r.join("Gus")
		go gus.Send(strings.Repeat(raw("m", typeMarker, ""), eventBurst+2*eventsPerSecond))
		wait(time.Second + time.Millisecond)
		assert.Len(t, r.host.Events(), eventBurst+eventsPerSecond)
		wait(time.Minute)
		assert.Len(t, r.host.Events(), 1+eventBurst+2*eventsPerSecond, "none is lost")
	})
}

func TestWhatEndsAConnectionAtOnce(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		began := time.Now()
		for _, stream := range []string{
			raw("m", typeMarker, strings.Repeat(" ", maxEventBytes)),
			raw(strings.Repeat("u", maxID+1), typePerson, `<contact endpoint="*:-1:stcp"/>`),
			raw("", typePerson, `<contact endpoint="*:-1:stcp"/>`),
		} {
			conn := r.dial(wifi)
			go func() { _, _ = io.WriteString(conn, stream) }()
			answer, err := io.ReadAll(conn)
			require.NoError(t, err)
			assert.Empty(t, answer)
		}
		assert.Zero(t, time.Since(began))
		assert.Empty(t, r.host.Events())
	})
}
