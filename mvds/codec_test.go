package mvds

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/transport"
)

var compact = compactCodec{home: &home, groups: []GroupID{home, away}}

// flatten lists a payload's records in a form that does not depend on how a
// codec groups and orders them.
func flatten(p payload) (records []string) {
	for _, c := range p.claims {
		for _, id := range c.ids {
			records = append(records, fmt.Sprintf("claim %d %v %x %b %s", c.kind, c.urgent, c.peers, c.parts, id))
		}
	}
	for _, d := range p.digests {
		records = append(records, fmt.Sprintf("digest %#v", d))
	}
	for _, m := range p.messages {
		records = append(records, fmt.Sprintf("message %x %d %x", m.Group, m.Timestamp, m.Body))
	}
	for _, f := range p.fragments {
		records = append(records, fmt.Sprintf("fragment %x %s %d/%d %x", f.group, f.id, f.index, f.count, f.data))
	}
	slices.Sort(records)
	return records
}

func drawBytes(t *rapid.T, least, most int) []byte {
	return rapid.SliceOfN(rapid.Byte(), least, most).Draw(t, "bytes")
}

func drawMessage(t *rapid.T, most int) Message {
	return Message{rapid.SampledFrom(compact.groups).Draw(t, "group"), rapid.Int64().Draw(t, "timestamp"), drawBytes(t, 0, most)}
}

// drawFrame offers a packer random records, of the sorts that its codec carries.
func drawFrame(t *rapid.T, p *packer) {
	_, isRadio := p.codec.(compactCodec)
	idLen, nameLen := len(ID{}), rapid.IntRange(1, 64).Draw(t, "name length")
	if isRadio {
		idLen, nameLen = shortLen, transport.RadioNameLen
	}
	name := rapid.Custom(func(t *rapid.T) transport.PeerID { return transport.PeerID(drawBytes(t, nameLen, nameLen)) })
	for range rapid.IntRange(0, 12).Draw(t, "records") {
		switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
		case kind <= int(request):
			n := note{kind: claimKind(kind), peers: rapid.SliceOfN(name, 0, maxNamed).Draw(t, "peers")}
			copy(n.id[:], drawBytes(t, idLen, idLen))
			if isRadio {
				p.level = rapid.SampledFrom([]transport.Priority{transport.Normal, transport.Urgent}).Draw(t, "level")
			}
			if isRadio && n.kind == request {
				n.parts = partSet(rapid.Uint16().Draw(t, "parts"))
			}
			p.note(n)
		case kind == 3:
			a, b := rapid.Int64().Draw(t, "a"), rapid.Int64().Draw(t, "b")
			p.digest(digest{
				group: drawMessage(t, 0).Group, to: name.Draw(t, "to"),
				heavy: !isRadio && rapid.Bool().Draw(t, "heavy"), answer: rapid.Bool().Draw(t, "answer"),
				span:    rapid.SampledFrom([]span{always, {min(a, b), max(a, b)}, {math.MinInt64, b}}).Draw(t, "span"),
				summary: summary{rapid.Uint64().Draw(t, "count"), rapid.Uint64().Draw(t, "sum")},
			}, false)
		case kind == 4 && isRadio:
			m := drawMessage(t, 50)
			m.Body = append(m.Body, make([]byte, rapid.IntRange(maxWhole, 1700).Draw(t, "length"))...)
			f := cut(m, m.ID(), rapid.IntRange(0, fragmentCount(m)-1).Draw(t, "index"))
			clear(f.id[shortLen:])
			p.fragment(f, false)
		default:
			p.message(drawMessage(t, 200), false)
		}
	}
}

