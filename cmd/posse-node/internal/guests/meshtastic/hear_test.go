package meshtastic

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

func TestEventsOfTheVectors(t *testing.T) {
	ann, bob := bridge.Guest{ID: annID, Name: "Guest Ä One"}, bridge.Guest{ID: bobID}
	at := func(lat, lon, altitude float64) *beacons.Fix {
		return &beacons.Fix{Position: beacons.Position{Lat: lat, Lon: lon}, Detail: beacons.Detail{AltitudeM: &altitude}}
	}
	here, dated, coarse := at(46.55012, 7.98034, 2061), at(46.55012, 7.98034, 2061), at(46.53056, 7.995392, 2061)
	dated.Time, coarse.AccuracyM = unix(1779999905), new(3555.0)

	for name, want := range map[string]*bridge.Event{
		"position":                {From: ann, Key: "70000001", Fix: here},
		"position_with_timestamp": {From: ann, Key: "70000002", Fix: dated},
		"position_from_phone":     {From: bob, Key: "70000003", Fix: at(46.561, 7.9921, 2100)},
		"position_negative":       {From: bob, Key: "70000004", Fix: at(-31.5, -68.5, -12)},
		"position_coarse":         {From: ann, Key: "70000005", Fix: coarse},
		"position_no_clock":       {From: ann, Key: "70000006", Fix: here},
		"position_reply":          {From: ann, Key: "70000007", Fix: here, Direct: true},
		"position_asked_of_us":    {From: bob, Key: "70000008", Direct: true},
		"position_time_only":      {From: bob, Key: "70000009"},
		"user":                    {From: ann, Key: "7000000d"},
		"battery":                 {From: ann, Key: "7000000e", BatteryPct: new(81.0)},
		"battery_empty":           {From: bob, Key: "7000000f", BatteryPct: new(0.0)},
		"telemetry_environment":   {From: ann, Key: "70000011"},
		"text":                    {From: ann, Key: "70000012", Text: "Found a glove 🧤 by the stream"},
		"text_to_us":              {From: ann, Key: "70000013", Text: "All fine", Direct: true},
		"text_to_us_stranger":     {From: bridge.Guest{ID: strangerID}, Key: "70000014", Text: "Hello?", Direct: true},
		"reaction":                {From: ann, Key: "70000015"},
		"bell":                    {From: ann, Key: "70000016", Text: "🔔 Alert Bell Character! ", Call: bridge.Raise},
		"alert_received":          {From: ann, Key: "70000017", Text: "Need help", Call: bridge.Raise},
		"waypoint_received":       {From: ann, Key: "70000018", Marker: &bridge.Marker{ID: "77", Name: "Glove", Position: here.Position}},
		"waypoint_deleted":        {From: ann, Key: "70000019", Marker: &bridge.Marker{ID: "77", Name: "Glove", Position: here.Position, Deleted: true}},

		"position_other_channel": nil, "position_replayed": nil, "battery_own": nil, "undecrypted": nil, "unknown_port": nil,
		"node_info_listed": nil, "ack_delivered": nil, "nak_rate_limit": nil, "notification": nil, "queue_status": nil,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				radio, _, h := scripted(t)
				require.Contains(t, vectors(), name)
				radio.say(vectors()[name])
				events := []bridge.Event{{From: bridge.Guest{ID: ownID}, Self: true}}
				if want != nil {
					want.OnChannel = name != "text_to_us" && name != "text_to_us_stranger"
					if name != "position_no_clock" {
						want.Time = unix(rxTime)
					}
					events = append(events, *want)
				}
				assert.Equal(t, events, h.Events())
			})
		})
	}
}

func payload(m any) func(*wire.Packet) {
	return func(p *wire.Packet) { p.Decoded.Payload = wire.Marshal(m) }
}

func TestPacketsThatAreDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, _, h := scripted(t)
		for name, frame := range map[string][]byte{
			"through MQTT":       edited("text", func(p *wire.Packet) { p.ViaMQTT = true }),
			"for another radio":  edited("text", func(p *wire.Packet) { p.To = 7 }),
			"from nobody":        edited("text", func(p *wire.Packet) { p.From = 0 }),
			"private yet to all": edited("text", func(p *wire.Packet) { p.PKIEncrypted = true }),
			"on another channel": edited("position_reply", func(p *wire.Packet) { p.Channel = 1 }),
			"replayed battery":   edited("battery", func(p *wire.Packet) { p.RxRSSI = 0 }),
			"malformed payload":  edited("position", func(p *wire.Packet) { p.Decoded.Payload = []byte{0x0d} }),
		} {
			radio.say(frame)
			assert.Empty(t, guestEvents(h), name)
		}
	})
}

func TestWhatIsLeftOutOfAnEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, _, h := scripted(t)
		hear := func(name string, edit func(*wire.Packet)) bridge.Event {
			before := len(h.Events())
			radio.say(edited(name, edit))
			require.Len(t, h.Events(), before+1)
			return h.Events()[before]
		}
		assert.Zero(t, hear("text", func(p *wire.Packet) { p.RxTime += 3600 }).Time)
		assert.Zero(t, hear("text", func(p *wire.Packet) { p.RxTime -= 30 * 86400 }).Time)
		assert.Equal(t, unix(rxTime-3600), hear("text", func(p *wire.Packet) { p.RxTime -= 3600 }).Time)
		assert.Nil(t, hear("battery", payload(wire.Telemetry{DeviceMetrics: wire.DeviceMetrics{BatteryLevel: new(uint32(101))}})).BatteryPct)
		assert.Nil(t, hear("position", payload(wire.Position{LatitudeI: 91e7, LongitudeI: 1})).Fix)
		assert.Nil(t, hear("waypoint_received", payload(wire.Waypoint{ID: 1})).Marker)
		assert.False(t, hear("waypoint_received", payload(wire.Waypoint{LatitudeI: 1, Expire: rxTime + 3600})).Marker.Deleted)
		assert.Equal(t, "👍", hear("reaction", func(p *wire.Packet) { p.To, p.PKIEncrypted = 0x1a2b3c4d, true }).Text)
	})
}

func TestOnlyOurChannelGivesNames(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, b, h := scripted(t)
		radio.say(edited("user", payload(wire.User{LongName: "Ann"})))
		radio.say(edited("user", func(p *wire.Packet) { p.Channel = 1 }), vectors()["text"])
		assert.Equal(t, "Ann", guestEvents(h)[1].From.Name)

		for num := range wire.NodeNum(2 * maxNodes) {
			radio.say(wire.Frame(wire.FromRadio{NodeInfo: &wire.NodeInfo{Num: num + 1, User: wire.User{LongName: "x"}}}))
		}
		assert.Equal(t, maxNodes, b.nodes.Len())
	})
}

func TestACallOnBothPortsIsOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		radio, _, h := scripted(t)
		alert := vectors()["alert_received"]
		bell := edited("bell", func(p *wire.Packet) { p.Decoded.Payload = []byte("Need help \a") })
		radio.say(bell, alert)
		assert.Len(t, guestEvents(h), 1)
		radio.say(vectors()["bell"], alert)
		assert.Len(t, guestEvents(h), 3, "other words are another call")
		pass(time.Minute)
		radio.say(bell)
		assert.Len(t, guestEvents(h), 4, "and so is a later one")
	})
}

func FuzzReceive(f *testing.F) {
	for _, frame := range vectors() {
		f.Add(frame)
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		synctest.Test(t, func(t *testing.T) {
			radio, _, h := scripted(t)
			radio.say(stream)
			for _, e := range guestEvents(h) {
				_, err := wire.ParseID(e.From.ID)
				require.NoError(t, err)
				require.True(t, e.OnChannel || e.Direct)
				require.NotContains(t, e.Text, wire.Bell)
				if e.Fix != nil {
					require.NoError(t, e.Fix.Validate())
				}
			}
		})
	})
}
