package wire

import (
	"encoding/hex"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(text)
	require.NoError(t, err)
	return data
}

// Parts of the samples.
const (
	ofHome      = "e0" + "feffffff"                           // the next record extends home, 01000000
	ofAway      = "e0" + "fdffffff"                           // or away, 02000000
	plainDigest = "d1" + "616e6e" + "02" + "000000000000abcd" // ann's, marked, of everything
	plainHi     = "9007" + "80c49fd50c" + "6869"              // a marked message
)

func annsDigest(group GroupID, span Span, h *Holders) []Digest {
	return []Digest{{Group: group, Answer: true, To: "ann", Span: span, Summary: Summary{2, 0xABCD}, Holders: h}}
}

// extensionSamples has all that version 1 lacks. Radios in the field send these
// bytes, so never make them anew.
var extensionSamples = map[string]struct {
	payload Payload
	golden  string
}{
	"the mark beside a claim": {
		Payload{Reconciles: true, Claims: []Claim{{Kind: Ack, IDs: []ID{{1, 2, 3, 4, 5, 6}}}}},
		"0000" + "0001" + "010203040506",
	},
	"the mark on a digest":  {Payload{Reconciles: true, Digests: annsDigest(home, AllTime, nil)}, plainDigest},
	"the mark on a message": {Payload{Reconciles: true, Messages: []Message{{home, epoch, []byte("hi")}}}, plainHi},
	"a holder set": {
		Payload{Reconciles: true, Digests: annsDigest(home, Instant(epoch), &Holders{
			Roster: 0xa2c29a18, Bitmap: []byte{0x05, 0x01}, Names: []transport.PeerID{"zed"}, Asks: true,
		})},
		"d3" + "616e6e" + "80c49fd50c" + "00" + "02" + "000000000000abcd" +
			ofHome + "800b" + "02" + // 11 bytes of kind 1
			"82" + "a2c29a18" + "0501" + // it asks, and has two bytes of bitmap
			"7a6564",
	},
	"a holder set with no bitmap, of another group": {
		Payload{Reconciles: true, Digests: annsDigest(away, AllTime, &Holders{Names: []transport.PeerID{"bob", "zed"}})},
		"e002000000" + plainDigest + ofAway + "8008" + "02" + "00" + "626f62" + "7a6564",
	},
	"a pull of everything, by one who holds nothing": {
		Payload{Reconciles: true, Digests: annsDigest(home, AllTime, nil), Pulls: []Pull{
			{Group: home, To: "bob", Span: AllTime, From: math.MinInt64},
		}},
		plainDigest + ofHome + "8006" + "04" + "626f62" + "00" + "00",
	},
	"a horizon": {
		Payload{Reconciles: true, Digests: annsDigest(home, AllTime, nil), Horizons: []Horizon{{home, epoch}}},
		plainDigest + ofHome + "8006" + "06" + "80c49fd50c",
	},
	"a pull with every field": {
		Payload{Reconciles: true, Digests: annsDigest(home, AllTime, nil), Pulls: []Pull{{
			Group: home, To: "bob", Span: Span{epoch, epoch + 300}, From: epoch + 1,
			Filter: NewFilter([]ShortID{0x010203040506, 0x070000000000}, 4, 0x2a),
		}}},
		plainDigest + ofHome + "8016" + "04" + // 22 bytes of kind 2
			"626f62" + "1f" + "2a" + // to bob; From, a span and seven hashes; the salt
			"80c49fd50c" + "ac02" + "82c49fd50c" + // the span, and From
			"161a9d04",
	},
}

func TestExtensionGolden(t *testing.T) {
	for what, sample := range extensionSamples {
		t.Run(what, func(t *testing.T) {
			assert.Equal(t, sample.golden, hex.EncodeToString(compact.Encode(&sample.payload)))
			got, err := compact.Decode(unhex(t, sample.golden))
			require.NoError(t, err)
			assert.Equal(t, flatten(sample.payload), flatten(got))
			assert.True(t, got.Reconciles)
		})
	}
}

// Version 1 skips a well formed message of a group that it is not in. A member of
// the inverted groups shows that an extension is no more than that.
func TestToVersion1AnExtensionIsAMessageOfAnotherGroup(t *testing.T) {
	others := []GroupID{{0xfe, 0xff, 0xff, 0xff}, {0xfd, 0xff, 0xff, 0xff}}
	reader := Compact{Home: &home, Groups: slices.Concat(compact.Groups, others)}
	for what, sample := range extensionSamples {
		t.Run(what, func(t *testing.T) {
			want, extensions := sample.payload, len(sample.payload.Pulls)+len(sample.payload.Horizons)
			want.Pulls, want.Horizons, want.Digests = nil, nil, slices.Clone(want.Digests)
			for i := range want.Digests {
				if d := &want.Digests[i]; d.Holders != nil {
					d.Holders, extensions = nil, extensions+1
				}
			}
			got, err := reader.Decode(compact.Encode(&sample.payload))
			require.NoError(t, err)
			require.Len(t, got.Messages, len(want.Messages)+extensions)
			got.Messages = slices.DeleteFunc(got.Messages, func(m Message) bool { return slices.Contains(others, m.Group) })
			assert.Equal(t, flatten(want), flatten(got))
		})
	}
}

