package tracks

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/sweep"
)

// field is an area about 500 m square, whose south-west corner is where the walker begins.
func field(id string, tracks ...Track) Assignment {
	corners := []beacons.Position{{Lat: 46.55, Lon: 7.98}, {Lat: 46.5545, Lon: 7.98}, {Lat: 46.5545, Lon: 7.9865}, {Lat: 46.55, Lon: 7.9865}}
	return Assignment{id, sweep.Shape{Points: corners, Area: true, WidthM: 20}, tracks}
}

func sweepsAt(t testing.TB, db *DB, now time.Time, span Span, unwritten Batch, all ...Assignment) []Sweep {
	t.Helper()
	sweeps, err := db.Sweeps(t.Context(), all, span, now, func() Batch { return unwritten })
	require.NoError(t, err)
	return sweeps
}

// ends gives the first and last place of each line.
func ends(lines [][]beacons.Position) (all []beacons.Position) {
	for _, line := range lines {
		all = append(all, line[0], line[len(line)-1])
	}
	return all
}

func places(after ...time.Duration) (all []beacons.Position) {
	for _, d := range after {
		all = append(all, walker(d*time.Second).Position)
	}
	return all
}

func TestGapsAndPoorFixesSweepNothing(t *testing.T) {
	t.Parallel()
	db, poor := open(t, ""), walker(30*time.Second)
	poor.AccuracyM = new(500.0)
	record(t, db, "a", append(walk(0, 20*time.Second, 4), poor, walker(361*time.Second))...)
	for _, now := range []time.Time{ten, ten.Add(time.Hour)} {
		got := sweepsAt(t, db, now, Span{}, Batch{}, field("f", Track{Key: "a"}))[0]
		assert.Equal(t, places(0, 20, 40, 60, 361, 361), ends(got.Strips))
	}
}

// A sparse import is joined by its own pace, however little of it a span has.
func TestASpanKeepsAnImportsGaps(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	var file []Point
	for i, after := range []time.Duration{-4000, -3000, -2000, -1000, 0, 1, 2, 3, 4, 5, 400, 1400, 2400, 3400} {
		if file = append(file, Point{Fix: walker(after * time.Second)}); i == 7 {
			file[i].Time = time.Time{}
		}
	}
	_, err := db.Import(t.Context(), []string{"a"}, slices.Values(file))
	require.NoError(t, err)
	span := Span{ten, ten.Add(400 * time.Second)}
	want := places(0, 2, 4, 400) // The point with no time is cut, and not passed over.
	assert.Equal(t, want, ends(sweepsAt(t, db, ten, span, Batch{}, field("f", Track{"a", true}))[0].Strips))

	var drawn []beacons.Position
	for _, segment := range trail(t, db, "a", View{Since: span.From, Until: span.To, MaxPoints: 50, Imported: true}) {
		drawn = append(drawn, segment[0].Position, segment[len(segment)-1].Position)
	}
	assert.Equal(t, want, drawn)
}

func TestATrailEndsExactlyWithItsSpan(t *testing.T) {
	t.Parallel()
	db, fixes := open(t, ""), walk(0, time.Second, 1200)
	record(t, db, "a", fixes[:1190]...)
	for _, c := range [][2]int{{7, 9}, {7, 7}, {299, 300}, {13, 1013}, {1185, 1195}} {
		got := trail(t, db, "a", View{Since: fixes[c[0]].Time, Until: fixes[c[1]].Time, MaxPoints: 20, Unwritten: fixes[1190:]})
		require.Len(t, got, 1)
		assert.Equal(t, fixes[c[0]], got[0][0])
		assert.Equal(t, fixes[c[1]], got[0][len(got[0])-1])
	}
}

