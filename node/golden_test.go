package node

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

// goldenDir is the data directory of a member that has used every kind of
// message. Every later release must open it. So, once released, it is never made
// again: a new format gets a directory of its own. To make one:
//
//	go test ./node -run TestGoldenDirectory -update
const goldenDir = "testdata/v1"

var (
	update = flag.Bool("update", false, "make "+goldenDir+" again")

	goldenFix  = fixAt(46.5, time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC))
	goldenCamp = beacons.Position{Lat: 46.25, Lon: 8.5}
)

func TestGoldenDirectory(t *testing.T) {
	t.Parallel()
	if *update {
		makeGoldenDirectory(t)
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(goldenDir)))
	radio, _ := radios(t)
	ana := open(t, Config{Dir: dir, Radio: radio})

	all := messages(t, ana)
	require.Equal(t, []string{"to the crew", "to Bo", "to Ana"}, words(all))
	assert.Equal(t, []string{"Bo"}, all[0].HeldBy)
	assert.True(t, all[1].Delivered)
	require.Len(t, ana.Markers(), 1)
	assert.Equal(t, goldenCamp, ana.Markers()[0].Position)
	for _, name := range []string{"Ana", "Bo", "Kid"} {
		assert.Equal(t, goldenFix.Time, fixTime(ana, name), name)
		assert.Equal(t, []Point{{Fix: goldenFix}}, points(t, ana, name), name)
	}
	require.NotNil(t, person(ana, "Bo").SOS)
	assert.Equal(t, []string{"Ana"}, person(ana, "Bo").SOS.AnsweredBy)
	assert.Positive(t, ana.Status().Radio.Stats.Airtime)
	_, ok := ana.TrackerByToken("9cax7bpazn636qkf5xw8syzs")
	assert.True(t, ok, "a phone that was set up still is")
	require.NoError(t, ana.Close())

	// A newcomer checks every signature afresh.
	cy := beside(t, start(t, Config{Dir: dir}), "Cy")
	eventually(t, "a newcomer takes it all", func() bool {
		return len(messages(t, cy)) == 1 && len(cy.Markers()) == 1 && person(cy, "Bo").SOS != nil
	})
}

func makeGoldenDirectory(t *testing.T) {
	radio, _ := radios(t)
	ana, ctx := start(t, Config{Dir: withIdentity(t, goldenIdentity), Radio: radio}), t.Context()
	bo := beside(t, ana, "Bo")
	send(t, ana, "", "to the crew")
	send(t, ana, "Bo", "to Bo")
	eventually(t, "Bo has both", func() bool { return len(messages(t, bo)) == 2 })
	send(t, bo, "Ana", "to Ana")
	require.NoError(t, ana.Fix(ctx, goldenFix))
	require.NoError(t, bo.Fix(ctx, goldenFix))
	require.NoError(t, ana.ReportTracker(ctx, addTracker(t, ana, "Kid").ID, goldenFix))
	require.NoError(t, bo.Mark(ctx, "Camp", goldenCamp))
	require.NoError(t, bo.RaiseSOS(ctx, "", "twisted ankle"))
	eventually(t, "Ana has it all", func() bool {
		all, track := messages(t, ana), points(t, ana, "Bo")
		return len(all) == 3 && all[0].Delivered && all[1].Delivered && person(ana, "Bo").SOS != nil && len(ana.Markers()) == 1 &&
			len(track) == 1 && track[0].Position == goldenFix.Position && ana.Status().Radio.Stats.Airtime > 0
	})
	require.NoError(t, ana.AnswerSOS(ctx, "Bo"))
	require.NoError(t, ana.Close())

	require.NoError(t, os.Remove(filepath.Join(ana.cfg.Dir, lockFile)))
	require.NoError(t, os.RemoveAll(goldenDir))
	require.NoError(t, os.CopyFS(goldenDir, os.DirFS(ana.cfg.Dir)))
}
