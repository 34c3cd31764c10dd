package meshtasticwire

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/require"
)

func FuzzReader(f *testing.F) {
	for _, v := range load(f).Streams {
		f.Add(v.bytes())
	}
	f.Fuzz(func(t *testing.T, stream []byte) {
		found := bodies(bytes.NewReader(stream))
		require.Equal(t, found, bodies(iotest.OneByteReader(bytes.NewReader(stream))))
		for _, body := range found {
			require.LessOrEqual(t, len(body), maxBody)
			var there bool
			_, stream, there = bytes.Cut(stream, append(binary.BigEndian.AppendUint16([]byte(mark), uint16(len(body))), body...))
			require.True(t, there, "a frame that is not in the stream")
		}
	})
}

// stable checks that what decodes as an M encodes to bytes that decode to the same.
func stable[M any](t *testing.T, b []byte) {
	m, err := Unmarshal[M](b)
	if err != nil {
		require.Equal(t, errMalformed, err)
		return
	}
	again, err := Unmarshal[M](Marshal(m))
	require.NoError(t, err)
	require.Equal(t, Marshal(m), Marshal(again))
}

func FuzzUnmarshal(f *testing.F) {
	all := load(f)
	for _, v := range slices.Concat(all.FromRadio, all.ToRadio) {
		body := v.bytes()[headerSize:]
		f.Add(body)
		if m, _ := Unmarshal[FromRadio](body); m.Packet != nil && m.Packet.Decoded != nil {
			f.Add(m.Packet.Decoded.Payload)
		}
	}
	f.Add(all.Links[0].bytes())
	f.Fuzz(func(t *testing.T, b []byte) {
		for _, check := range []func(*testing.T, []byte){
			stable[FromRadio], stable[ToRadio], stable[ChannelSet],
			stable[Position], stable[User], stable[Routing], stable[Waypoint], stable[Telemetry],
		} {
			check(t, b)
		}
	})
}
