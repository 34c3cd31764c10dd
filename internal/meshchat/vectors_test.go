package meshchat

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// raw is bytes that the vectors give in hex.
type raw []byte

func (r *raw) UnmarshalText(text []byte) error {
	b, err := hex.AppendDecode(nil, text)
	*r = b
	return err
}

// sample is a packet that the firmware made or took, and what is in it.
type sample struct {
	OnAir        raw `json:"on_air"`
	Plain, Ack   raw
	ReturnedPath raw    `json:"returned_path"`
	ExtraType    uint8  `json:"extra_type"`
	SentBy       string `json:"sent_by"`
	Tag          uint32
	InverseMask  uint8 `json:"inverse_mask"`
	Centivolts   int
	GPS          decoded
}

func (s sample) packet(t testing.TB) meshcore.Packet {
	p, err := meshcore.Parse(s.OnAir)
	require.NoError(t, err)
	return p
}

type decoded struct {
	Name, Kind, Label string
	Type              int
	Timestamp, Time   uint32
	LatE4             float64 `json:"lat_e4"`
	LonE4             float64 `json:"lon_e4"`
	LatE6             float64 `json:"lat_e6"`
	LonE6             float64 `json:"lon_e6"`
	LatE7             float64 `json:"lat_e7"`
	LonE7             float64 `json:"lon_e7"`
	AltCM             float64 `json:"alt_cm"`
	RadioMV           int     `json:"radio_mv"`
	KeyPrefix         string  `json:"key_prefix"`
	SpeedKMH          float64 `json:"speed_kmh"`
}

func (d decoded) position() beacons.Position {
	return beacons.Position{Lat: d.LatE4/1e4 + d.LatE6/1e6 + d.LatE7/1e7, Lon: d.LonE4/1e4 + d.LonE6/1e6 + d.LonE7/1e7}
}

type vector struct {
	Name, From, To, Text, Link string
	Timestamp                  uint32
	Attempt                    uint8
	OnAir                      raw `json:"on_air"`
	ExpectedAck                raw `json:"expected_ack"`
	Packet, Request            sample
	Response                   *sample
	Replies, Steps             []sample
	Decoded                    decoded
	Received                   struct {
		Text    string
		TextHex raw `json:"text_hex"`
	}
}

type vectors struct {
	Identities map[string]struct {
		Seed      raw
		PublicKey string `json:"public_key"`
	}
	SharedSecrets []struct {
		A, B   string
		Secret raw
	} `json:"shared_secrets"`
	Channel struct{ Secret raw }

	Adverts, Conversations, Telemetry, Links []vector

	AdvertsRefused []vector `json:"adverts_refused"`
	ChannelTexts   []vector `json:"channel_texts"`
	DirectTexts    []vector `json:"direct_texts"`
	AppFormats     []vector `json:"app_formats"`
	GatewayReplies []vector `json:"gateway_replies"`
}

func load(t testing.TB) (v vectors) {
	file, err := os.Open("testdata/people.json")
	require.NoError(t, err)
	defer file.Close()
	require.NoError(t, json.NewDecoder(file).Decode(&v))
	return v
}

func (v vectors) identity(name string) Identity {
	return NewIdentity([32]byte(v.Identities[name].Seed))
}

func (v vectors) pair(t testing.TB, ours, theirs string) *Pair {
	p, err := v.identity(ours).Pair(v.identity(theirs).Key)
	require.NoError(t, err)
	return p
}

// open returns what a sample holds for one identity from another.
func (v vectors) open(t testing.TB, ours, theirs string, s sample) []byte {
	p := s.packet(t)
	p.Path = nil // As it arrives.
	plain, ok := v.pair(t, ours, theirs).Open(p)
	require.True(t, ok)
	require.EqualValues(t, s.Plain, plain)
	return plain
}
