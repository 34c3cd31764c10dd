package meshcore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

// polled waits for a poll, and returns the whole minutes that it took.
func (r *rig) polled(p person) (tag uint32, flooded bool, minutes int) {
	r.t.Helper()
	start := time.Now()
	request, ok := r.next(2 * time.Hour)
	require.True(r.t, ok)
	return open(p, request, meshchat.ParseTelemetryRequest), request.Flooded(), int(time.Since(start).Round(time.Minute).Minutes())
}

func (p person) answer(t meshchat.Telemetry) mesh.Packet {
	return neighbourly(p.Seal(meshchat.TypeResponse, t.Plain()))
}

func TestPollsBringPositions(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil := newPerson(t, 1)
		r.admit(false, newPerson(t, 2))
		assert.Empty(t, r.sent(time.Hour), "it is another bridge's to poll")
		r.admit(true, gil)
		tag, flooded, minutes := r.polled(gil)
		assert.True(t, flooded)
		assert.Zero(t, minutes)

		answer := meshchat.Telemetry{Tag: tag, BatteryMV: 3600, Position: hut, AltitudeM: 1234.5}
		events := r.hear(gil.answer(meshchat.Telemetry{Tag: tag + 1, Position: hut}), gil.path(hills, meshchat.TypeResponse, answer.Plain()), gil.answer(answer))
		require.Len(t, events, 1)
		want := &beacons.Fix{Position: hut, Detail: beacons.Detail{AltitudeM: new(1234.5), BatteryPct: new(50.0)}}
		assert.Equal(t, bridge.Event{From: gil.Guest, Direct: true, Key: events[0].Key, Fix: want}, events[0])
		assert.Equal(t, meshchat.TypePath, r.one().Type)

		tag, flooded, minutes = r.polled(gil)
		assert.False(t, flooded)
		assert.Equal(t, 5, minutes)
		events = r.hear(gil.Seal(meshchat.TypeResponse, meshchat.Telemetry{Tag: tag, BatteryMV: 4250}.Plain()))
		assert.Equal(t, []bridge.Event{{From: gil.Guest, Direct: true, Key: events[0].Key, BatteryPct: new(100.0)}}, events)
		assert.Equal(t, meshchat.TypePath, r.one().Type, "the answer was a flood")

		answer.Tag, _, _ = r.polled(gil)
		time.Sleep(answerWithin + time.Second)
		assert.Empty(t, r.hear(gil.answer(answer)))
		_, flooded, _ = r.polled(gil)
		assert.True(t, flooded, "after a silence")
	})
}

func TestPollsBackOffOnSilence(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil := newPerson(t, 1)
		r.admit(true, gil)
		var tag uint32
		waits := make([]int, 6)
		for i := range waits {
			tag, _, waits[i] = r.polled(gil)
		}
		assert.Equal(t, []int{0, 5, 10, 20, 40, 40}, waits)
		r.hear(gil.answer(meshchat.Telemetry{Tag: tag}))
		for i := range waits {
			_, _, waits[i] = r.polled(gil)
		}
		assert.Equal(t, []int{5, 5, 10, 20, 40, 40}, waits)
		r.hear(gil.id.Advert(1, "Gil", hut))
		_, _, minutes := r.polled(gil)
		assert.Equal(t, 5, minutes)
	})
}

func TestPollsWaitForSpareAirtime(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil := newPerson(t, 1)
		r.admit(true, gil)
		r.spare = false
		assert.Empty(t, r.sent(time.Hour))
		r.spare = true
		_, _, first := r.polled(gil)
		_, _, second := r.polled(gil)
		assert.Zero(t, first)
		assert.LessOrEqual(t, second, 5, "a poll that never went is no silence")
	})
}

func TestPollsOfACrowdHaveBoundedAirtimeAndReachAll(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		var crowd []person
		for seed := range 60 {
			crowd = append(crowd, newPerson(t, seed))
		}
		r.admit(true, crowd...)
		var airtime time.Duration
		asked := map[string]bool{}
		for _, request := range r.sent(time.Hour) {
			airtime += narrow.Airtime(request.Len())
			for _, p := range crowd {
				if _, ok := p.Open(request); ok {
					asked[p.ID] = true
				}
			}
		}
		assert.Len(t, asked, len(crowd))
		assert.LessOrEqual(t, airtime, (time.Hour+pollCredit)/pollSpacing+narrow.Airtime(22))
	})
}
