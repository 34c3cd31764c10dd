package wire

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/mvds/internal/pb"
	"github.com/posse-mesh/posse/transport"
)

const epoch = 1_700_000_000

var home, away = GroupID{1}, GroupID{2}

var compact = Compact{Home: &home, Groups: []GroupID{home, away}}

// flatten lists a payload's records in a form that does not depend on how a
// codec groups and orders them.
func flatten(p Payload) (records []string) {
	for _, c := range p.Claims {
		for _, id := range c.IDs {
			records = append(records, fmt.Sprintf("claim %d %v %x %b %d %x", c.Kind, c.Urgent, c.Peers, c.Parts, c.Block, id))
		}
	}
	for _, d := range p.Digests {
		holders := d.Holders
		d.Holders = nil // It would print as an address.
		records = append(records, fmt.Sprintf("digest %#v %+v", d, holders))
	}
	for _, m := range p.Messages {
		records = append(records, fmt.Sprintf("message %x %d %x", m.Group, m.Timestamp, m.Body))
	}
	for _, f := range p.Fragments {
		records = append(records, fmt.Sprintf("fragment %+v", f))
	}
	for _, pull := range p.Pulls {
		records = append(records, fmt.Sprintf("pull %+v", pull))
	}
	for _, h := range p.Horizons {
		records = append(records, fmt.Sprintf("horizon %+v", h))
	}
	slices.Sort(records)
	return records
}

func drawBytes(t *rapid.T, least, most int) []byte {
	return rapid.SliceOfN(rapid.Byte(), least, most).Draw(t, "bytes")
}

func drawMessage(t *rapid.T, most int) Message {
	return Message{rapid.SampledFrom(compact.Groups).Draw(t, "group"), rapid.Int64().Draw(t, "timestamp"), drawBytes(t, 0, most)}
}

func drawSpan(t *rapid.T) Span {
	a, b := rapid.Int64().Draw(t, "a"), rapid.Int64().Draw(t, "b")
	return rapid.SampledFrom([]Span{AllTime, Instant(a), {min(a, b), max(a, b)}, {math.MinInt64, b}}).Draw(t, "span")
}

func drawDigest(t *rapid.T, name *rapid.Generator[transport.PeerID], isRadio bool) Digest {
	d := Digest{
		Group: drawMessage(t, 0).Group, To: name.Draw(t, "to"), Span: drawSpan(t),
		Heavy: !isRadio && rapid.Bool().Draw(t, "heavy"), Answer: rapid.Bool().Draw(t, "answer"),
		Summary: Summary{rapid.Uint64().Draw(t, "count"), rapid.Uint64().Draw(t, "sum")},
	}
	d.Holders = drawHolders(t, name)
	return d
}

func drawHolders(t *rapid.T, name *rapid.Generator[transport.PeerID]) *Holders {
	if !rapid.Bool().Draw(t, "has holders") {
		return nil
	}
	h := &Holders{Bitmap: drawBytes(t, 0, maxRadioRoster/8), Names: rapid.SliceOfN(name, 0, 40).Draw(t, "names"), Asks: rapid.Bool().Draw(t, "asks")}
	if len(h.Bitmap) > 0 {
		h.Roster = rapid.Uint32().Draw(t, "roster")
	}
	return h
}

func drawPull(t *rapid.T, name *rapid.Generator[transport.PeerID]) Pull {
	p := Pull{Group: drawMessage(t, 0).Group, To: name.Draw(t, "to"), Span: drawSpan(t)}
	p.From = rapid.OneOf(rapid.Just(p.First), rapid.Int64Range(p.First, p.Last)).Draw(t, "from")
	p.Filter = Filter{rapid.Byte().Draw(t, "salt"), rapid.Uint8Max(MaxHashes).Draw(t, "hashes"), drawBytes(t, 0, 100)}
	return p
}

// drawFrame offers a packer random records, of the sorts that its codec carries.
func drawFrame(t *rapid.T, p *Packer) {
	_, isRadio := p.codec.(Compact)
	idLen, nameLen := len(ID{}), rapid.IntRange(1, 64).Draw(t, "name length")
	if isRadio {
		idLen, nameLen = shortLen, transport.RadioNameLen
	}
	name := rapid.Custom(func(t *rapid.T) transport.PeerID { return transport.PeerID(drawBytes(t, nameLen, nameLen)) })
	for range rapid.IntRange(0, 12).Draw(t, "records") {
		switch kind := rapid.IntRange(0, 7).Draw(t, "kind"); {
		case kind <= int(Request):
			var id ID
			c := Claim{Kind: ClaimKind(kind), Peers: rapid.SliceOfN(name, 0, MaxNamed).Draw(t, "peers")}
			copy(id[:], drawBytes(t, idLen, idLen))
			if isRadio {
				p.Level = rapid.SampledFrom([]transport.Priority{transport.Normal, transport.Urgent}).Draw(t, "level")
			}
			if isRadio && c.Kind == Request {
				c.Parts = PartSet(rapid.Uint16().Draw(t, "parts"))
			}
			if !isRadio && c.Kind == Request && rapid.Bool().Draw(t, "has parts") {
				c.Parts, c.Block = PartSet(rapid.Uint64Min(1).Draw(t, "parts")), rapid.Uint16().Draw(t, "block")
				clear(id[shortLen:])
			}
			if !isRadio && c.Kind == Ack {
				c.Holders = drawHolders(t, name)
			}
			p.AddClaim(c, id, Route{})
		case kind == 3:
			p.AddDigest(drawDigest(t, name, isRadio), Route{})
		case kind == 4 && isRadio:
			m := drawMessage(t, 50)
			m.Body = append(m.Body, make([]byte, rapid.IntRange(maxWhole, 1700).Draw(t, "length"))...)
			cutting := compact.Cut(m, m.ID())
			f := cutting.Fragment(rapid.IntRange(0, cutting.Count()-1).Draw(t, "index"))
			clear(f.ID[shortLen:])
			p.AddFragment(f, Route{})
		case kind == 5:
			pull := drawPull(t, name)
			pull.Heavy = !isRadio && rapid.Bool().Draw(t, "heavy")
			p.AddPull(pull, drawDigest(t, name, isRadio), Route{})
		case kind == 6:
			p.AddHorizon(Horizon{drawMessage(t, 0).Group, rapid.Int64().Draw(t, "horizon")}, Route{})
		default:
			p.AddMessage(drawMessage(t, 200), Route{})
		}
	}
}

