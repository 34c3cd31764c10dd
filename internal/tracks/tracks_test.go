package tracks

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

var ten = time.Date(2026, 5, 28, 10, 0, 0, 0, time.UTC)

func open(t testing.TB, path string) *DB {
	t.Helper()
	db, err := Open(cmp.Or(path, filepath.Join(t.TempDir(), "tracks.db")))
	require.NoError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// walker is where someone going north-east at about 1 m/s is, some time after ten.
func walker(after time.Duration) beacons.Fix {
	moved := float64(after.Milliseconds() / 10)
	return beacons.Fix{
		Position: beacons.Position{Lat: (465500000 + moved) / perDegree, Lon: (79800000 + moved) / perDegree},
		Time:     ten.Add(after),
	}
}

func walk(from, step time.Duration, n int) (fixes []beacons.Fix) {
	for i := range n {
		fixes = append(fixes, walker(from+time.Duration(i)*step))
	}
	return fixes
}

// commit writes fixes in one batch, with Batch.Record or Batch.Hear.
func commit(t testing.TB, db *DB, add func(*Batch, string, beacons.Fix) error, key string, fixes ...beacons.Fix) {
	t.Helper()
	var b Batch
	for _, fix := range fixes {
		require.NoError(t, add(&b, key, fix))
	}
	require.NoError(t, db.Write(t.Context(), &b))
	require.Zero(t, b.Len())
}

func record(t testing.TB, db *DB, key string, fixes ...beacons.Fix) {
	t.Helper()
	commit(t, db, (*Batch).Record, key, fixes...)
}

func points(t testing.TB, db *DB, key string) []Point {
	t.Helper()
	all, err := collect(db.Points(t.Context(), key))
	require.NoError(t, err)
	return all
}

func fixes(t testing.TB, db *DB, key string) (all []beacons.Fix) {
	t.Helper()
	for _, p := range points(t, db, key) {
		all = append(all, p.Fix)
	}
	return all
}

// share moves all that from has not shared into to, and counts the stretches.
func share(t testing.TB, from, to *DB) (n int) {
	t.Helper()
	for {
		stretches, err := from.Cut(t.Context())
		require.NoError(t, err)
		if len(stretches) == 0 {
			return n
		}
		var b Batch
		for _, s := range stretches {
			require.NoError(t, b.Apply(s.Key, s.Data))
		}
		require.NoError(t, to.Write(t.Context(), &b))
		require.NoError(t, from.MarkShared(t.Context(), stretches...))
		n += len(stretches)
	}
}

func TestLatePointsLandInOrderWithTheirOwnDetail(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	at := func(minute int) beacons.Fix {
		fix := walker(time.Duration(minute) * time.Minute)
		fix.BatteryPct = new(float64(90 - minute))
		return fix
	}
	for _, minute := range []int{30, 0, 31, 1, 30} {
		record(t, db, "a", at(minute))
	}
	assert.Equal(t, []beacons.Fix{at(0), at(1), at(30), at(31)}, fixes(t, db, "a"))
	assert.Empty(t, points(t, db, "nobody"))
}

func TestStandInGivesWayInEitherOrder(t *testing.T) {
	t.Parallel()
	precise, other := walker(1999*time.Millisecond), walker(2*time.Second)
	coarse := precise
	coarse.Lat += 0.00001
	hear := func(db *DB) { commit(t, db, (*Batch).Hear, "a", coarse, other, other) }
	for _, arrive := range []func(*DB){
		func(db *DB) { record(t, db, "a", precise) },
		func(db *DB) {
			author := open(t, "")
			record(t, author, "a", precise)
			share(t, author, db)
		},
	} {
		for _, order := range [][]func(*DB){{hear, arrive, hear}, {arrive, hear}} {
			db := open(t, "")
			for _, step := range order {
				step(db)
			}
			assert.Equal(t, []beacons.Fix{precise, other}, fixes(t, db, "a"))
		}
	}
}

func TestOnlyOurOwnPointsAreShared(t *testing.T) {
	t.Parallel()
	a, b := open(t, ""), open(t, "")
	commit(t, a, (*Batch).Hear, "c", walker(0))
	record(t, a, "a", walker(0))
	assert.Equal(t, 1, share(t, a, b))
	assert.Zero(t, share(t, b, a))
	record(t, a, "a", walker(0))
	assert.Zero(t, share(t, a, b), "a repeat is not news")
	keys, err := b.Keys(t.Context())
	require.NoError(t, err)
	assert.Equal(t, []string{"a"}, keys)
}

func TestLongTrackCrossesInSeveralStretches(t *testing.T) {
	t.Parallel()
	a, b := open(t, ""), open(t, "")
	want := walk(0, 1010*time.Millisecond, 1000)
	for i := range want {
		v := float64(i%2) * 100.125 // jumpy, to fill stretches with few points
		want[i].Detail = beacons.Detail{AltitudeM: new(-v), SpeedMPS: &v, CourseDeg: &v, AccuracyM: &v, BatteryPct: &v}
	}
	record(t, a, "a", want...)
	assert.Equal(t, 2, share(t, a, b))
	assert.Equal(t, want, fixes(t, b, "a"))
}

func TestCrashBeforeMarkingRepeatsTheSameStretch(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "tracks.db")
	db := open(t, path)
	record(t, db, "a", walk(0, 2*time.Second, 3)...)
	before, err := db.Cut(t.Context())
	require.NoError(t, err)
	require.Len(t, before, 1)
	assert.Equal(t, ten.Add(4*time.Second), before[0].Newest)
	require.NoError(t, db.Close())

	db = open(t, path)
	record(t, db, "a", walker(time.Second))
	after, err := db.Cut(t.Context())
	require.NoError(t, err)
	require.Len(t, after, 2)
	assert.Equal(t, before[0], after[0])
	late, err := decode(nil, after[1].Data)
	require.NoError(t, err)
	assert.Len(t, late, 1)
}

