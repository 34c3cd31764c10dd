package node

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

func TestOneNodeToADirectory(t *testing.T) {
	t.Parallel()
	first := alone(t)
	_, err := Open(Config{Dir: first.cfg.Dir})
	require.ErrorIs(t, err, ErrLocked)
	send(t, first, "", "unharmed")
	inv, err := ReadInvite(first.cfg.Dir)
	require.NoError(t, err)
	assert.Equal(t, first.Status().Topic, inv.Topic())

	require.NoError(t, first.Close())
	second := open(t, Config{Dir: first.cfg.Dir, Offline: true})
	assert.Equal(t, []string{"unharmed"}, words(messages(t, second)))
	assert.Empty(t, second.Status().Addrs)
}

func TestBadConfigIsRefusedAndLetsGo(t *testing.T) {
	t.Parallel()
	dir := join(t, "Ana", "")
	for _, cfg := range []Config{
		{},
		{Dir: dir, Interval: time.Millisecond},
		{Dir: dir, Listen: []string{"localhost:1"}},
		{Dir: dir, Peers: []string{"the barn"}},
		{Dir: dir, Peers: []string{"/ip4/127.0.0.1/tcp/1"}},
		{Dir: dir, Radio: Radio{Where: "kiss+tcp://127.0.0.1:1"}},
		{Dir: dir, Radio: Radio{Where: "kiss+tcp://127.0.0.1:1", LoRa: fastLoRa, Duty: 2}},
	} {
		_, err := Open(cfg)
		assert.ErrorIs(t, err, ErrInvalid, "%+v", cfg)
	}
	open(t, Config{Dir: dir})
}

func TestStopping(t *testing.T) {
	t.Parallel()
	for name, stop := range map[string]func(*Node){
		"closed before it ran": func(n *Node) {
			assert.NoError(t, n.Close())
			assert.NoError(t, n.Run(t.Context()))
		},
		"its context ended": func(n *Node) {
			ctx, cancel := context.WithCancel(t.Context())
			cancel()
			assert.NoError(t, n.Run(ctx))
		},
	} {
		t.Run(name, func(t *testing.T) {
			radio, _ := radios(t)
			n, followed := open(t, Config{Dir: join(t, "Ana", ""), Radio: radio}), make(chan error, 1)
			go func() {
				for _, err := range n.Follow(t.Context(), 0) {
					followed <- err
				}
			}()
			stop(n)
			assert.ErrorIs(t, <-followed, ErrStopped)
			_, err := n.Send(t.Context(), "", "late")
			assert.ErrorIs(t, err, ErrStopped)
			assert.ErrorIs(t, n.Report(fixAt(46, now())), ErrStopped)
			assert.ErrorIs(t, n.Run(t.Context()), ErrStopped)
		})
	}
}

func TestClosedNodeDoesNotBlameTheDisk(t *testing.T) {
	t.Parallel()
	n, ctx := alone(t), t.Context()
	require.NoError(t, n.Close())
	errs := map[string]error{
		"Latest": failure(n.Latest(1)),
		"Tracks": failure(n.Tracks(ctx)),
		"Trails": failure(n.Trails(ctx, time.Time{}, 2)),
		"Import": failure(n.Import(ctx, "walk", []Point{{Fix: fixAt(46, now())}})),
		"Points": nil,
	}
	for _, err := range n.Points(ctx, "any") {
		errs["Points"] = err
	}
	for method, err := range errs {
		assert.ErrorIs(t, err, ErrStopped, method)
	}
}

func TestWaitingForATurnEndsWithItsContext(t *testing.T) {
	t.Parallel()
	n, first := open(t, Config{Dir: join(t, "Ana", ""), Offline: true}), make(chan error)
	go func() { first <- n.Alarm(t.Context(), "") }() // It waits for a Run that does not come.
	eventually(t, "the first has its turn", func() bool { return len(n.deciding) > 0 })

	ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
	defer cancel()
	assert.ErrorIs(t, n.Mark(ctx, "camp", beacons.Position{Lat: 46, Lon: 8}), context.DeadlineExceeded)
	require.NoError(t, n.Close())
	assert.ErrorIs(t, <-first, ErrStopped)
}

