package wire

import (
	"encoding/hex"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/transport"
)

// join decodes frames of one fragment each, in a random order, and returns what they carry.
func join(t *rapid.T, codec Codec, maxFrame int, frames [][]byte) Payload {
	a := NewAssembly(len(frames))
	var f Fragment
	for _, data := range rapid.Permutation(frames).Draw(t, "order") {
		require.LessOrEqual(t, len(data), maxFrame)
		_, missing := a.Missing().First()
		require.True(t, missing)
		p, err := codec.Decode(data)
		require.NoError(t, err)
		f = p.Fragments[0]
		require.Equal(t, len(data), codec.FragmentSize(f))
		a.Add(f)
	}
	_, missing := a.Missing().First()
	require.False(t, missing)

	content := a.Content()
	got, ok := codec.Join(f, slices.Clone(content))
	require.True(t, ok)
	content[len(content)-1]++
	_, ok = codec.Join(f, content)
	require.False(t, ok, "content that does not hash to its ID")
	return got
}

func TestFragmentsJoinInAnyOrder(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		codec, maxFrame, most := Codec(compact), transport.RadioFrame, 1800
		if rapid.Bool().Draw(t, "not a radio") {
			maxFrame, most = rapid.IntRange(MinFrame, 300).Draw(t, "frame"), MaxBody-20
			codec = RFC{maxFrame}
		}
		m := drawMessage(t, 20)
		m.Body = append(m.Body, slices.Repeat([]byte("abc"), rapid.IntRange(100, most/3).Draw(t, "length"))...)
		cutting := codec.Cut(m, m.ID())
		require.Equal(t, codec.Fragments(m.Timestamp, len(m.Body)), cutting.Count())
		var frames [][]byte
		for i := range cutting.Count() {
			frames = append(frames, codec.Encode(&Payload{Fragments: []Fragment{cutting.Fragment(i)}}))
		}
		require.Equal(t, []Message{m}, join(t, codec, maxFrame, frames).Messages)
	})
}

func TestAnyRecordCrossesTheSmallestFrame(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var p Packer
		codec, room := RFC{MinFrame}, transport.Room{Max: MinFrame}
		p.Start(codec, room)
		drawFrame(t, &p)
		want := flatten(p.payload)
		frames := [][]byte{p.Finish().Data}
		p.Start(codec, room)
		for f, ok := p.Leftover(); ok; f, ok = p.Leftover() {
			frames = append(frames, f.Data)
		}
		got, err := codec.Decode(frames[0])
		require.NoError(t, err)
		require.LessOrEqual(t, len(frames[0]), MinFrame)
		if len(frames) > 1 {
			got = join(t, codec, MinFrame, frames)
		}
		require.Equal(t, want, flatten(got))
	})
}

func TestRFCFragmentsAndHorizonsGolden(t *testing.T) {
	p := Payload{
		Claims:   []Claim{{Kind: Request, Parts: 0b101, Block: 1, IDs: []ID{{10}}}},
		Horizons: []Horizon{{home, -2}},
		Fragments: []Fragment{
			{ID: ID{11}, Index: 1, Count: 2, Data: []byte("end")},
			{ID: ID{12}, Index: 0, Count: 258, Data: []byte("x"), Once: true},
		},
	}
	golden := "eabe0215" + "0802" + "1a060a0000000000" + "210500000000000000" + "2801" + // request for fragments 64 and 66
		"fabe020d" + "0b0000000000" + "0001" + "0002" + "656e64" + // fragment of a stored message
		"fabe020b" + "0c0000000000" + "0000" + "8102" + "78" + // fragment of another record
		"82bf0224" + "0a20" + hex.EncodeToString(home[:]) + "1003" // horizon
	assert.Equal(t, golden, hex.EncodeToString(RFC{}.Encode(&p)))
	got, err := RFC{}.Decode(unhex(t, golden))
	require.NoError(t, err)
	assert.Equal(t, flatten(p), flatten(got))
}
