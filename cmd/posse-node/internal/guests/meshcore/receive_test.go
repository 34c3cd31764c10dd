package meshcore

import (
	"encoding/binary"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

func TestEveryCopyOfAChannelTextIsHeard(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		p := said(7, "Gil: ETA: 10 min")
		events := r.hear(p, through(hills, p), said(8, "Gil: ETA: 10 min"), said(7, "no name"), said(7, "Gil: "))
		require.Len(t, events, 3)
		assert.Equal(t, bridge.Event{From: bridge.Guest{Name: "Gil"}, OnChannel: true, Key: events[1].Key, Text: "ETA: 10 min"}, events[0])
		assert.NotEqual(t, events[0].Key, events[2].Key)

		line := bridge.Message{From: "Ann", Text: "[LOC]1,2"}.Line()
		e := r.hear(said(7, line))[0]
		assert.Equal(t, line, e.From.Name+": "+e.Text)

		r.host.SetKeys(bridge.Keys{Channel: [32]byte{3}, Former: [][32]byte{keys.Channel}, Own: keys.Own})
		assert.Empty(t, r.hear(p), "a handover ends the old channel")
		assert.Len(t, r.hear(channel(r.host.Keys()).Seal(meshchat.Text{Body: "Gil: hello"})), 1)
		assert.Empty(t, r.sent(time.Hour), "we never advertise")
	})
}

func TestAppFormatsOnTheChannelAndInDirectTexts(t *testing.T) {
	team := &beacons.Fix{Position: beacons.Position{Lat: 46.558123, Lon: 7.835456}, Detail: beacons.Detail{BatteryPct: new(79.0)}}
	for text, want := range map[string]bridge.Event{
		"#TEL:G8A0rgSrmIDKAQE":                  {Fix: team},
		"#TEL:AAAAAAAAAADKAQE":                  {BatteryPct: new(79.0)},
		"[LOC]46.5581,7.8354":                   {Fix: fix(hut)},
		"#WAY:a1|Hut|46.5581|7.8354|Open|CAMP|": {Marker: &bridge.Marker{ID: "a1", Name: "Hut", Note: "Open", Position: hut}},
		"[WAY]46.5581,7.8354 Hut":               {Marker: &bridge.Marker{ID: "46.558100,7.835400", Name: "Hut", Position: hut}},
		"Glove at 46.5581,7.8354":               {Text: "Glove at 46.5581,7.8354"},
		"[LOC]0,0":                              {}, "[LOC]91,7": {}, "m:46,181|Hut|poi": {}, "#CAP:1": {}, "#WRC:a1|2": {},
	} {
		withRig(t, func(t *testing.T, r *rig) {
			gil := newPerson(t, 1)
			r.admit(false, gil)
			events := r.hear(said(7, "Gil: "+text), gil.text(meshchat.Text{Stamp: 7, Body: text}))
			if want == (bridge.Event{}) {
				require.Len(t, events, 1, text) // A direct text still says that its sender is there.
			} else {
				require.Len(t, events, 2, text)
			}
			for _, e := range events {
				assert.Equal(t, want, bridge.Event{Fix: e.Fix, BatteryPct: e.BatteryPct, Text: e.Text, Marker: e.Marker}, text)
			}
			assert.Equal(t, meshchat.TypePath, r.one().Type, "the ack")
		})
	}
}

func TestAReplayedPositionIsDropped(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		now := uint32(time.Now().Unix())
		at := func(stamp uint32) mesh.Packet { return said(stamp, "Gil: [LOC]46.5,7.8") }
		assert.Len(t, r.hear(at(now-60), at(now-60), at(now-120)), 1)
		assert.Len(t, r.hear(said(now-120, "Hal: [LOC]46.5,7.8")), 1)
		assert.Len(t, r.hear(at(now+3600), at(now), at(now+3600)), 2, "a stamp from the future shuts nothing out")
		assert.Len(t, r.hear(at(1000), at(1060), at(now)), 2, "a clock was reset")

		r.host.refusing = true
		r.hear(at(now + 1))
		assert.Len(t, r.hear(at(now+1)), 1, "what the host refused is offered again")
	})
}