func TestCursorAndPointsCommitTogether(t *testing.T) {
	t.Parallel()
	db := open(t, "")
	var b Batch
	require.NoError(t, b.Apply("a", exampleStretch))
	require.Error(t, b.Apply("a", exampleStretch[:len(exampleStretch)-1]))
	b.SetCursor(math.MaxUint64)
	expect := func(cursor uint64, n int) {
		got, err := db.Cursor(t.Context())
		require.NoError(t, err)
		assert.Equal(t, cursor, got)
		assert.Len(t, points(t, db, "a"), n)
	}

	// Fail the last step of the write.
	_, err := db.sql.Exec(`CREATE TRIGGER full BEFORE INSERT ON sketches BEGIN SELECT raise(ABORT, 'disk full'); END`)
	require.NoError(t, err)
	require.ErrorContains(t, db.Write(t.Context(), &b), "disk full")
	expect(0, 0)

	_, err = db.sql.Exec(`DROP TRIGGER full`)
	require.NoError(t, err)
	again := b
	require.NoError(t, db.Write(t.Context(), &b))
	require.NoError(t, db.Write(t.Context(), &again))
	expect(math.MaxUint64, 2)
}

func TestBadFixes(t *testing.T) {
	t.Parallel()
	var b Batch
	assert.ErrorContains(t, b.Record("a", beacons.Fix{Time: ten}), "0,0")
	assert.ErrorContains(t, b.Hear("a", beacons.Fix{Position: walker(0).Position}), "no time")
	assert.ErrorContains(t, b.Record("a", beacons.Fix{Position: walker(0).Position, Time: ten.AddDate(9000, 0, 0)}), "9999")
	assert.Zero(t, b.Len())

	db, fix := open(t, ""), walker(0)
	fix.AltitudeM, fix.SpeedMPS = new(math.NaN()), new(1e300)
	record(t, db, "a", fix)
	assert.Equal(t, []beacons.Fix{walker(0)}, fixes(t, db, "a"))
}