func TestPackedFramesRoundTripAndTakeTheRoomClaimed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		codec Codec
		room  int
		slack int // the most by which a named claim's size is overstated
	}{{RFC{4000}, 4000, 4}, {compact, transport.RadioFrame, 0}} {
		t.Run(fmt.Sprintf("%T", c.codec), rapid.MakeCheck(func(t *rapid.T) {
			var p Packer
			p.Start(c.codec, transport.Room{Max: c.room})
			drawFrame(t, &p)
			data := c.codec.Encode(&p.payload)

			named := len(slices.DeleteFunc(slices.Clone(p.payload.Claims), isPlain))
			require.LessOrEqual(t, len(data), c.room-p.room)
			require.GreaterOrEqual(t, len(data), c.room-p.room-named*c.slack)

			got, err := c.codec.Decode(data)
			require.NoError(t, err)
			require.Equal(t, flatten(p.payload), flatten(got))
		}))
	}
}

func TestARadioFrameIsNeverOverfilledAndAlwaysMarked(t *testing.T) {
	t.Parallel()
	var p Packer // Each frame also shows that nothing is left of the last.
	rapid.Check(t, func(t *rapid.T) {
		room := rapid.IntRange(0, transport.RadioFrame).Draw(t, "room")
		p.Start(compact, transport.Room{Max: room})
		drawFrame(t, &p)
		data := p.Finish().Data
		require.LessOrEqual(t, len(data), room)
		require.Equal(t, p.Empty(), len(data) == 0)

		got, err := compact.Decode(data)
		require.NoError(t, err)
		require.False(t, got.Version1())
	})
}

// everyRecord has one compact record of each type.
var everyRecord = Payload{
	Claims: []Claim{
		{Kind: Ack, IDs: []ID{{1, 2, 3, 4, 5, 6}}},
		{Kind: Offer, Urgent: true, Peers: []transport.PeerID{"bob"}, IDs: []ID{{7}, {8}}},
		{Kind: Request, IDs: []ID{{9}}},
		{Kind: Request, Parts: 0b101, IDs: []ID{{10}}},
	},
	Digests: []Digest{
		{Group: home, To: "bob", Span: AllTime, Summary: Summary{300, 0xABCD}},
		{Group: home, To: "bob", Answer: true, Span: Span{-1, 9}, Summary: Summary{1, 2}},
	},
	Messages:  []Message{{home, epoch, []byte("hi")}, {away, 1, []byte("ho")}},
	Fragments: []Fragment{{Group: home, ID: ID{11}, Index: 1, Count: 2, Data: []byte("end")}},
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
	assert.Equal(t, golden, hex.EncodeToString(compact.Encode(&everyRecord)))

	data, _ := hex.DecodeString(golden)
	got, err := compact.Decode(data)
	require.NoError(t, err)
	assert.Equal(t, flatten(everyRecord), flatten(got))
	assert.True(t, got.Version1())
}

// Whatever decodes must mean the same after it is encoded again.
func fuzzCodec(f *testing.F, c Codec) {
	f.Add(c.Encode(&everyRecord))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := c.Decode(data)
		if err != nil {
			return
		}
		again, err := c.Decode(c.Encode(&p))
		require.NoError(t, err)
		require.Equal(t, flatten(p), flatten(again))
		require.Equal(t, p.Version1(), again.Version1())
	})
}

func FuzzRFCCodec(f *testing.F) {
	for _, v := range payloadVectors(f) {
		f.Add([]byte(v.Hex))
	}
	fuzzCodec(f, RFC{})
}

// The fields that are coded by hand must read as the generated code reads them.
func FuzzRFCCodecAgainstGenerated(f *testing.F) {
	for _, v := range payloadVectors(f) {
		f.Add([]byte(v.Hex))
	}
	f.Add(RFC{}.Encode(&everyRecord))
	f.Fuzz(func(t *testing.T, data []byte) {
		var generated pb.Payload
		refusal := proto.UnmarshalOptions{DiscardUnknown: true}.Unmarshal(data, &generated)
		got, err := RFC{}.Decode(data)
		require.Equal(t, refusal == nil, err == nil)
		if err != nil {
			return
		}
		clean, err := proto.Marshal(&generated)
		require.NoError(t, err)
		want, err := RFC{}.Decode(clean)
		require.NoError(t, err)
		require.Equal(t, flatten(want), flatten(got))
		require.Equal(t, want.Malformed, got.Malformed)
	})
}

func FuzzCompactCodec(f *testing.F) {
	for _, sample := range extensionSamples {
		f.Add(unhex(f, sample.golden))
	}
	fuzzCodec(f, compact)
}