// Whatever arrives, and however late, the answer is that of a database which has it all written and remembers nothing.
func TestRememberedSweepsAreNeverStale(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	db, twin, now := open(t, ""), open(t, ""), ten
	all := []Assignment{field("one", Track{Key: "a"}), field("both", Track{Key: "a"}, Track{Key: "b"})}
	spans := []Span{{}, {From: ten.Add(10 * time.Minute)}, {To: ten.Add(30 * time.Minute)}}
	var unwritten Batch
	for step := range 80 {
		now = now.Add(time.Duration(1+100*random.IntN(2)) * time.Second) // No two fixes share a second.
		fix := beacons.Fix{Position: beacons.Position{Lat: 46.55 + 0.0045*random.Float64(), Lon: 7.98 + 0.0065*random.Float64()}, Time: now}
		if step%4 == 0 {
			fix.Time = now.Add(-time.Duration(random.IntN(30)) * 100 * time.Second)
		}
		key, add := []string{"a", "b"}[random.IntN(2)], []func(*Batch, string, beacons.Fix) error{(*Batch).Record, (*Batch).Hear}[random.IntN(2)]
		require.NoError(t, add(&unwritten, key, fix))
		commit(t, twin, add, key, fix)
		if random.IntN(3) == 0 {
			require.NoError(t, db.Write(t.Context(), &unwritten))
		}
		if step%25 == 24 {
			all[0].Tracks, all[1].Tracks = all[1].Tracks, all[0].Tracks
		}
		span := spans[max(0, random.IntN(5)-2)]
		twin.tallies.kept = nil
		want, got := sweepsAt(t, twin, time.Time{}, span, Batch{}, all...), sweepsAt(t, db, now, span, unwritten, all...)
		for i := range all {
			require.InDelta(t, want[i].Share, got[i].Share, 1e-9, "step %d", step)
		}
	}
	assert.Greater(t, sweepsAt(t, db, now, Span{}, unwritten, all...)[0].Share, 0.1)
}

func TestAnUnwrittenBeaconGivesWayToAPrecisePoint(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	record(t, db, "a", walker(time.Second/2))
	var unwritten Batch
	require.NoError(t, unwritten.Hear("a", walker(0)))
	got := sweepsAt(t, db, ten, Span{}, unwritten, field("f", Track{Key: "a"}))[0]
	assert.Equal(t, [][]beacons.Position{{walker(time.Second / 2).Position}}, got.Strips)
}

func TestWhatHasSettledIsNotReadAgain(t *testing.T) {
	t.Parallel()
	db, now, f := open(t, ""), ten.Add(time.Hour), field("f", Track{Key: "a"})
	record(t, db, "a", walk(0, time.Minute, 60)...)
	want := sweepsAt(t, db, now, Span{}, Batch{}, f)
	require.NotEmpty(t, want[0].Strips)
	_, err := db.sql.Exec(`DELETE FROM points`)
	require.NoError(t, err)
	record(t, db, "a", walker(time.Hour))
	assert.Equal(t, want, sweepsAt(t, db, now, Span{}, Batch{}, f))

	for i := range keptPeriods {
		sweepsAt(t, db, now, Span{From: ten.Add(time.Duration(i) * time.Second)}, Batch{}, f)
	}
	assert.Len(t, db.tallies.kept, keptPeriods)
	assert.Empty(t, sweepsAt(t, db, now, Span{}, Batch{}, f)[0].Strips, "the oldest is forgotten")
}

// BenchmarkSweeps has two people an area wander in it all day, with a fix every 5 s. Each has a new fix
// before each answer. The baseline is reading their points.
func BenchmarkSweeps(b *testing.B) {
	const step, fixes = 5 * time.Second, 17_280
	db, random := open(b, ""), rand.New(rand.NewPCG(1, 2))
	var all []Assignment
	for i := range *benchTracks {
		if i%2 == 0 {
			all = append(all, field(fmt.Sprint(i)))
		}
		all[i/2].Tracks = append(all[i/2].Tracks, Track{Key: fmt.Sprint(i)})
		day, north, east, course := walk(0, step, fixes), 0.0, 0.0, 0.0
		for j := range day {
			course += 0.3 * random.NormFloat64()
			north, east = north+2*math.Cos(course), east+2*math.Sin(course)
			day[j].Lat = 46.55 + (math.Abs(math.Remainder(north, 1000))+random.NormFloat64())*9e-6
			day[j].Lon = 7.98 + (math.Abs(math.Remainder(east, 1000))+random.NormFloat64())*13e-6
		}
		record(b, db, fmt.Sprint(i), day...)
	}
	now, start := ten.Add(fixes*step), time.Now()
	for i := range *benchTracks {
		points(b, db, fmt.Sprint(i))
	}
	baseline := time.Since(start)
	sweepsAt(b, db, now, Span{}, Batch{}, all...)
	first := time.Since(start) - baseline
	var drawn int
	for b.Loop() {
		var unwritten Batch
		now, drawn = now.Add(step), 0
		for i := range *benchTracks {
			require.NoError(b, unwritten.Hear(fmt.Sprint(i), beacons.Fix{Position: all[0].Points[0], Time: now}))
		}
		for _, s := range sweepsAt(b, db, now, Span{}, unwritten, all...) {
			for _, strip := range s.Strips {
				drawn += len(strip)
			}
		}
	}
	b.ReportMetric(float64(baseline)*float64(b.N)/float64(b.Elapsed()), "x-faster-than-points")
	b.ReportMetric(float64(first)/float64(baseline), "first-x-points")
	b.ReportMetric(float64(drawn), "strip-points")
}
