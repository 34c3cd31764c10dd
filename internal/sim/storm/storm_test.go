package storm

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const defaultSeeds = 28

var (
	seeds = flag.Uint64("seeds", defaultSeeds, "how many storms to run")
	first = flag.Uint64("first", 1, "the first seed")
	led   = flag.Bool("led", false, "run only the seeds that have leads")
	trace = flag.Bool("trace", false, "print every event")
)

func TestStorms(t *testing.T) {
	const lanes = 8
	var mu sync.Mutex
	storms := tally{} // in how many each thing happened
	t.Cleanup(func() {
		t.Logf("of %d storms: %v", *seeds, storms)
		if *first == 1 && *seeds >= defaultSeeds {
			for _, e := range []event{removals, operations, joins, lateTexts} {
				assert.Positive(t, storms[e], "storms with %s", e)
			}
		}
		assert.LessOrEqual(t, storms[tooFarBehind], 1+int(*seeds)/50, "storms with %s", tooFarBehind)
	})
	for lane := range uint64(lanes) {
		t.Run(fmt.Sprint(lane), func(t *testing.T) {
			t.Parallel()
			for seed := *first + lane; seed < *first+*seeds; seed += lanes {
				if *led && !isLed(seed) {
					continue
				}
				w := newWorld(seed, nil)
				if *trace {
					w = newWorld(seed, os.Stdout)
				}
				if err := w.run(); err != nil {
					t.Errorf("-first %d -seeds 1 -trace: %v", seed, err)
				}
				mu.Lock()
				for e := range w.tally {
					storms[e]++
				}
				mu.Unlock()
			}
		})
	}
}

func TestStormsWithRareEvents(t *testing.T) {
	t.Parallel()
	assert.NoError(t, Run(2075, nil), "a crash between a phone's fix and its beacon")
	assert.NoError(t, Run(2282, nil), "a straggler whose one neighbour overhears a budget's worth of replies")
}

func TestASeedReplaysExactly(t *testing.T) {
	t.Parallel()
	for _, seed := range []uint64{3, 4} {
		var a, b bytes.Buffer
		require.NoError(t, Run(seed, &a))
		require.NoError(t, Run(seed, &b))
		require.NotZero(t, a.Len())
		require.True(t, bytes.Equal(a.Bytes(), b.Bytes()))
	}
}