// handedIn heads south, against the order of positions, with every oddity of real files.
func handedIn() []Point {
	at := func(lat float64, t time.Time, begins bool) Point {
		return Point{beacons.Fix{Position: beacons.Position{Lat: lat, Lon: 7}, Time: t}, begins}
	}
	var none time.Time
	return []Point{
		at(46.9, none, true), at(46.8, ten, false), at(46.7, ten, false), at(46.7, ten, false),
		at(46.6, none, false), at(46.5, ten.Add(time.Second), true), at(46.4, ten.Add(time.Hour), false),
	}
}

// take imports a file of one track under one key.
func take(t testing.TB, db *DB, key string, file []Point) (added int, err error) {
	counts, err := db.Import(t.Context(), []string{key}, slices.Values(file))
	return counts[key], err
}

func TestImportKeepsEveryPointOnce(t *testing.T) {
	t.Parallel()
	db, peer, file := open(t, ""), open(t, ""), handedIn()
	for _, step := range []struct{ points, added int }{{5, 5}, {7, 2}, {7, 0}} {
		added, err := take(t, db, "unit", file[:step.points])
		require.NoError(t, err)
		assert.Equal(t, step.added, added)
	}
	assert.Equal(t, file, points(t, db, "unit"))
	share(t, db, peer)
	assert.Equal(t, file, points(t, peer, "unit"))
}

func TestUntimedFilesDoNotInterleave(t *testing.T) {
	t.Parallel()
	db, file := open(t, ""), handedIn()
	for i := range file {
		file[i].Time = time.Time{}
	}
	one, two := file[:5], file[5:]
	for _, f := range [][]Point{one, two, one} {
		_, err := take(t, db, "unit", f)
		require.NoError(t, err)
	}
	assert.Contains(t, [][]Point{file, slices.Concat(two, one)}, points(t, db, "unit"))
}

func TestImportIsWholeOrNothing(t *testing.T) {
	t.Parallel()
	db, file := open(t, ""), handedIn()
	file[5].Lat = 91
	_, err := take(t, db, "unit", file)
	require.ErrorContains(t, err, "point 6: latitude 91")
	_, err = take(t, db, "unit", make([]Point, MaxImportPoints+1))
	require.ErrorContains(t, err, "the limit is 500000")
	keys, err := db.Keys(t.Context())
	require.NoError(t, err)
	assert.Empty(t, keys)
}

func TestStalledReaderDoesNotHoldUpWrites(t *testing.T) {
	t.Parallel()
	db, read := open(t, ""), 0
	record(t, db, "a", walk(0, time.Second, 2)...)
	for _, err := range db.Points(t.Context(), "a") {
		require.NoError(t, err)
		read++
		record(t, db, "a", walker(time.Duration(read)*time.Hour))
	}
	assert.Equal(t, 2, read)
	assert.Len(t, points(t, db, "a"), 4)
}

func TestGap(t *testing.T) {
	t.Parallel()
	start := Point{Fix: walker(0)}
	moved := func(after time.Duration, degrees float64) Point {
		p := start
		p.Time, p.Lat = ten.Add(after), p.Lat+degrees
		return p
	}
	assert.False(t, Rule{}.Gap(start, moved(5*time.Minute, 0.003)), "a slow beacon")
	assert.True(t, Rule{}.Gap(start, moved(5*time.Minute+time.Second, 0)), "silence")
	assert.False(t, Rule{}.Gap(start, moved(time.Minute, 0.04)), "a helicopter")
	assert.True(t, Rule{}.Gap(start, moved(time.Minute, 0.1)), "a jump")
	assert.False(t, Rule{}.Gap(start, moved(0, 0.001)), "a repeated time")
	assert.False(t, Rule{}.Gap(Point{}, start), "no time")
	assert.True(t, Rule{}.Gap(start, Point{Fix: start.Fix, Break: true}), "a new segment")
}
