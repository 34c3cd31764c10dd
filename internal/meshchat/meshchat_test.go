package meshchat

import (
	"crypto/ed25519"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

func each(t *testing.T, cases []vector, check func(*testing.T, vector)) {
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) { check(t, c) })
	}
}

func TestKeysAreTheFirmwares(t *testing.T) {
	v := load(t)
	require.NotEmpty(t, v.SharedSecrets)
	for _, c := range v.SharedSecrets {
		assert.Equal(t, v.Identities[c.B].PublicKey, v.identity(c.B).Key.String())
		assert.EqualValues(t, c.Secret, v.pair(t, c.A, c.B).secret)
		assert.EqualValues(t, c.Secret, v.pair(t, c.B, c.A).secret)
	}
	_, err := v.identity("guest").Pair(Key{1})
	assert.Error(t, err, "a point of small order")
	assert.Equal(t, v.Links[0].Link, Channel(v.Channel.Secret).Link(v.Links[0].Name, ""))
	assert.Equal(t, v.Links[1].Link, v.identity("gateway").Key.Link(v.Links[1].Name))
}

func TestNoKeyStartsWithAReservedByte(t *testing.T) {
	for _, reserved := range []byte{0, 0xff} {
		var seed [32]byte
		for i := 0; ed25519.NewKeyFromSeed(seed[:])[ed25519.SeedSize] != reserved; i++ {
			seed[0], seed[1] = byte(i), byte(i>>8)
		}
		assert.NotContains(t, []byte{0, 0xff}, NewIdentity(seed).Key[0])
		assert.Equal(t, NewIdentity(seed).Key, NewIdentity(seed).Key)
	}
}

func TestAdverts(t *testing.T) {
	v := load(t)
	each(t, v.Adverts, func(t *testing.T, c vector) {
		payload, id := c.Packet.packet(t).Payload, v.identity(c.From)
		a, ok := ParseAdvert(payload)
		if require.Equal(t, c.Decoded.Type == rolePerson, ok); !ok {
			return
		}
		assert.Equal(t, Advert{id.Key, c.Decoded.Timestamp, c.Decoded.Name, c.Decoded.position()}, a)
		if !strings.Contains(c.Name, "0,0") {
			assert.Equal(t, payload, id.Advert(a.Stamp, a.Name, a.Position).Payload)
		}
	})
	each(t, v.AdvertsRefused, func(t *testing.T, c vector) {
		_, ok := ParseAdvert(sample{OnAir: c.OnAir}.packet(t).Payload)
		assert.Equal(t, strings.HasPrefix(c.Name, "timestamp"), ok, "only a replay is well formed")
	})
}

func TestChannelTexts(t *testing.T) {
	v := load(t)
	channel := Channel(v.Channel.Secret)
	each(t, v.ChannelTexts, func(t *testing.T, c vector) {
		p, want := c.Packet.packet(t), Text{Stamp: c.Timestamp, Body: c.Received.Text + string(c.Received.TextHex)}
		text, ok := channel.Open(p.Payload)
		require.True(t, ok)
		assert.Equal(t, want, text)
		assert.Equal(t, p.Hash(), channel.Seal(want).Hash())
		_, ok = Channel{}.Open(p.Payload)
		assert.False(t, ok)
	})
}

func TestDirectTextsAndTheirAcks(t *testing.T) {
	v := load(t)
	each(t, v.DirectTexts, func(t *testing.T, c vector) {
		want, author := Text{c.Timestamp, c.Attempt, c.Text}, v.identity(c.From).Key
		text, ok := ParseText(v.open(t, c.To, c.From, c.Packet))
		require.True(t, ok)
		assert.Equal(t, want, text)
		assert.Equal(t, c.Packet.packet(t).Hash(), v.pair(t, c.From, c.To).Seal(TypeText, want.Plain()).Hash())
		assert.Equal(t, Ack(c.ExpectedAck), want.Ack(author))
		_, ok = v.pair(t, c.To, "stranger").Open(c.Packet.packet(t))
		assert.False(t, ok)

		for _, reply := range c.Replies {
			p := reply.packet(t)
			if p.Type == TypePath {
				r, _ := ParsePathReturn(v.open(t, c.From, c.To, reply))
				p.Type, p.Payload = r.ExtraType, r.Extra
			}
			ack, ok := ParseAck(p.Type, p.Payload)
			assert.True(t, ok)
			assert.Equal(t, Ack(c.ExpectedAck), ack)
			if len(p.Payload) == 6 {
				assert.Equal(t, p.Payload, want.Confirm(author, p.Payload[5]))
			}
		}
	})
	_, ok := ParseText([]byte("time\x04reboot"))
	assert.False(t, ok, "a console command")
}

