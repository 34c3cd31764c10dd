package sim

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/internal/sim/channel"
)

// The bench measures these workloads on many seeds. One seed shows a collapse.
func TestTheMapStaysFreshUnderLoad(t *testing.T) {
	t.Parallel()
	for workload, members := range map[Workload]int{RollCall: 30, Strangers: 30, Backlog: 12} {
		t.Run(string(workload), func(t *testing.T) {
			t.Parallel()
			r := simulate(t, Scenario{Terrain: Field, Protocol: Posse, Workload: workload, Members: members, Seed: 1, Loss: channel.FieldLoss, SOS: true})
			assert.Greater(t, r.WorstFreshness, 0.85)
			assert.Less(t, r.SOS, 2*time.Minute)
			assert.Equal(t, new(1.0), r.Held)
		})
	}
}

func TestThirtyFollowAHandoverInTenMinutesAndAreFreshFiveLater(t *testing.T) {
	t.Parallel()
	for _, workload := range []Workload{Removal, NewOperation} {
		t.Run(string(workload), func(t *testing.T) {
			t.Parallel()
			r := simulate(t, Scenario{Terrain: Field, Protocol: Posse, Workload: workload, Members: 30, Seed: 1, Loss: channel.FieldLoss, SOS: true})
			require.Less(t, r.Spread, 10*time.Minute)
			assert.Greater(t, r.Minutes[r.Spread/time.Minute+5], 0.95)
			assert.NotEqual(t, Never, r.Confirmed)
			assert.Less(t, r.SOS, 2*time.Minute)
		})
	}
}
