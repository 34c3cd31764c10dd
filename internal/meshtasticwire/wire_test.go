package meshtasticwire

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"
	"regexp"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type vector struct {
	Name, Hex, URL   string
	Decoded, Payload json.RawMessage
	Frames           []string
}

type vectors struct {
	ToRadio   []vector `json:"to_radio"`
	FromRadio []vector `json:"from_radio"`
	Links     []vector `json:"channel_urls"`
	Streams   []vector
}

func load(t testing.TB) (all vectors) {
	file, err := os.ReadFile("testdata/frames.json")
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(file, &all))
	return all
}

func (v vector) bytes() []byte {
	b, _ := hex.DecodeString(v.Hex)
	return b
}

var (
	jsonKey   = regexp.MustCompile(`"\w+":`)
	jsonBytes = regexp.MustCompile(`("(?:payload|psk)":)"([0-9a-f]*)"`)
)

// check decodes b, and compares it with what the makers' decoder made of it. Our fields have
// the same names as theirs, but for case and underscores.
func check[M any](t *testing.T, b []byte, theirs json.RawMessage) M {
	theirs = jsonKey.ReplaceAllFunc(theirs, func(key []byte) []byte { return bytes.ReplaceAll(key, []byte("_"), nil) })
	theirs = jsonBytes.ReplaceAllFunc(theirs, func(field []byte) []byte {
		parts := jsonBytes.FindSubmatch(field)
		value, _ := json.Marshal(vector{Hex: string(parts[2])}.bytes())
		return slices.Concat(parts[1], value)
	})
	var want M
	require.NoError(t, json.Unmarshal(theirs, &want))
	got, err := Unmarshal[M](b)
	require.NoError(t, err)
	assert.Equal(t, want, got)
	again, err := Unmarshal[M](Marshal(want))
	require.NoError(t, err)
	assert.Equal(t, want, again)
	return want
}

func checkPayload(t *testing.T, p *Packet, theirs json.RawMessage) {
	if theirs == nil {
		return
	}
	switch b := p.Decoded.Payload; p.Decoded.PortNum {
	case PositionPort:
		check[Position](t, b, theirs)
	case UserPort:
		check[User](t, b, theirs)
	case RoutingPort:
		check[Routing](t, b, theirs)
	case WaypointPort:
		check[Waypoint](t, b, theirs)
	default:
		check[Telemetry](t, b, theirs)
	}
}

func TestToRadioVectors(t *testing.T) {
	for _, v := range load(t).ToRadio {
		t.Run(v.Name, func(t *testing.T) {
			m := check[ToRadio](t, v.bytes()[headerSize:], v.Decoded)
			checkPayload(t, m.Packet, v.Payload)
			assert.Equal(t, v.bytes(), Frame(m))
		})
	}
}

func TestFromRadioVectors(t *testing.T) {
	for _, v := range load(t).FromRadio {
		t.Run(v.Name, func(t *testing.T) {
			checkPayload(t, check[FromRadio](t, v.bytes()[headerSize:], v.Decoded).Packet, v.Payload)
		})
	}
}

func TestLinkVectors(t *testing.T) {
	for _, v := range load(t).Links {
		set := check[ChannelSet](t, v.bytes(), v.Decoded)
		assert.Equal(t, v.URL, set.Link())
		parsed, err := ParseLink(v.URL)
		require.NoError(t, err)
		assert.Equal(t, set, parsed)
	}
	for _, link := range []string{"", "CgA", linkPrefix + "*", linkPrefix + "Cg"} {
		_, err := ParseLink(link)
		assert.Error(t, err, link)
	}
}

func bodies(stream io.Reader) (found [][]byte) {
	for r := NewReader(stream); ; {
		body, err := r.Next()
		if err != nil {
			return found
		}
		found = append(found, body)
	}
}

func TestStreamVectors(t *testing.T) {
	all := load(t)
	for _, v := range all.Streams {
		var want [][]byte
		for _, name := range v.Frames {
			i := slices.IndexFunc(all.FromRadio, func(v vector) bool { return v.Name == name })
			want = append(want, all.FromRadio[i].bytes()[headerSize:])
		}
		assert.Equal(t, want, bodies(bytes.NewReader(v.bytes())), v.Name)
		assert.Equal(t, want, bodies(iotest.OneByteReader(bytes.NewReader(v.bytes()))), v.Name)
	}
}

func TestMalformedMessages(t *testing.T) {
	for name, b := range map[string]string{
		"cut short": "\x12\x05\x0d", "field zero": "\x00\x00", "wrong type": "\x10\x01", "wrong type inside": "\x12\x02\x08\x01",
	} {
		m, err := Unmarshal[FromRadio]([]byte(b))
		assert.ErrorIs(t, err, errMalformed, name)
		assert.Zero(t, m, name)
	}
}

func TestIDs(t *testing.T) {
	n, err := ParseID("!0badcafe")
	require.NoError(t, err)
	assert.Equal(t, NodeNum(0x0badcafe), n)
	for _, id := range []string{"", "0badcafe", "!badcafe", "!0BADCAFE", "!00000000", "!ffffffff", "!10badcafe"} {
		_, err := ParseID(id)
		assert.Error(t, err, id)
	}
}
