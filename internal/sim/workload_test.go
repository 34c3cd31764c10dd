package sim

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// These check the workloads and their figures, on crews so small that any sound
// protocol does the work.

func few(workload Workload) Scenario {
	return Scenario{Terrain: Field, Protocol: Posse, Workload: workload, Members: 4, Seed: 1, Loss: channel.FieldLoss}
}

func simulate(t *testing.T, s Scenario) Result {
	t.Helper()
	r, err := Run(t.Context(), s, nil)
	require.NoError(t, err)
	return r
}

func TestARollCallSpreadsAndIsThenConfirmed(t *testing.T) {
	t.Parallel()
	s := few(RollCall)
	s.SOS = true
	r := simulate(t, s)
	assert.Len(t, r.Took, s.Members)
	assert.Equal(t, new(1.0), r.Held)
	assert.Positive(t, r.Spread)
	assert.Greater(t, r.Confirmed, r.Spread)
	assert.Less(t, r.Confirmed, time.Hour)
	assert.Len(t, r.Minutes, 60)
	assert.LessOrEqual(t, r.WorstFreshness, r.Freshness+1e-9)

	took, err := TimeSOS(t.Context(), s)
	require.NoError(t, err)
	assert.Equal(t, r.SOS, took)
	assert.Positive(t, took)
	assert.Less(t, took, 5*time.Minute)
}

func TestWorkThatNeverEndsRunsToItsLimit(t *testing.T) {
	t.Parallel()
	for limit, minutes := range map[time.Duration]int{time.Minute: 60, 70 * time.Minute: 70, 0: 180} {
		s := few(RollCall)
		s.Members, s.Loss, s.SOS, s.For = 2, 1, true, limit
		r := simulate(t, s)
		assert.Len(t, r.Minutes, minutes)
		assert.Equal(t, []time.Duration{Never, Never, Never}, []time.Duration{r.Spread, r.Confirmed, r.SOS})
		assert.Equal(t, new(0.0), r.Held)
	}
}

func TestStrangersAreSeenBeforeTheyAreNamed(t *testing.T) {
	t.Parallel()
	r, err := newRun(few(Strangers))
	require.NoError(t, err)
	r.clock.RunUntil(20 * time.Minute)
	assert.Equal(t, 1.0, r.heldWithin(Never))
	assert.Less(t, r.tally.Series().Minutes()[0], 0.9, "they start with empty maps")

	// The same crew again, with no word of the fixes of those who are named.
	s := few(Strangers)
	p := s.world().posse(0)
	tally := channel.NewTally(p.clock, s.Members, s.window())
	p.scoreUnnamed(tally)
	require.NoError(t, p.start())
	p.clock.RunUntil(20 * time.Minute)
	assert.Greater(t, tally.Series().Worst(5), 0.9)
}

func TestABacklogIsOutOfRangeUntilTheStart(t *testing.T) {
	t.Parallel()
	s := few(Backlog)
	s.Texts = 5
	r, err := newRun(s)
	require.NoError(t, err)
	r.clock.RunUntil(r.window.Start)
	assert.Zero(t, r.heldWithin(Never))
	assert.NotEqual(t, r.messages[0].author, r.newText.author)

	result := simulate(t, s)
	assert.Len(t, result.Took, s.Texts+1)
	assert.Less(t, result.Minutes[0], 1.0)
	assert.Less(t, result.NewText, 10*time.Minute)
	assert.GreaterOrEqual(t, result.Spread, 10*time.Minute+result.NewText)
	assert.Less(t, result.Spread, time.Hour)
}

func TestMeshtasticChatsAndConfirmsNothing(t *testing.T) {
	t.Parallel()
	s := few(Chat)
	s.Protocol = Meshtastic
	r := simulate(t, s)
	assert.Len(t, r.Took, 12)
	assert.Len(t, r.Minutes, 60)
	assert.Greater(t, *r.Timely, 0.5)
	assert.Equal(t, r.Held, r.Timely)
	assert.Equal(t, Never, r.Confirmed)
}

func TestTimesScaleWithAirtime(t *testing.T) {
	t.Parallel()
	s := few(RollCall)
	s.Radio = channel.FieldRadio
	s.Radio.BandwidthHz *= 2
	assert.Equal(t, 30*time.Minute, s.Scaled(time.Hour))
	for _, s.Protocol = range []Protocol{Posse, Meshtastic} {
		r := simulate(t, s)
		assert.InEpsilon(t, 60*s.Members, r.Beacons, 0.1, s.Protocol)
		assert.Len(t, r.Minutes, 60, s.Protocol)
	}
}

func TestTimelyLeavesOutAuthorsAndLatecomers(t *testing.T) {
	t.Parallel()
	m := newMessage(5, 0, time.Hour)
	m.hold(1, time.Hour+time.Minute)
	m.hold(2, time.Hour+6*time.Minute)
	m.hold(1, 2*time.Hour)
	l := ledger{messages: []*message{m}}
	assert.Equal(t, 0.25, l.heldWithin(5*time.Minute))
	assert.Equal(t, 0.5, l.heldWithin(Never))
	assert.Equal(t, Never, m.took())
}

func TestBadWorkIsRefused(t *testing.T) {
	for cause, s := range map[string]Scenario{
		"no workload":      {Protocol: Posse, Workload: "party"},
		"cannot run":       {Protocol: Meshtastic, Workload: Backlog},
		"has no SOS":       {Protocol: Flood, SOS: true},
		"only a backlog":   {Protocol: Posse, Workload: Chat, Texts: 5},
		"1 to 100000":      {Protocol: Posse, Workload: Backlog, Texts: -1},
		"cannot last":      {Protocol: Posse, For: -time.Hour},
		"spreading factor": {Protocol: Posse, Radio: meshcore.Settings{FrequencyHz: 869e6, BandwidthHz: 125e3}},
	} {
		s.Terrain, s.Members = Field, 5
		_, err := Run(t.Context(), s, nil)
		assert.ErrorContains(t, err, cause)
	}
}

func TestAPlanOfThirtyAreasCrossesTheFieldInHalfAnHour(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		r := simulate(t, Scenario{Terrain: Field, Protocol: Posse, Members: 12, Seed: seed + 1, Loss: channel.FieldLoss, Workload: Plan, For: time.Hour})
		assert.Len(t, r.Took, 30)
		assert.Positive(t, r.Spread)
		assert.Less(t, r.Spread, 30*time.Minute)
		assert.GreaterOrEqual(t, r.Freshness, 0.95)
	}
}
