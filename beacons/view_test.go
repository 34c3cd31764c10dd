package beacons_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/beacons"
)

func TestAViewHoldsTheFreshestWhateverTheOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const base = math.MaxUint32 - 10 // so that the ts wraps
		var view beacons.View
		freshest := map[beacons.Source]int{}
		for range rapid.IntRange(0, 50).Draw(t, "beacons") {
			source, n := beacons.Source(rapid.IntRange(0, 4).Draw(t, "source")), rapid.IntRange(1, 20).Draw(t, "n")
			require.Equal(t, n > freshest[source], view.Accept(beacons.Beacon{Source: source, TS: base + beacons.TS(n)}))
			freshest[source] = max(freshest[source], n)
		}
		var want []beacons.Beacon
		for _, source := range slices.Sorted(maps.Keys(freshest)) {
			want = append(want, beacons.Beacon{Source: source, TS: base + beacons.TS(freshest[source])})
		}
		require.Equal(t, want, slices.Collect(view.All()))
	})
}

func TestForget(t *testing.T) {
	var view beacons.View
	view.Accept(beacons.Beacon{Source: 1, TS: noon})
	view.Accept(beacons.Beacon{Source: 2, TS: noon})
	for b := range view.All() {
		assert.EqualValues(t, 1, b.Source)
		view.Forget(2)
	}
	_, held := view.Get(2)
	assert.False(t, held)
	assert.True(t, view.Accept(beacons.Beacon{Source: 2, TS: noon - 1}))
}
