package replay

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestWindowAgainstASet(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var w Window
		var top uint64
		seen := map[uint64]bool{}
		base := rapid.SampledFrom([]uint64{0, math.MaxUint64 - 4*windowLen}).Draw(t, "base")
		for range 100 {
			c := base + windowLen*rapid.Uint64Range(0, 3).Draw(t, "lap") + rapid.Uint64Range(0, 70).Draw(t, "step")
			top = max(top, c)
			want := !seen[c] && top-c < windowLen
			require.Equal(t, want, w.Admit(c), "counter %d", c)
			seen[c] = true
		}
	})
}
