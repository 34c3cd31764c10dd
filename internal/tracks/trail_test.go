package tracks

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/beacons"
)

func trail(t testing.TB, db *DB, key string, v View) [][]beacons.Fix {
	t.Helper()
	segments, err := db.Trail(t.Context(), key, v)
	require.NoError(t, err)
	return segments
}

func TestTrailsAreThinAndSplitOnlyAtGaps(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	morning, noon := walk(0, 10*time.Second, 360), walk(2*time.Hour, 10*time.Second, 180)
	record(t, db, "a", slices.Concat(noon, morning)...)
	record(t, db, "yesterday", walker(-24*time.Hour))
	assert.Empty(t, trail(t, db, "yesterday", View{Since: ten}))
	trail := func(since time.Time, maxPoints int) [][]beacons.Fix {
		return trail(t, db, "a", View{Since: since, MaxPoints: maxPoints})
	}

	// The points of so thin a trail are over five minutes apart, and still joined.
	got := trail(ten, 12)
	require.Len(t, got, 2)
	assert.InDelta(t, 11, len(got[0])+len(got[1]), 1)
	for i, want := range [][]beacons.Fix{morning, noon} {
		assert.Subset(t, want, got[i])
		assert.Equal(t, want[0], got[i][0])
		assert.Equal(t, want[len(want)-1], got[i][len(got[i])-1])
	}

	since := ten.Add(2*time.Hour + 7*time.Minute)
	got = trail(since, 100)
	require.Len(t, got, 1)
	assert.WithinRange(t, got[0][0].Time, since, since.Add(time.Minute))

	record(t, db, "a", walk(time.Hour, time.Minute, 60)...)
	assert.Len(t, trail(ten, 12), 1, "late points close the gap")
}

func TestThinNeverJoinsSegmentsOrOverspends(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var rows []row
		var segment []int
		n := 0
		for i, step := range rapid.SliceOfN(rapid.Int64Range(-2, 9), 1, 80).Draw(t, "steps") {
			r := row{at: int64(i), lat: 1 + step*step, lon: 1}
			if step == -2 {
				r.flags = flagBreak
				n++
			}
			rows, segment = append(rows, r), append(segment, n)
		}
		budget := rapid.IntRange(2, 20).Draw(t, "budget")
		kept := thin(rows, budget)
		require.LessOrEqual(t, len(kept), budget)
		require.Equal(t, rows[len(rows)-1], kept[len(kept)-1])
		for i, r := range kept[1:] {
			require.Equal(t, segment[kept[i].at] != segment[r.at], r.flags == flagBreak)
		}
	})
}

var benchTracks = flag.Int("tracks", 200, "how many tracks BenchmarkTrails records")

// BenchmarkTrails draws a day of tracks with a fix every 10 s, against reading their points.
func BenchmarkTrails(b *testing.B) {
	db, day := open(b, ""), walk(0, 10*time.Second, 8640)
	for i := range *benchTracks {
		record(b, db, fmt.Sprint(i), day...)
	}
	start := time.Now()
	for i := range *benchTracks {
		for _, err := range db.Points(b.Context(), fmt.Sprint(i)) {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
	baseline := time.Since(start)
	for b.Loop() {
		for i := range *benchTracks {
			require.NotEmpty(b, trail(b, db, fmt.Sprint(i), View{Since: ten, MaxPoints: 300}))
		}
	}
	b.ReportMetric(float64(baseline)*float64(b.N)/float64(b.Elapsed()), "x-faster-than-points")
}
