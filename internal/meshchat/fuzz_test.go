package meshchat

import (
	"bytes"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

func FuzzAdvert(f *testing.F) {
	v := load(f)
	signed := map[string]bool{}
	for _, c := range v.Adverts {
		payload := c.Packet.packet(f).Payload
		signed[string(payload)] = true
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		if a, ok := ParseAdvert(payload); ok && a.Key == v.identity("guest").Key {
			require.True(t, signed[string(payload)], "a forgery")
		}
	})
}

func FuzzText(f *testing.F) {
	for _, c := range load(f).DirectTexts {
		f.Add([]byte(c.Packet.Plain))
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		Channel{}.Open(plain)
		if text, ok := ParseText(plain); ok {
			require.True(t, bytes.HasPrefix(plain, text.Plain()))
			again, _ := Channel{}.Open(Channel{}.Seal(text).Payload)
			require.Equal(t, text, again)
		}
	})
}

func FuzzPacket(f *testing.F) {
	v := load(f)
	for _, c := range v.DirectTexts {
		f.Add([]byte(c.Packet.OnAir))
		f.Add([]byte(c.Replies[0].OnAir))
	}
	ours, theirs := v.pair(f, "gateway", "guest"), v.pair(f, "guest", "gateway")
	f.Fuzz(func(t *testing.T, packet []byte) {
		p, _ := meshcore.Parse(packet)
		if ack, ok := ParseAck(p.Type, p.Payload); ok {
			require.True(t, bytes.Contains(p.Payload, ack[:]))
		}
		if plain, ok := ours.Open(p); ok {
			require.Equal(t, p.Payload, theirs.Seal(p.Type, plain).Payload)
		}
	})
}

func FuzzPathReturn(f *testing.F) {
	f.Add(PathReturn{Path{2, []byte{1, 2, 3, 4}}, TypeAck, []byte("ack...")}.Plain())
	f.Fuzz(func(t *testing.T, plain []byte) {
		if r, ok := ParsePathReturn(plain); ok {
			require.Equal(t, plain, r.Plain())
		}
	})
}

func FuzzTelemetry(f *testing.F) {
	for _, c := range load(f).Telemetry {
		if f.Add([]byte(c.Request.Plain)); c.Response != nil {
			f.Add([]byte(c.Response.Plain))
		}
	}
	f.Fuzz(func(t *testing.T, plain []byte) {
		ParseTelemetryRequest(plain)
		if got, ok := ParseTelemetry(plain); ok {
			again, _ := ParseTelemetry(got.Plain())
			again.AltitudeM = got.AltitudeM // It is not written without a position.
			require.Equal(t, got, again)
		}
	})
}

func FuzzReport(f *testing.F) {
	for _, text := range []string{
		"#TEL:G8A0rgSrmIDKAQE", "#WAY:a1|Hut|46.5|7.8|open|CAMP|", "[LOC]46.5,7.8", "[WAY]46.5,7.8 Hut", "m:46.5,7.8|Hut|poi", "Gprefixlat.lon.time",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s, ok := ParseSARPosition(0xffff, []byte(text)); ok {
			require.Len(t, s.KeyPrefix, 12)
		}
		r, ok := ParseReport(text)
		if !ok {
			require.Zero(t, r)
		}
		if r.Place != nil {
			require.Zero(t, r.Sender, "a place moves nobody")
			require.Less(t, math.Abs(r.Place.Lat), 1001.0)
		}
	})
}