func TestMistakesAreInvalidAndChangeNothing(t *testing.T) {
	t.Parallel()
	n, ctx := alone(t), t.Context()
	for cause, err := range map[string]error{
		"1001 bytes":                failure(n.Send(ctx, "", "fine", strings.Repeat("x", MaxTextBytes+1))),
		"text 2: the text is empty": failure(n.Send(ctx, "", "fine", " ")),
		"not UTF-8":                 failure(n.Send(ctx, "", "fine", "\xff")),
		"at a time":                 failure(n.Send(ctx, "", make([]string, MaxTexts+1)...)),
		"nobody called":             failure(n.Send(ctx, "Zed", "fine")),
		"in the future":             n.Fix(ctx, fixAt(46, now().Add(time.Hour))),
		"91":                        n.Report(fixAt(91, now())),
		"name is empty":             n.Mark(ctx, "", beacons.Position{Lat: 46, Lon: 8}),
		"no marker":                 n.Unmark(ctx, "camp"),
		"no SOS":                    n.CancelSOS(ctx, ""),
		`no tracker called "Z`:      n.RaiseSOS(ctx, "Zed", ""),
		`no tracker called ""`:      n.ReportTracker(ctx, "", fixAt(46, now())),
		"already":                   failure(n.AddTracker(ctx, "ana")),
		"point 1":                   failure(n.Import(ctx, "walk", []Point{{}})),
		"point 2":                   failure(n.Import(ctx, "walk", []Point{{Fix: fixAt(46, now())}, {Fix: fixAt(46, now().AddDate(99999, 0, 0))}})),
		"at least 2":                failure(n.Trails(ctx, time.Time{}, 1)),
	} {
		assert.ErrorIs(t, err, ErrInvalid, cause)
		assert.ErrorContains(t, err, cause)
	}
	longest := strings.Repeat("x", MaxTextBytes)
	send(t, n, "", longest)
	assert.Equal(t, []string{longest}, words(messages(t, n)))
	assert.Nil(t, n.Who()[0].Fix)
}

func TestFailingStoreIsNotAMistake(t *testing.T) {
	t.Parallel()
	n := alone(t)
	require.NoError(t, n.store.Close())
	ids, err := n.Send(t.Context(), "", "lost")
	require.ErrorContains(t, err, "cannot save")
	assert.NotErrorIs(t, err, ErrInvalid)
	assert.Empty(t, ids)
	assert.Error(t, n.Status().StoreErr)

	require.NoError(t, n.Close())
	assert.Empty(t, messages(t, open(t, n.cfg)))
}

func TestInviteGivesDefaultsAndPassesThemOn(t *testing.T) {
	t.Parallel()
	ana := start(t, Config{Dir: join(t, "Ana", "")})
	inv, err := ReadInvite(ana.cfg.Dir)
	require.NoError(t, err)
	inv.Hubs, inv.LoRa, inv.Region = ana.Status().Addrs, fastLoRa, "alps"
	code, err := inv.Code()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t, Init(dir, "Bo", code))

	radio, _ := radios(t)
	bo := start(t, Config{Dir: dir, Radio: Radio{Where: radio.Where, Region: "jura"}})
	eventually(t, "Bo dials the hub", func() bool { return person(bo, "Ana").Via == ViaIP })
	assert.Equal(t, fastLoRa, bo.Status().Radio.Settings)
	assert.Equal(t, "jura", bo.cfg.Radio.Region)
	passed, err := ReadInvite(dir)
	require.NoError(t, err)
	assert.Equal(t, inv, passed)
}

func TestAirtimeOutlivesARestart(t *testing.T) {
	t.Parallel()
	radio, _ := radios(t)
	n := start(t, Config{Dir: join(t, "Ana", ""), Radio: radio})
	eventually(t, "it transmits", func() bool { return n.Status().Radio.Stats.Airtime > 0 })
	require.NoError(t, n.Close())
	last := n.Status().Radio
	assert.NoError(t, last.Err)
	assert.GreaterOrEqual(t, open(t, n.cfg).Status().Radio.Stats.Airtime, last.Stats.Airtime)
}

// await is how a watcher uses Changed. It looks only when it is told to.
func await(t *testing.T, n *Node, what string, holds func() bool) {
	t.Helper()
	for deadline := time.After(time.Minute); ; {
		changed := n.Changed()
		if holds() {
			return
		}
		select {
		case <-changed:
		case <-deadline:
			require.Fail(t, "no signal", what)
		}
	}
}

func TestChangedFires(t *testing.T) {
	t.Parallel()
	quiet := alone(t)
	for _, change := range []func() error{
		func() error { return quiet.Fix(t.Context(), fixAt(46, time.Time{})) },
		func() error { return quiet.Report(fixAt(47, time.Time{})) },
		func() error { return quiet.Mark(t.Context(), "camp", beacons.Position{Lat: 46, Lon: 8}) },
		quiet.Close,
	} {
		one, other := quiet.Changed(), quiet.Changed()
		require.NoError(t, change())
		<-one
		<-other
	}

	ana := start(t, Config{Dir: join(t, "Ana", "")})
	bo := beside(t, ana, "Bo")
	send(t, ana, "", "hello")
	await(t, ana, "a new holder", func() bool { return messages(t, ana)[0].Delivered })
	require.NoError(t, bo.Close())
	await(t, ana, "a lost neighbour", func() bool { return len(ana.Status().IP.Neighbours) == 0 })
}
