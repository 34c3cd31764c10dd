package channel

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWithinCountsTransmissionsInEachDirection(t *testing.T) {
	t.Parallel()
	chain := Graph(5, [2]int{0, 1}, [2]int{1, 2}, [2]int{2, 3}, [2]int{3, 4})
	assert.True(t, chain.within(4))
	assert.False(t, chain.within(3))
	chain.SNR[4][3] = math.Inf(-1)
	assert.False(t, chain.within(10))
}

func TestFieldIsConnectedAndRepeats(t *testing.T) {
	t.Parallel()
	for _, members := range []int{1, 2, 5, 12} {
		for seed := range uint64(20) {
			layout := Field(members, seed)
			require.True(t, layout.Links.within(4))
			require.Equal(t, layout, Field(members, seed))
			require.NotEqual(t, layout.Places, Field(members, seed+1).Places)
		}
	}
}

func TestFieldOffsetsAreGaussianAndOneWay(t *testing.T) {
	t.Parallel()
	layout := Field(100, 1)
	offset := func(from, to int) float64 {
		a, b := layout.Places[from], layout.Places[to]
		return layout.Links.SNR[from][to] + 10 + 44.9*math.Log10(math.Hypot(a.X-b.X, a.Y-b.Y))
	}
	var n, sum, squares, products float64
	for from, p := range layout.Places {
		assert.InDelta(t, 1, p.X, 1)
		assert.InDelta(t, 1, p.Y, 1)
		for to := range from {
			there, back := offset(from, to), offset(to, from)
			n, sum, squares, products = n+1, sum+there, squares+there*there, products+there*back
		}
	}
	assert.InDelta(t, 0, sum/n, 0.2)
	assert.InDelta(t, 3, math.Sqrt(squares/n), 0.2)
	assert.InDelta(t, 0, products/squares, 0.05, "correlation of the two directions")
}

func TestRepeatersLeaveTheMembersAlone(t *testing.T) {
	t.Parallel()
	plain := Field(12, 1)
	with := plain.WithRepeaters()
	assert.Equal(t, plain.Places, with.Places[:12])
	assert.ElementsMatch(t, []Place{{0.5, 0.5}, {0.5, 1.5}, {1.5, 0.5}, {1.5, 1.5}}, with.Places[12:])
	for from := range 12 {
		assert.Equal(t, plain.Links.SNR[from], with.Links.SNR[from][:12])
	}
}
