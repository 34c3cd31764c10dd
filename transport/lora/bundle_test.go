package lora

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/posse-mesh/posse/transport"
)

func requireSameBriefs(t require.TestingT, want, got []brief) {
	require.Len(t, got, len(want))
	for i := range want {
		require.Equal(t, want[i].data(), got[i].data())
		require.Equal(t, want[i].hops, got[i].hops)
	}
}

func TestABundleRoundTripsInTheSizeItClaims(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var u bundle
		var want []brief
		room := rapid.IntRange(1, maxBody).Draw(t, "room")
		for range rapid.IntRange(0, 40).Draw(t, "frames") {
			b := newBrief(rapid.SliceOfN(rapid.Byte(), transport.MinBrief, transport.MaxBrief).Draw(t, "data"))
			if b.hops = rapid.IntRange(0, maxHops).Draw(t, "hops"); u.add(b, room) {
				want = append(want, b)
			}
		}
		data := u.append(nil)
		require.Len(t, data, u.size())
		require.LessOrEqual(t, len(data), room)

		got, rest, ok := readBundle(append(data, "rest"...))
		require.True(t, ok)
		require.Equal(t, "rest", string(rest))
		requireSameBriefs(t, want, got)

		_, _, ok = readBundle(data[:len(data)-1])
		require.False(t, ok, "cut short")
	})
}

func TestABundleSavesOnWhatFramesShare(t *testing.T) {
	var u bundle
	n := 0
	for u.add(newBrief(beacon(n).Data), maxBody) {
		n++
	}
	assert.Greater(t, n, 5*maxBody/transport.MinBrief)
}

func FuzzBundle(f *testing.F) {
	var u bundle
	for i := range 3 {
		f.Add(u.append(nil))
		u.add(newBrief(append(beacon(i).Data, "tail"[:i]...)), maxBody)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		briefs, rest, ok := readBundle(data)
		if !ok {
			return
		}
		var u bundle
		for _, b := range briefs {
			require.True(t, u.add(b, 1<<20))
		}
		again, _, ok := readBundle(u.append(nil))
		require.True(t, ok)
		require.LessOrEqual(t, len(rest), len(data)-u.tails)
		requireSameBriefs(t, briefs, again)
	})
}
