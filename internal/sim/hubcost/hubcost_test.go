package hubcost

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCostsStayWithinTheirLimits(t *testing.T) {
	t.Parallel()
	for _, s := range []Scenario{
		{Members: 10},
		{Members: 40},
		{Members: 40, NoMail: true},
		{Members: 40, History: 500},
		{Members: 40, Latency: 300 * time.Millisecond},
	} {
		t.Run(fmt.Sprintf("%+v", s), func(t *testing.T) {
			t.Parallel()
			costs, err := Run(s)
			require.NoError(t, err)
			t.Logf("%+v", costs)
			assert.LessOrEqual(t, costs.Text, 3000*s.Members)
			assert.LessOrEqual(t, costs.Join, 10_000_000)
			assert.LessOrEqual(t, costs.HubRestart, 4_000_000)
			assert.LessOrEqual(t, costs.MemberRestart, 300_000)
		})
	}
}

// A hub that takes minutes to forward what a crowd sends as it joins is sent more than a quick
// one, since much is out of date when it arrives. But it must not be sent ever more.
func TestASlowHubCatchesUp(t *testing.T) {
	t.Parallel()
	slow, err := Run(Scenario{Members: 40, Rate: 120_000})
	require.NoError(t, err)
	slower, err := Run(Scenario{Members: 40, Rate: 30_000})
	require.NoError(t, err)
	t.Logf("%+v, %+v", slow, slower)
	assert.Less(t, slower.Join, slow.Join*3/2)
	assert.Less(t, slower.Text, 3000*40)
}

func TestBeaconsLeaveAnIdleMemberRoomForKeepAlives(t *testing.T) {
	t.Parallel()
	hourly, err := Idle(Scenario{Members: 10})
	require.NoError(t, err)
	t.Log(hourly)
	assert.Less(t, hourly, 500_000)
	assert.Greater(t, hourly, 10*60*gossipBytes)
}
