package wire

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const maxShortID = 1<<(8*shortLen) - 1

func randomIDs(luck *rand.Rand, n int) []ShortID {
	ids := make([]ShortID, n)
	for i := range ids {
		ids[i] = ShortID(luck.Uint64() & maxShortID)
	}
	return ids
}

// Peers must agree on these places, so never make them anew.
func TestFilterKnownAnswer(t *testing.T) {
	for _, c := range []struct {
		id   ShortID
		salt uint8
		size int
		want [MaxHashes]uint64
	}{
		{0x010203040506, 0x00, 80, [...]uint64{587, 182, 274, 317, 459, 433, 136}},
		{0x010203040506, 0x2a, 80, [...]uint64{16, 306, 43, 228, 20, 481, 218}},
		{0xffffffffffff, 0xff, 5, [...]uint64{34, 0, 2, 1, 35, 8, 36}},
	} {
		f, bits := NewFilter([]ShortID{c.id}, c.size, c.salt), make([]byte, c.size)
		for i, bit := range c.want {
			assert.Equal(t, bit, f.bit(c.id, uint8(i)))
			bits[bit/8] |= 1 << (bit % 8)
		}
		assert.Equal(t, Filter{c.salt, MaxHashes, bits}, f)
	}
}

func TestAFilterNeverMissesAnAddedID(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		ids := randomIDs(rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.IntRange(1, 1000).Draw(t, "IDs"))
		f := NewFilter(ids, rapid.IntRange(1, 80).Draw(t, "size"), rapid.Byte().Draw(t, "salt"))
		require.LessOrEqual(t, f.Hashes, uint8(MaxHashes))
		for _, id := range ids {
			require.True(t, f.Has(id))
		}
	})
}

func TestAFilterOfNothingHasNothing(t *testing.T) {
	for _, size := range []int{0, 4} {
		assert.False(t, NewFilter(nil, size, 0).Has(1), "%d bytes", size)
	}
}

func TestAFilterErrsAtTheRateThatItsSizeGives(t *testing.T) {
	t.Parallel()
	const filters, probes = 200, 1000
	luck := rand.New(rand.NewPCG(1, 0))
	for _, c := range []struct{ ids, size int }{{16, 16}, {80, 80}, {106, 80}, {300, 80}} {
		wrong := 0
		for salt := range uint8(filters) {
			f := NewFilter(randomIDs(luck, c.ids), c.size, salt)
			for _, id := range randomIDs(luck, probes) {
				if f.Has(id) {
					wrong++
				}
			}
		}
		best := math.Exp(-math.Ln2 * math.Ln2 * 8 * float64(c.size) / float64(c.ids))
		assert.InEpsilon(t, best, float64(wrong)/(filters*probes), 0.15, "%d IDs in %d bytes", c.ids, c.size)
	}
}

// Otherwise a message that one pull passes over would never be pulled.
func TestAnotherSaltErrsOnOtherIDs(t *testing.T) {
	t.Parallel()
	luck := rand.New(rand.NewPCG(1, 0))
	held := randomIDs(luck, 106)
	var once, twice float64
	for salt := range uint8(255) {
		first, second := NewFilter(held, 80, salt), NewFilter(held, 80, salt+1)
		for _, id := range randomIDs(luck, 1000) {
			if first.Has(id) {
				if once++; second.Has(id) {
					twice++
				}
			}
		}
	}
	assert.InEpsilon(t, 1.0/18, twice/once, 0.15, "it is as likely as for any other ID")
}