func TestSARPositions(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil, hal := newPerson(t, 1), newPerson(t, 2)
		r.admit(false, gil)
		datagram := func(p person, latE6 uint32) mesh.Packet {
			data := slices.Concat([]byte("G"), p.Ours[:6], binary.LittleEndian.AppendUint32(nil, latE6), []byte{0, 0, 0, 0, 36})
			return mesh.Packet{Route: mesh.Flood, Type: mesh.GroupData, Payload: mesh.NewChannel(channel(keys)).Seal(0xffff, data)}
		}
		events := r.hear(datagram(gil, 46e6), datagram(hal, 46e6), datagram(gil, 0), datagram(gil, 47e6), datagram(gil, 46e6))
		require.Len(t, events, 3)
		want := &beacons.Fix{Position: beacons.Position{Lat: 46}, Detail: beacons.Detail{SpeedMPS: new(10.0)}}
		assert.Equal(t, bridge.Event{From: gil.Guest, OnChannel: true, Key: events[0].Key, Fix: want}, events[0])
		assert.Equal(t, bridge.Guest{Name: hal.ID[:12]}, events[1].From)
	})
}

func TestAdverts(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		gil := newPerson(t, 1)
		advert := func(stamp uint32) mesh.Packet { return gil.id.Advert(stamp, "Gil", hut) }
		forged := advert(99)
		forged.Payload[len(forged.Payload)-1]++
		events := r.hear(forged, advert(5), advert(5), advert(4), advert(5), gil.id.Advert(6, "Gil", beacons.Position{}))
		require.Len(t, events, 2)
		assert.Equal(t, bridge.Event{From: gil.Guest, Key: events[0].Key, Fix: fix(hut)}, events[0])
		assert.Nil(t, events[1].Fix)

		r.admit(false, gil)
		assert.Empty(t, r.hear(advert(6)), "it was heard before its sender was admitted")
		assert.Len(t, r.hear(advert(7)), 1)
	})
}

func TestAFloodOfStrangersEvictsNoContact(t *testing.T) {
	t.Parallel()
	withRig(t, func(t *testing.T, r *rig) {
		gil := newPerson(t, 1)
		r.admit(false, gil)
		r.hear(gil.id.Advert(5, "Gil", hut), neighbourly(gil.path(hills, meshchat.NoExtra, nil)))
		for i := range 10_000 {
			r.Hear(meshchat.NewIdentity([32]byte{7, byte(i), byte(i >> 8)}).Advert(1, "stranger", hut))
			synctest.Wait()
		}
		assert.Len(t, r.hear(), 10_000)
		assert.Equal(t, maxStrangers, r.strangers.Len())
		assert.Len(t, r.peers, 1)
		assert.Equal(t, 1, r.replays.seen.Len()+r.replays.newest.Len())

		assert.Empty(t, r.hear(gil.id.Advert(5, "Gil", hut)))
		r.hear(neighbourly(gil.text(meshchat.Text{Body: "still here"})))
		assert.Equal(t, hills, meshchat.PathOf(r.one()))
	})
}

func TestHearNeverWaits(t *testing.T) {
	b := New()
	for range 2 * maxHeard {
		b.Hear(mesh.Packet{})
	}
	assert.Len(t, b.heard, maxHeard)
}

// FuzzReceive is a contact, and a holder of the channel's secret, who seals any bytes.
func FuzzReceive(f *testing.F) {
	for _, text := range []string{"time\x00Gil: #TEL:G8A0rgSrmIDKAQE", "time\x00[WAY]46.5,7.8 Hut", "\x02ab\x03acks", "Gprefixlat.lon.time"} {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, b []byte) {
		withRig(t, func(t *testing.T, r *rig) {
			gil := newPerson(t, 1)
			r.admit(false, gil)
			b = b[:min(len(b), mesh.MaxData)]
			raw, _ := mesh.Parse(b)
			text, _ := meshchat.ParseText(b)
			datagram := mesh.Packet{Type: mesh.GroupData, Payload: mesh.NewChannel(channel(keys)).Seal(0xffff, b)}
			for _, e := range r.hear(raw, datagram, channel(keys).Seal(text),
				gil.Seal(meshchat.TypeText, b), gil.Seal(meshchat.TypePath, b), gil.Seal(meshchat.TypeResponse, b)) {
				require.NotZero(t, e.From)
				require.True(t, e.Fix == nil || e.Fix.Validate() == nil && e.Fix.Time.IsZero() && e.Text == "")
				require.True(t, e.Marker == nil || e.Marker.Validate() == nil)
			}
			for _, p := range r.sent(time.Second) {
				_, err := mesh.Parse(p.Bytes())
				require.NoError(t, err)
			}
		})
	})
}
