package storm

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

var (
	seeds = flag.Uint64("seeds", 12, "how many storms to run")
	first = flag.Uint64("first", 1, "the first seed")
	trace = flag.Bool("trace", false, "print every event")
)

func TestStorms(t *testing.T) {
	const lanes = 8
	for lane := range uint64(lanes) {
		t.Run(fmt.Sprint(lane), func(t *testing.T) {
			t.Parallel()
			for seed := *first + lane; seed < *first+*seeds; seed += lanes {
				w := newWorld(seed, nil)
				if *trace {
					w = newWorld(seed, os.Stdout)
				}
				if err := w.run(); err != nil {
					t.Errorf("-first %d -seeds 1 -trace: %v", seed, err)
				}
			}
		})
	}
}

func TestASeedReplaysExactly(t *testing.T) {
	t.Parallel()
	var a, b bytes.Buffer
	require.NoError(t, Run(3, &a))
	require.NoError(t, Run(3, &b))
	require.NotZero(t, a.Len())
	require.True(t, bytes.Equal(a.Bytes(), b.Bytes()))
}