func TestFragmentsAndHellosShowNoVersion(t *testing.T) {
	for _, p := range []Payload{{}, {Fragments: everyRecord.Fragments}} {
		unmarked := compact.Encode(&p)
		p.Reconciles = true
		assert.Equal(t, unmarked, compact.Encode(&p))
		got, err := compact.Decode(unmarked)
		require.NoError(t, err)
		assert.False(t, got.Reconciles || got.Version1())
	}
}

func TestAnUnknownExtensionIsSkipped(t *testing.T) {
	want, err := compact.Decode(unhex(t, plainDigest+plainHi))
	require.NoError(t, err)
	for what, record := range map[string]string{
		"kind 9":                         ofHome + "8004" + "12" + "c0ffee",
		"kind 0":                         ofHome + "8001" + "00",
		"a long kind":                    ofHome + "8003" + "8101" + "ff",
		"a pull of a group we're not in": "e0" + "fcffffff" + "8006" + "04" + "626f62" + "0000",
	} {
		got, err := compact.Decode(unhex(t, plainDigest+record+plainHi))
		require.NoError(t, err, what)
		assert.Equal(t, want, got, what)
	}
}

func TestAMalformedExtensionIsAnError(t *testing.T) {
	for what, data := range map[string]string{
		"holders with no digest":            ofHome + "8002" + "02" + "00",
		"holders of another group's digest": plainDigest + ofAway + "8002" + "02" + "00",
		"holders with no body":              plainDigest + ofHome + "8001" + "02",
		"a bitmap cut short":                plainDigest + ofHome + "8007" + "02" + "02" + "a2c29a18" + "05",
		"a name cut short":                  plainDigest + ofHome + "8004" + "02" + "00" + "7a65",
		"a pull with no salt":               ofHome + "8005" + "04" + "626f62" + "00",
		"a pull without its span":           ofHome + "8006" + "04" + "626f62" + "08" + "00",
		"From before the span":              ofHome + "8009" + "04" + "626f62" + "18" + "00" + "0401" + "02",
		"From after the span":               ofHome + "8009" + "04" + "626f62" + "18" + "00" + "0401" + "08",
	} {
		_, err := compact.Decode(unhex(t, data))
		assert.ErrorIs(t, err, errMalformed, what)
	}
}

// packedLen returns the length of a radio frame that must take what add gives it.
func packedLen(t *testing.T, add func(*Packer) bool) int {
	t.Helper()
	var p Packer
	p.Start(compact, transport.Room{Max: transport.RadioFrame})
	require.True(t, add(&p), "it does not fit")
	return len(p.Finish().Data)
}

func TestTheLargestPullFitsAFrameWithItsDigest(t *testing.T) {
	const (
		filterBytes = 80        // the most that package exchange sends
		lastDate    = 1<<34 - 1 // in the year 2514, the last to take five bytes
		messages    = 1<<21 - 1
	)
	for what, c := range map[string]struct {
		group GroupID
		span  Span
		from  int64
		want  int
	}{
		"all time, from any timestamp": {home, AllTime, math.MaxInt64, 118},
		"any span, all filtered":       {home, Span{math.MinInt64, math.MaxInt64 - 1}, math.MinInt64, 128},
		"any dates":                    {home, Span{epoch, lastDate}, lastDate, 123},
		"any dates, of another group":  {away, Span{epoch, lastDate}, lastDate, 128},
	} {
		t.Run(what, func(t *testing.T) {
			pull := Pull{c.group, false, "bob", c.span, c.from, NewFilter([]ShortID{1}, filterBytes, 0)}
			own := Digest{Group: c.group, To: "ann", Span: AllTime, Summary: Summary{Count: messages}}
			assert.Equal(t, c.want, packedLen(t, func(p *Packer) bool { return p.AddPull(pull, own, Route{}) }))
		})
	}
}

func TestAPullGoesWithItsDigestOrNotAtAll(t *testing.T) {
	sample := extensionSamples["a pull with every field"]
	pull, own, size := sample.payload.Pulls[0], sample.payload.Digests[0], len(sample.golden)/2
	var p Packer
	p.Start(compact, transport.Room{Max: size - 1})
	assert.False(t, p.AddPull(pull, own, Route{}))
	assert.Empty(t, p.Finish().Data)

	p.Start(compact, transport.Room{Max: size})
	assert.True(t, p.AddPull(pull, own, Route{}))
	assert.Equal(t, sample.golden, hex.EncodeToString(p.Finish().Data))
}

func TestTheLargestHolderSetFitsAFrameWithItsDigest(t *testing.T) {
	everyone := names(maxRadioRoster)
	holders := NewRoster(everyone).Encode(everyone)
	require.Empty(t, holders.Names)
	for group, want := range map[GroupID]int{home: 121, away: 126} {
		d := Digest{Group: group, To: "ann", Span: Instant(math.MinInt64), Summary: Summary{Count: math.MaxUint32}, Holders: &holders}
		assert.Equal(t, want, packedLen(t, func(p *Packer) bool { return p.AddDigest(d, Route{}) }))
	}
}