func TestPathReturns(t *testing.T) {
	v := load(t)
	other := map[string]string{"guest": "gateway", "gateway": "guest"}
	each(t, v.Conversations, func(t *testing.T, c vector) {
		var path Path // of the last flood, which is the one that a path return answers
		for _, step := range c.Steps {
			p := step.packet(t)
			if p.Type == TypePath && step.Plain != nil {
				r, ok := ParsePathReturn(v.open(t, other[step.SentBy], step.SentBy, step))
				require.True(t, ok)
				assert.Equal(t, path, r.Path)
				assert.EqualValues(t, step.ReturnedPath, r.Hashes)
				assert.EqualValues(t, step.ExtraType, r.ExtraType)
				assert.Equal(t, p.Hash(), v.pair(t, step.SentBy, other[step.SentBy]).Seal(TypePath, r.Plain()).Hash())
			}
			if p.Flooded() {
				path = PathOf(p)
			} else if p.Hops() > 0 {
				assert.False(t, v.identity("guest").Key.MayOpen(p) || v.identity("gateway").Key.MayOpen(p), "it has hops to go")
			}
		}
	})
	// The firmware took this for a confirmation, and learnt the path.
	ack := Text{Stamp: 1800000000, Body: "Need water"}.Confirm(v.identity("guest").Key, 0)
	ours := v.pair(t, "gateway", "guest").Seal(TypePath, PathReturn{Path{1, []byte{0xbc, 0x65}}, TypeAck, ack}.Plain())
	assert.EqualValues(t, v.GatewayReplies[2].Packet.OnAir, ours.Bytes())
}

func TestTelemetry(t *testing.T) {
	v := load(t)
	each(t, v.Telemetry, func(t *testing.T, c vector) {
		tag, ok := ParseTelemetryRequest(v.open(t, "guest", "gateway", c.Request))
		require.True(t, ok)
		assert.Equal(t, c.Request.Tag, tag)
		if c.Request.InverseMask == baseAndLocation {
			ours := v.pair(t, "gateway", "guest").Seal(TypeRequest, TelemetryRequest(tag, 0x04030201))
			assert.EqualValues(t, c.Request.OnAir, Path{}.Direct(ours).Bytes())
		}
		if c.Response == nil {
			return
		}
		plain := v.open(t, "gateway", "guest", *c.Response)
		if c.Response.packet(t).Type == TypePath {
			r, _ := ParsePathReturn(plain)
			require.Equal(t, TypeResponse, r.ExtraType)
			plain = r.Extra
		}
		want := Telemetry{tag, 10 * c.Response.Centivolts, c.Response.GPS.position(), c.Response.GPS.AltCM / 100}
		got, _ := ParseTelemetry(plain)
		assert.Equal(t, want, got)
		assert.Equal(t, plain[:len(want.Plain())], want.Plain())
	})
}

func TestAppFormats(t *testing.T) {
	v := load(t)
	each(t, v.AppFormats, func(t *testing.T, c vector) {
		p, want := c.Packet.packet(t), c.Decoded
		if p.Type == meshcore.GroupData {
			dataType, data, err := meshcore.NewChannel([16]byte(v.Channel.Secret)).Open(p.Payload)
			require.NoError(t, err)
			s, _ := ParseSARPosition(dataType, data)
			assert.Equal(t, SARPosition{want.KeyPrefix, want.position(), want.Time, s.SpeedMPS}, s)
			if want.Time == 0 {
				assert.InDelta(t, want.SpeedKMH, *s.SpeedMPS*3.6, 1e-9)
			}
			return
		}
		text, _ := Channel(v.Channel.Secret).Open(p.Payload)
		r, ok := ParseReport(strings.TrimPrefix(text.Body, "Guest 1: "))
		require.Equal(t, want.Kind != "unspecified", ok)
		switch want.Kind {
		case "sender":
			assert.Equal(t, Report{Sender: want.position(), BatteryMV: want.RadioMV}, r)
		case "place":
			assert.Zero(t, r.Sender)
			assert.Equal(t, want.position(), r.Place.Position)
			assert.Equal(t, want.Label, r.Place.Name)
		}
	})
}

func TestWhatIsForAppsAndWhatIsForPeople(t *testing.T) {
	for text, forApps := range map[string]bool{
		"#WRC:a1|2|xyz": true, "#CAP:1": true, "#TEL:AAAA": true, "#TEL:": true,
		"#TEL: call 079 123 45 67": false, "#T: meet at the hut": false, "[LOC] unknown": false,
		"m: on my way": false, "see [WAY]1,2": false, "#WAY:which way?": false,
	} {
		r, ok := ParseReport(text)
		assert.Equal(t, forApps, ok, text)
		assert.Zero(t, r, text)
	}
	for text, id := range map[string]string{"#WAY:a1|7|46.5|7.8|open|CAMP|": "a1", "#WAY:7|46.5|7.8|open|CAMP": ""} {
		r, _ := ParseReport(text)
		assert.Equal(t, &Place{id, "7", "open", decoded{LatE4: 465000, LonE4: 78000}.position()}, r.Place, text)
	}
}
