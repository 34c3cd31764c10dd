package node

import (
	"log/slog"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// onVirtualTime runs a test with a node whose clock moves only while the test sleeps.
// logged returns the bytes that the node has written to its databases.
func onVirtualTime(t *testing.T, test func(t *testing.T, n *Node, logged func() int64)) {
	t.Parallel()
	dir := join(t, "Ana", "")
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)))
		n, err := Open(Config{Dir: dir, Offline: true, Logger: slog.New(slog.DiscardHandler)})
		require.NoError(t, err)
		defer n.Close()
		go func() { assert.NoError(t, n.Run(t.Context())) }()
		// Every commit adds its pages to a log, which is not reused before it has 4 MB.
		logged := func() (bytes int64) {
			synctest.Wait()
			for _, name := range []string{tracksFile, storeFile} {
				info, err := os.Stat(filepath.Join(dir, name+"-wal"))
				require.NoError(t, err)
				bytes += info.Size()
			}
			return bytes
		}
		test(t, n, logged)
	})
}

func TestAReceiverSparesTheDiskAndTheMapKeepsUp(t *testing.T) {
	onVirtualTime(t, func(t *testing.T, n *Node, logged func() int64) {
		const seconds = 185
		before, stored := logged(), n.Status().Sync.Stored
		for i := range seconds {
			fix := fixAt(float64(4_600_000+i)/1e5, now())
			require.NoError(t, n.Report(fix))
			trails, err := n.Trails(t.Context(), time.Time{}, 500)
			require.NoError(t, err)
			require.Len(t, trails, 1)
			require.Len(t, trails[0].Segments, 1)
			require.Equal(t, fix, trails[0].Segments[0][len(trails[0].Segments[0])-1])
			time.Sleep(time.Second)
		}
		assert.Less(t, (logged()-before)/seconds, int64(2000), "bytes a second")
		assert.GreaterOrEqual(t, n.Status().Sync.Stored, stored+3, "each minute is shared")
	})
}

func TestAPoorFixIsNeverJoinedOnTheMap(t *testing.T) {
	t.Parallel()
	ana, start := open(t, Config{Dir: join(t, "Ana", ""), Offline: true}), now().Add(-time.Hour)
	var good []beacons.Fix
	for i, step := range []struct{ lat, accuracyM float64 }{{46.55, 6}, {46.56, 2000}, {46.5501, 8}, {46.551, 508}} {
		fix := fixAt(step.lat, start.Add(time.Duration(i)*12*time.Second))
		if step.accuracyM < 10 {
			good = append(good, fix)
		}
		fix.AccuracyM = &step.accuracyM
		require.NoError(t, ana.Report(fix))
	}
	for _, when := range []string{"before it is written", "afterwards"} {
		trails, err := ana.Trails(t.Context(), time.Time{}, 10)
		require.NoError(t, err)
		if assert.Len(t, trails, 1, when) {
			assert.Equal(t, [][]beacons.Fix{good}, trails[0].Segments, when)
		}
		assert.Len(t, points(t, ana, "Ana"), 4, "every fix is kept")
	}
}

func TestAPhonesReportIsDurableForAFewPages(t *testing.T) {
	onVirtualTime(t, func(t *testing.T, n *Node, logged func() int64) {
		require.NoError(t, failure(n.AddTracker(t.Context(), "Bea")))
		const reports = 64
		before := logged()
		for i := range reports {
			time.Sleep(10 * time.Second)
			require.NoError(t, n.ReportTracker(t.Context(), "Bea", fixAt(46+float64(i)/1e4, now())))
		}
		each := (logged() - before) / reports
		t.Log(each, "bytes a report")
		assert.Less(t, each, int64(12_000))

		crashed := t.TempDir()
		require.NoError(t, os.CopyFS(crashed, os.DirFS(n.cfg.Dir)))
		after := open(t, Config{Dir: crashed, Offline: true})
		assert.Len(t, points(t, after, "Bea"), reports)
		assert.Equal(t, person(n, "Bea").Fix.Position, person(after, "Bea").Fix.Position)
	})
}
