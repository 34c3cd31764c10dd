package sim

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// These guard the cheaper figures of docs/performance.md against regressions, on
// a seed or two and so with wider margins. All are in simulated time.

func quiet(t *testing.T, terrain Terrain, protocol Protocol, members int) Result {
	t.Helper()
	r, err := Run(t.Context(), Scenario{Terrain: terrain, Protocol: protocol, Members: members, Seed: 1, Interval: time.Minute, Loss: channel.FieldLoss}, nil)
	require.NoError(t, err)
	return r
}

func TestTwelveMembersUseUnderHalfOfMeshtasticsAirtime(t *testing.T) {
	t.Parallel()
	ours, theirs := quiet(t, Field, Posse, 12), quiet(t, Field, Meshtastic, 12)
	assert.Less(t, ours.Airtime/time.Duration(ours.Beacons), theirs.Airtime/time.Duration(theirs.Beacons)/2)
	assert.GreaterOrEqual(t, ours.Reach, theirs.Reach)
	assert.GreaterOrEqual(t, ours.Freshness, 0.98)
	assert.Equal(t, ours, quiet(t, Field, Posse, 12), "a seed replays exactly")
}

func TestBundlesCrossAStockRepeater(t *testing.T) {
	t.Parallel()
	assert.GreaterOrEqual(t, quiet(t, Chain, Posse, 3).Reach, quiet(t, Chain, Flood, 3).Reach)
}

func TestEveryTextIsConfirmedForLessAirtime(t *testing.T) {
	t.Parallel()
	trial, err := Texts(1, 0.3)
	require.NoError(t, err)
	assert.Len(t, trial.Confirmed, trial.Texts)
	assert.Less(t, trial.Airtime, trial.Meshtastic*2/3)
}

func TestStrangersMeet(t *testing.T) {
	t.Parallel()
	took, err := Meeting(1)
	require.NoError(t, err)
	assert.Less(t, took, 10*time.Minute)
}

func TestALateJoinerIsServedOnce(t *testing.T) {
	t.Parallel()
	trial, err := LateJoiner(1)
	require.NoError(t, err)
	assert.Less(t, trial.Took, time.Hour)
	assert.Positive(t, trial.Airtime)
	assert.Less(t, trial.Airtime, 2*trial.Once)
}

func TestBadScenariosAreRefused(t *testing.T) {
	for cause, s := range map[string]Scenario{
		"no scenario":  {Terrain: "moon", Protocol: Posse, Members: 5},
		"no protocol":  {Terrain: Field, Protocol: "smoke", Members: 5},
		"2 to 500":     {Terrain: Field, Protocol: Posse, Members: 501},
		"3 members":    {Terrain: Chain, Protocol: Posse, Members: 5},
		"do not carry": {Terrain: Repeaters, Protocol: Meshtastic, Members: 5},
		"at least 1s":  {Terrain: Field, Protocol: Posse, Members: 5, Interval: time.Millisecond},
		"0 and 100":    {Terrain: Field, Protocol: Posse, Members: 5, Loss: 1.1},
	} {
		_, err := Run(t.Context(), s, nil)
		assert.ErrorContains(t, err, cause)
	}
}

func TestARunCanBeInterrupted(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Run(ctx, Scenario{Terrain: Field, Protocol: Posse, Members: 2}, func(float64) { cancel() })
	assert.ErrorIs(t, err, context.Canceled)
}
