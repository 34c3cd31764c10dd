package meshtastic

import (
	"context"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/bridgetest"
	"github.com/posse-mesh/posse/internal/guesttest/meshtastictest"
)

var _ bridge.Bridge = (*Bridge)(nil)

func TestAddresses(t *testing.T) {
	for where, want := range map[string]string{
		"tcp://radio.local": "radio.local:4403", "tcp://127.0.0.1:1": "127.0.0.1:1", "tcp://[::1]": "[::1]:4403",
	} {
		got, err := tcpAddress(where)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	for _, where := range []string{"/dev/unplugged", "COM3", `\\.\com12`} {
		b, err := Open(where)
		require.NoError(t, err)
		assert.ErrorIs(t, b.Status().Err, errNotConnected)
	}
	for _, where := range []string{"", "radio.local", "127.0.0.1:4403", "tcp://", "tcp://:1", "http://a", "tcp://a:0", "tcp://a:65536", "tcp://a/b", "tcp://u@a"} {
		_, err := Open(where)
		assert.Error(t, err, where)
	}
}

func connected(t *testing.T, where string) (*Bridge, *bridgetest.Host) {
	b, err := Open(where)
	require.NoError(t, err)
	h := run(t, b)
	require.Eventually(t, func() bool { return b.Status().Err == nil }, time.Minute, 10*time.Millisecond)
	return b, h
}

// await returns the guests' events once there are n, without their keys and times.
func await(t *testing.T, h *bridgetest.Host, n int) []bridge.Event {
	require.Eventually(t, func() bool { return len(guestEvents(h)) >= n }, time.Minute, 10*time.Millisecond)
	events := guestEvents(h)
	for i := range events {
		events[i].Key, events[i].Time = "", time.Time{}
	}
	return events
}

func TestTwoBridgesOverTCP(t *testing.T) {
	t.Parallel()
	mesh := meshtastictest.NewMesh(t)
	first, second, ann := mesh.Radio(link), mesh.Radio(link), mesh.Volunteer("Ann", link)
	b1, h1 := connected(t, first.Listen())
	b2, h2 := connected(t, second.Listen())

	ann.SendName()
	ann.SendPosition(46.5, -7.9)
	ann.SendWaypoint(7, "Glove", 46.5, -7.9)
	ann.SendBell("help")
	ann.SendTextTo(first, "just you")
	require.NoError(t, b1.Send(t.Context(), sos))
	require.NoError(t, b2.Send(t.Context(), bridge.Message{From: "Base", Text: "coming", To: bridge.Guest{ID: ann.ID()}}))

	from, place := bridge.Guest{ID: ann.ID(), Name: "Ann"}, beacons.Position{Lat: 46.5, Lon: -7.9}
	both := []bridge.Event{
		{From: from, OnChannel: true},
		{From: from, OnChannel: true, Fix: &beacons.Fix{Position: place}},
		{From: from, OnChannel: true, Marker: &bridge.Marker{ID: "7", Name: "Glove", Position: place}},
		{From: from, OnChannel: true, Text: "help", Call: bridge.Raise},
	}
	assert.Equal(t, append(both, bridge.Event{From: from, Direct: true, Text: "just you"}), await(t, h1, 5))
	assert.Equal(t, append(both, bridge.Event{From: bridge.Guest{ID: first.ID()}, OnChannel: true, Text: sos.Line(), Call: bridge.Raise}), await(t, h2, 5))
	assert.Equal(t, guestEvents(h1)[:4], guestEvents(h2)[:4], "keys and times are the same at each bridge")
	assert.Equal(t, []string{"A3 (posse): SOS\a", "Base (posse): coming"}, ann.Texts())
}

func TestProbe(t *testing.T) {
	t.Parallel()
	where := meshtastictest.NewMesh(t).Radio(link).Listen()
	probe := func(ctx context.Context, where string, keys bridge.Keys) bridge.Status {
		b, err := Open(where)
		require.NoError(t, err)
		return b.Probe(ctx, keys)
	}
	assert.Zero(t, probe(t.Context(), where, keys))
	assert.Len(t, probe(t.Context(), where, otherKeys).Warnings, 1)
	assert.Equal(t, errFormerKey, probe(t.Context(), where, handedOver).Err)
	if unplugged := filepath.Join(t.TempDir(), "tty"); serialName.MatchString(unplugged) {
		assert.ErrorContains(t, probe(t.Context(), unplugged, keys).Err, "plugged in")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, probe(ended, where, keys).Err, context.Canceled)
}
