package cot

import (
	"context"
	"encoding/xml"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

var (
	ten  = time.Date(2026, 5, 28, 10, 0, 0, 0, time.UTC)
	here = beacons.Position{Lat: 46.55012, Lon: 7.98034}
	ann  = Person{ID: "a3", Name: `Ann <"&>`, Fix: beacons.Fix{Position: here, Time: ten}}
	clue = Marker{ID: "m1", Name: "Clue", Position: here}

	field = Shape{ID: "s1", Name: "Field", Area: true, Remark: "searching: Ann",
		Points: []beacons.Position{here, {Lat: 46.56, Lon: 7.98}, {Lat: 46.56, Lon: 7.99}}}
)

func TestEvents(t *testing.T) {
	t.Parallel()
	p := ann
	p.Fix.Detail = beacons.Detail{AccuracyM: new(6.0), BatteryPct: new(81.0), CourseDeg: new(140.0), SpeedMPS: new(1.1)}
	now := ten.Add(20 * time.Minute)
	sent := func(e event) string { return string(e.marshal(now, (&posting{event: e, posted: now}).span(now))) }
	assert.Equal(t, `<event version="2.0" uid="posse-a3" type="a-f-G-U-C" how="m-g" time="2026-05-28T10:20:00.000Z"`+
		` start="2026-05-28T10:20:00.000Z" stale="2026-05-28T10:20:00.000Z">`+
		`<point lat="46.55012" lon="7.98034" hae="9999999.0" ce="6" le="9999999.0"></point>`+
		`<detail><contact callsign="Ann &lt;&#34;&amp;&gt;"></contact><__group name="Yellow" role="Team Member"></__group>`+
		`<status battery="81"></status><track course="140" speed="1.1"></track>`+
		`<remarks>Fix time: 2026-05-28T10:00:00Z</remarks></detail></event>`, sent(p.event(false)))

	alarm := sent(p.alarm())
	assert.Contains(t, alarm, `stale="2026-05-28T10:21:00.000Z"`)
	assert.Contains(t, alarm, `<emergency type="911 Alert">Ann &lt;&#34;&amp;&gt;</emergency>`)
	assert.Contains(t, sent(p.alarm().retraction()), `<emergency cancel="true">Ann`)
	assert.Contains(t, sent(clue.event().retraction()),
		`<link uid="posse-marker-m1" type="b-m-p-s-m" relation="none"></link><__forcedelete>`)
}

func TestBoardRaisesRepeatsAndRetracts(t *testing.T) {
	t.Parallel()
	b := board{}
	step := func(second int, s Snapshot, want ...string) {
		t.Helper()
		var got []string
		now := ten.Add(time.Duration(second) * time.Second)
		b.show(now, s.events(false))
		require.NoError(t, b.send(now, func(data []byte) error {
			var e event
			err := xml.Unmarshal(data, &e)
			got = append(got, e.Type+" "+e.UID)
			return err
		}))
		assert.Equal(t, want, got, "at %d s", second)
	}
	const (
		person, marker = "a-f-G-U-C posse-a3", "b-m-p-s-m posse-marker-m1"
		alarm, cancel  = "b-a-o-tbl posse-b1-9-1-1", "b-a-o-can posse-b1-9-1-1"
		deletion       = "t-x-d-d posse-marker-m1-delete"
	)
	moved := ann
	moved.Fix.Lat++
	noFix := Person{ID: "b1", Name: "Bo", SOS: true}
	busy := Snapshot{People: []Person{moved, noFix}, Markers: []Marker{clue}}
	calm := Snapshot{People: []Person{moved}}

	step(0, Snapshot{People: []Person{ann, noFix}, Markers: []Marker{clue}}, alarm, person, marker)
	step(1, busy, person)
	step(5, busy, alarm)
	step(30, busy, alarm, marker)
	step(31, calm, cancel, deletion, person)
	step(32, busy, alarm, marker)

	// What is retracted while the link is down goes out when it is back.
	b.show(ten, calm.events(false))
	require.ErrorIs(t, b.send(ten, func([]byte) error { return net.ErrClosed }), net.ErrClosed)
	step(40, calm, cancel, deletion)
	step(45, calm, cancel, deletion)
	step(50, calm, cancel, deletion)
	step(55, calm)
	assert.Len(t, b, 1)
}

func TestOpenRefuses(t *testing.T) {
	t.Parallel()
	for _, target := range []string{"", "127.0.0.1:4242", "tls://127.0.0.1:8089", "udp://127.0.0.1", "udp://:1", "tcp://127.0.0.1:70000"} {
		_, err := Open(target)
		assert.ErrorContains(t, err, "want", target)
	}
}

// background runs f until the test ends, and then waits for it.
func background(t *testing.T, f func(context.Context)) {
	var wg sync.WaitGroup
	wg.Go(func() { f(t.Context()) })
	t.Cleanup(wg.Wait)
}

// run feeds Ann, with a new fix, until the test ends. It returns a way to add a marker.
func run(t *testing.T, f *Feed) (mark func(Marker)) {
	people := []Person{ann}
	people[0].Fix.Time = time.Now()
	var current atomic.Pointer[Snapshot]
	current.Store(&Snapshot{People: people})
	background(t, func(ctx context.Context) { f.Run(ctx, func() Snapshot { return *current.Load() }) })
	return func(m Marker) { current.Store(&Snapshot{People: people, Markers: []Marker{m}}) }
}

func nextUID(t *testing.T, conn net.Conn) string {
	t.Helper()
	require.NoError(t, conn.SetReadDeadline(time.Now().Add(time.Minute)))
	var e event
	require.NoError(t, xml.NewDecoder(conn).Decode(&e))
	return e.UID
}

func openUDP(t *testing.T) (*Feed, net.Conn) {
	tablet, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	require.NoError(t, err)
	t.Cleanup(func() { tablet.Close() })
	f, err := Open("udp://" + tablet.LocalAddr().String())
	require.NoError(t, err)
	return f, tablet
}

func TestUDP(t *testing.T) {
	t.Parallel()
	f, tablet := openUDP(t)
	mark := run(t, f)
	assert.Equal(t, "posse-a3", nextUID(t, tablet))
	mark(clue)
	assert.Equal(t, "posse-marker-m1", nextUID(t, tablet))
}

func TestAShapeTooLargeForADatagramStopsNoOther(t *testing.T) {
	t.Parallel()
	f, tablet := openUDP(t)
	huge := Shape{ID: "huge", Points: slices.Repeat(field.Points, 1000)}
	background(t, func(ctx context.Context) {
		f.Run(ctx, func() Snapshot { return Snapshot{Shapes: []Shape{huge, {ID: "no-points"}, field}} })
	})
	assert.Equal(t, "posse-shape-s1", nextUID(t, tablet))
}

func TestTCP(t *testing.T) {
	t.Parallel()
	server, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { server.Close() })
	f, err := Open("tcp://" + server.Addr().String())
	require.NoError(t, err)
	run(t, f)
	conn, err := server.Accept()
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	assert.Equal(t, "posse-a3", nextUID(t, conn))
}

func TestReconnectsAfterAStallAndAHangUp(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		accepted := make(chan net.Conn, 10)
		f := &Feed{dial: func(context.Context) (net.Conn, error) {
			ours, theirs := net.Pipe()
			accepted <- theirs
			return ours, nil
		}}
		run(t, f)
		<-accepted // and never read
		conn := <-accepted
		assert.ErrorContains(t, f.Err(), "timeout")
		assert.Equal(t, "posse-a3", nextUID(t, conn))
		_, err := conn.Write([]byte(strings.Repeat("<event/>", 1e4)))
		require.NoError(t, err)

		hungUp := time.Now()
		require.NoError(t, conn.Close())
		assert.Equal(t, "posse-a3", nextUID(t, <-accepted))
		assert.Equal(t, retryDelay, time.Since(hungUp), "everything is sent again at once")
		time.Sleep(2 * lookEvery)
		assert.NoError(t, f.Err())
	})
}