func TestPackedFramesRoundTripAndTakeTheRoomClaimed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		codec codec
		room  int
		slack int // the most by which a named claim's size is overstated
	}{{rfcCodec{}, 4000, 4}, {compact, transport.RadioFrame, 0}} {
		t.Run(fmt.Sprintf("%T", c.codec), rapid.MakeCheck(func(t *rapid.T) {
			p := packer{codec: c.codec, room: c.room}
			drawFrame(t, &p)
			data := c.codec.encode(&p.payload)

			named := len(slices.DeleteFunc(slices.Clone(p.claims), func(c claim) bool { return len(c.peers) == 0 }))
			require.LessOrEqual(t, len(data), c.room-p.room)
			require.GreaterOrEqual(t, len(data), c.room-p.room-named*c.slack)

			got, err := c.codec.decode(data)
			require.NoError(t, err)
			require.Equal(t, flatten(p.payload), flatten(got))
		}))
	}
}

func TestFragmentsJoinInAnyOrder(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		m := drawMessage(t, 20)
		m.Body = append(m.Body, slices.Repeat([]byte("abc"), rapid.IntRange(42, 600).Draw(t, "length"))...)
		var parts []fragment
		for i := range fragmentCount(m) {
			parts = append(parts, cut(m, m.ID(), i))
			require.LessOrEqual(t, compact.fragmentSize(parts[i]), transport.RadioFrame)
		}
		var a assembly
		for i, f := range rapid.Permutation(parts).Draw(t, "order") {
			a.add(f)
			require.Equal(t, i == len(parts)-1, a.missing == 0)
		}
		got, ok := a.message(m.Group, m.ID().short())
		require.True(t, ok)
		require.Equal(t, m, got)
	})
}

// everyRecord has one compact record of each type.
var everyRecord = payload{
	claims: []claim{
		{kind: ack, ids: []ID{{1, 2, 3, 4, 5, 6}}},
		{kind: offer, urgent: true, peers: names("bob"), ids: []ID{{7}, {8}}},
		{kind: request, ids: []ID{{9}}},
		{kind: request, parts: 0b101, ids: []ID{{10}}},
	},
	digests: []digest{
		{group: home, to: "bob", span: always, summary: summary{300, 0xABCD}},
		{group: home, to: "bob", answer: true, span: span{-1, 9}, summary: summary{1, 2}},
	},
	messages:  []Message{text(epoch, "hi"), {away, 1, []byte("ho")}},
	fragments: []fragment{{home, ID{11}, 1, 2, []byte("end")}},
}

// Radios in the field send these bytes, so later releases must read them.
func TestCompactGolden(t *testing.T) {
	const golden = "0001" + "010203040506" + // ack
		"3102" + "626f62" + "070000000000" + "080000000000" + // urgent offer to bob
		"4001" + "090000000000" + // request
		"6001" + "0005" + "0a0000000000" + // request for two fragments
		"c0" + "626f62" + "ac02" + "000000000000abcd" + // digest of everything
		"c3" + "626f62" + "010a" + "01" + "0000000000000002" + // answer about a span
		"8007" + "80c49fd50c" + "6869" + // message
		"e002000000" + "8003" + "02" + "686f" + // message of another group
		"a10203" + "0b0000000000" + "656e64" // fragment
	assert.Equal(t, golden, hex.EncodeToString(compact.encode(&everyRecord)))

	data, _ := hex.DecodeString(golden)
	got, err := compact.decode(data)
	require.NoError(t, err)
	assert.Equal(t, flatten(everyRecord), flatten(got))
}

// Whatever decodes must mean the same after it is encoded again.
func fuzzCodec(f *testing.F, c codec) {
	f.Add(c.encode(&everyRecord))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := c.decode(data)
		if err != nil {
			return
		}
		again, err := c.decode(c.encode(&p))
		require.NoError(t, err)
		require.Equal(t, flatten(p), flatten(again))
	})
}

func FuzzRFCCodec(f *testing.F) {
	for _, v := range payloadVectors(f) {
		f.Add([]byte(v.Hex))
	}
	fuzzCodec(f, rfcCodec{})
}

func FuzzCompactCodec(f *testing.F) { fuzzCodec(f, compact) }
