package meshcore_test

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/guests/meshcore"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/internal/bridgetest"
	"github.com/posse-mesh/posse/internal/guesttest/meshcoretest"
	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

var quick = mesh.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}

// idle is a crew with nothing to say.
type idle struct{}

func (idle) Pull(transport.Room) (transport.Frame, bool) { return transport.Frame{}, false }
func (idle) Receive(transport.Frame)                     {}
func (idle) PeerUp(transport.PeerID)                     {}

func TestAGuestBeyondARepeater(t *testing.T) {
	t.Parallel()
	for _, firmware := range []string{"kiss", "companion"} {
		t.Run(firmware, func(t *testing.T) {
			t.Parallel()
			ours, theirs := radiosAcrossAHill(t, firmware)
			host, b := &bridgetest.Host{}, meshcore.New()
			host.SetKeys(bridge.Keys{Channel: [32]byte{1}, Own: [32]byte{2}})
			link, err := lora.New(lora.Config{Radio: ours, Region: "alps", HashSize: 2, Foreign: b, Logger: slog.New(slog.DiscardHandler)})
			require.NoError(t, err)
			ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
			var running sync.WaitGroup
			running.Go(func() { b.Run(ctx, host) })
			running.Go(func() { assert.NoError(t, link.Run(ctx, idle{})) })
			defer running.Wait()
			defer cancel()
			until := func(holds func() bool) { require.Eventually(t, holds, time.Minute, 5*time.Millisecond) }
			heard := func(is func(bridge.Event) bool) { until(func() bool { return slices.ContainsFunc(host.Events(), is) }) }
			until(func() bool { return link.Status().Up })

			gil := meshcoretest.New(t, meshcoretest.Config{
				Radio: theirs, Name: "Gil",
				ChannelLink: meshcore.ChannelLink(host.Keys(), "Guests", ""), ContactLink: meshcore.ContactLink(host.Keys(), "Base"),
			})
			guest, hut, pass := bridge.Guest{ID: gil.ID(), Name: "Gil"}, beacons.Position{Lat: 46.5, Lon: 7.8}, beacons.Position{Lat: 46.6, Lon: 7.9}
			gil.Say("At the bridge")
			heard(func(e bridge.Event) bool { return e.OnChannel && e.Text == "At the bridge" })
			gil.Advertise(hut)
			heard(func(e bridge.Event) bool { return e.From == guest && e.Fix != nil && e.Fix.Position == hut })
			gil.AllowTelemetry(pass, 3900)
			host.SetContacts(bridge.Contact{Guest: guest, Paired: true})
			assert.True(t, gil.Tell(ctx, "Need water"))
			heard(func(e bridge.Event) bool { return e.Direct && e.Text == "Need water" })
			heard(func(e bridge.Event) bool { return e.Direct && e.Fix != nil && e.Fix.Position == pass })

			m := bridge.Message{ID: "1", Time: time.Now(), From: "Ann"}
			m.Text = strings.Repeat("!", b.Medium().MaxLine-len(m.Line()))
			require.NoError(t, b.Send(ctx, m))
			require.NoError(t, b.Send(ctx, m)) // As a second bridge would.
			m.To = guest
			require.NoError(t, b.Send(ctx, m))
			until(func() bool { return len(gil.Texts()) >= 2 })
			assert.ElementsMatch(t, []meshcoretest.Text{{Body: m.Line()}, {Body: m.Line(), Direct: true}}, gil.Texts())
			assert.Greater(t, link.Status().Stats.Airtime, 3*quick.Airtime(150))
		})
	}
}

func radiosAcrossAHill(t *testing.T, firmware string) (ours, theirs radio.Config) {
	a := air.New(air.Config{Instant: true})
	t.Cleanup(a.Close)
	repeater := air.NewRepeater([32]byte{0x42})
	repeater.Regions = []string{"alps"}
	hill := a.AddRepeater("hill", air.Place{}, repeater)
	kiss := func(name string) radio.Config {
		r, err := a.AddRadio(name, air.Place{})
		require.NoError(t, err)
		a.Link(r.Station, hill)
		return radio.Config{Where: r.Addr(), Settings: quick}
	}
	if firmware == "kiss" {
		return kiss("base"), kiss("gil")
	}
	c, err := a.AddCompanion("base", air.Place{}, air.Prefs{Settings: quick})
	require.NoError(t, err)
	a.Link(c.Station, hill)
	return radio.Config{Where: c.Addr()}, kiss("gil")
}
