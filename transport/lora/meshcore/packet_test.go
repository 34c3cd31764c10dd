package meshcore

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseRefuses(t *testing.T) {
	for name, c := range map[string]struct {
		packet []byte
		want   error
	}{
		"nothing":          {nil, errShort},
		"cut region codes": {[]byte{0x18, 1, 2, 3, 4}, errShort},
		"cut path":         {[]byte{0x19, 3, 1, 2}, errShort},
		"version 1":        {[]byte{0x59, 0, 1}, errVersion},
		"4-byte hashes":    {[]byte{0x19, 0xc0, 1}, errHashSize},
		"66-byte path":     {append([]byte{0x19, 0x40 | 33}, make([]byte, 70)...), errLong},
		"185-byte payload": {append([]byte{0x19, 0}, make([]byte, 185)...), errLong},
	} {
		_, err := Parse(c.packet)
		assert.ErrorIs(t, err, c.want, name)
	}
}

func TestParseDoesNotAllocate(t *testing.T) {
	packet := groupCases(t)[0].OnAir
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = Parse(packet) }))
}

func TestRelayedStopsAtAFullPath(t *testing.T) {
	for size, most := range map[int]int{1: 63, 2: 32, 3: 21} {
		p := Packet{Route: Flood, HashSize: size}
		for next, ok := p, true; ok; next, ok = p.Relayed([]byte{1, 2, 3}) {
			p = next
		}
		assert.Equal(t, most, p.Hops())
	}
}

func TestRelayedLeavesTheOriginalAlone(t *testing.T) {
	p := Packet{Path: make([]byte, 1, 8)}
	first, _ := p.Relayed([]byte{1})
	p.Relayed([]byte{2})
	assert.Equal(t, []byte{0, 1}, first.Path)
}

func TestScoped(t *testing.T) {
	flood, direct := Packet{Route: Flood, Payload: []byte{1}}, Packet{Route: Direct}
	assert.Equal(t, flood.Scoped("#alps"), flood.Scoped("alps"))
	assert.NotEqual(t, flood.Scoped("Alps"), flood.Scoped("alps"))
	assert.Equal(t, direct, direct.Scoped("alps"))
}

func TestOpenRefuses(t *testing.T) {
	c := NewChannel([16]byte{1})
	// sealed is what a holder of the secret can make of any plain text.
	sealed := func(plain []byte, blocks int) []byte {
		return c.cipher.Seal([]byte{c.name}, append(plain, make([]byte, 16*blocks-len(plain))...))
	}
	good := sealed([]byte{0, 1, 1, 'x'}, 1)
	require.Equal(t, c.Seal(0x100, []byte("x")), good)
	flipped := bytes.Clone(good)
	flipped[10] ^= 1

	for name, payload := range map[string][]byte{
		"nothing":          nil,
		"no blocks":        sealed(nil, 0),
		"part of a block":  good[:len(good)-1],
		"flipped bit":      flipped,
		"surplus block":    sealed([]byte{0, 1, 1, 'x'}, 2),
		"padding in use":   sealed([]byte{0, 1, 1, 'x', 'y'}, 1),
		"length overrun":   sealed([]byte{0, 1, 14}, 1),
		"more than a seal": sealed([]byte{0, 1, MaxData + 1}, 11),
	} {
		_, _, err := c.Open(payload)
		assert.ErrorIs(t, err, ErrDamaged, name)
	}
	_, _, err := NewChannel([16]byte{2}).Open(good)
	assert.ErrorIs(t, err, ErrForeign)
}

func FuzzParse(f *testing.F) {
	cases := groupCases(f)
	for _, c := range cases {
		f.Add([]byte(c.OnAir))
	}
	channel := NewChannel([16]byte(cases[0].Secret))
	f.Fuzz(func(t *testing.T, b []byte) {
		p, err := Parse(b)
		if err != nil {
			return
		}
		require.Equal(t, b, p.Bytes())
		require.Len(t, b, p.Len())
		if dataType, data, err := channel.Open(p.Payload); err == nil {
			require.Equal(t, p.Payload, channel.Seal(dataType, data))
		}
	})
}
