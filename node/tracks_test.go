package node

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

func fixTime(n *Node, who string) time.Time {
	if fix := person(n, who).Fix; fix != nil {
		return fix.Time.UTC()
	}
	return time.Time{}
}

func TestLateFixesJoinTheTrackAndLeaveTheMarker(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo, kid, ten := beside(t, ana, "Bo"), addTracker(t, ana, "Kid"), now().Add(-time.Hour)
	at := func(minute int) time.Time { return ten.Add(time.Duration(minute) * time.Minute) }
	for _, step := range []struct{ minute, shown int }{{30, 30}, {0, 30}, {31, 31}, {1, 31}} {
		fix := fixAt(46+float64(step.minute)/1000, at(step.minute))
		fix.BatteryPct = new(float64(90 - step.minute))
		require.NoError(t, ana.ReportTracker(t.Context(), kid.ID, fix))
		assert.Equal(t, at(step.shown), fixTime(ana, "Kid"))
	}
	eventually(t, "Bo has the track", func() bool { return len(points(t, bo, "Kid")) == 4 && fixTime(bo, "Kid").Equal(at(31)) })
	for i, minute := range []int{0, 1, 30, 31} {
		p := points(t, bo, "Kid")[i]
		assert.Equal(t, at(minute), p.Time)
		assert.Equal(t, new(float64(90-minute)), p.BatteryPct)
	}
}

func TestRadioCarriesThePresentAndIPTheBacklog(t *testing.T) {
	t.Parallel()
	const count = 500
	ana, last := alone(t), now()
	for i := range count {
		require.NoError(t, ana.Report(fixAt(46.0000037+float64(i)/1e5, last.Add(time.Duration(i+1-count)*time.Second))))
	}
	require.NoError(t, ana.Close())

	a, b := radios(t)
	bo := start(t, Config{Dir: join(t, "Bo", ana.cfg.Dir), Radio: b})
	ana = start(t, Config{Dir: ana.cfg.Dir, Radio: a})
	eventually(t, "Bo sees Ana", func() bool { return person(bo, "Ana").Fix != nil })
	assert.Equal(t, last, fixTime(bo, "Ana"))
	heard, want := points(t, bo, "Ana"), points(t, ana, "Ana")
	require.Len(t, heard, 1)
	require.Len(t, want, count)
	require.NotEqual(t, want[count-1].Position, heard[0].Position, "a beacon is coarse")

	require.NoError(t, ana.Close())
	start(t, Config{Dir: ana.cfg.Dir, Peers: bo.Status().Addrs})
	eventually(t, "the track fills in", func() bool { return len(points(t, bo, "Ana")) >= count })
	assert.Equal(t, want, points(t, bo, "Ana"), "the precise point takes the beacon's place")
}

func TestEchoesLeaveOurFixAlone(t *testing.T) {
	t.Parallel()
	a, b := radios(t)
	ana, fix := start(t, Config{Dir: join(t, "Ana", ""), Radio: a}), fixAt(46.0000037, now())
	require.NoError(t, ana.Fix(t.Context(), fix))
	bo := start(t, Config{Dir: join(t, "Bo", ana.cfg.Dir), Radio: b, Peers: ana.Status().Addrs})
	eventually(t, "Bo has the precise point", func() bool {
		all := points(t, bo, "Ana")
		return len(all) == 1 && all[0].Position == fix.Position && person(bo, "Ana").Fix != nil
	})

	// A newcomer is told the whole view, and so Ana is told of herself, on both links.
	require.NoError(t, ana.Close())
	ana = start(t, Config{Dir: ana.cfg.Dir, Radio: a, Peers: bo.Status().Addrs})
	eventually(t, "both links have carried for a while", func() bool {
		s := ana.Status()
		return s.IP.FramesIn > 3 && s.Radio.Stats.Received > 3
	})
	assert.Equal(t, fix.Position, ana.Who()[0].Fix.Position)
	assert.Zero(t, ana.Status().Clashes)
	assert.Equal(t, []Point{{Fix: fix}}, points(t, ana, "Ana"))
	assert.Equal(t, []Point{{Fix: fix}}, points(t, bo, "Ana"))
}

func TestImportWhileStoppedReachesTheCrew(t *testing.T) {
	t.Parallel()
	walk := []Point{{Fix: fixAt(46, time.Date(2015, 6, 1, 9, 0, 0, 0, time.UTC)), Break: true}, {Fix: fixAt(46.0001, time.Time{})}}
	stopped := open(t, Config{Dir: join(t, "Ana", ""), Offline: true})
	for _, want := range []int{2, 0} {
		added, err := stopped.Import(t.Context(), "Team 2", walk)
		require.NoError(t, err)
		assert.Equal(t, want, added)
	}
	require.NoError(t, stopped.Close())

	bo := beside(t, start(t, Config{Dir: stopped.cfg.Dir}), "Bo")
	eventually(t, "Bo has it", func() bool { return len(points(t, bo, "Team 2")) == 2 })
	trails, err := bo.Trails(t.Context(), time.Time{}, 10)
	require.NoError(t, err)
	require.Len(t, trails, 1)
	assert.Equal(t, "Team 2", trails[0].Name)

	require.NoError(t, bo.Close())
	require.NoError(t, os.Remove(filepath.Join(bo.cfg.Dir, tracksFile)))
	assert.Equal(t, walk, points(t, open(t, Config{Dir: bo.cfg.Dir, Offline: true}), "Team 2"), "rebuilt from the store")
}

func TestTracksFillInAfterTheStoreIsLost(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	_, err := ana.Import(t.Context(), "Team 2", []Point{{Fix: fixAt(46, now())}})
	require.NoError(t, err)

	// Bo has these alone, so that his cursor ends far beyond what the crew can give back.
	bo := start(t, Config{Dir: join(t, "Bo", ana.cfg.Dir), Offline: true})
	send(t, bo, "", numbered(100)...)
	stored := bo.Status().Sync.Stored
	require.NoError(t, bo.Fix(t.Context(), fixAt(46, now())))
	eventually(t, "Bo shares a stretch", func() bool { return bo.Status().Sync.Stored > stored })
	require.Len(t, points(t, bo, "Bo"), 1)
	require.NoError(t, bo.Close())
	require.NoError(t, os.Remove(filepath.Join(bo.cfg.Dir, storeFile)))

	bo = start(t, Config{Dir: bo.cfg.Dir, Peers: ana.Status().Addrs})
	eventually(t, "Bo has Ana's track", func() bool { return len(points(t, bo, "Team 2")) == 1 })
}

func TestOnlyMovingIsWorthAStretchSoon(t *testing.T) {
	t.Parallel()
	r := &recorder{anchors: map[string]beacons.Position{}}
	for _, step := range []struct {
		lat    float64
		byHand bool
		want   news
	}{{46, false, movedNews}, {46.0001, false, noNews}, {45.9999, false, noNews}, {46.0002, false, movedNews}, {46.0002, true, movedNews}, {46.0002, false, noNews}} {
		r.record("us", fixAt(step.lat, now()), step.byHand)
		assert.Equal(t, step.want, r.take(movedNews), "%+v", step)
	}
	assert.Equal(t, stillNews, r.take(stillNews))
	assert.Len(t, r.unwritten, 6, "every fix is recorded")
}
