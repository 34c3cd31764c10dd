package tile

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestABoxAsItIsTyped(t *testing.T) {
	for _, text := range []string{
		"-118.35,36.55,-118.25,36.62", " -118.35, 36.55, -118.25, 36.62\n", "[-118.35, 36.55, -118.25, 36.62]",
		"-118.35 36.55 -118.25 +36.62", "−118.35;36.55;−118.25;36.62",
	} {
		b, err := ParseBounds(text)
		require.NoError(t, err, text)
		assert.Equal(t, Bounds{-118.35, 36.55, -118.25, 36.62}, b, text)
	}
}

func TestAWrongBoxIsNamedWithTheCause(t *testing.T) {
	for text, cause := range map[string]string{
		"":                              "four numbers",
		"7,9 46,5 8,0 46,6":             "decimal points",
		"118W,36N,117W,37N":             "minus sign",
		"1,NaN,2,3":                     "not a number",
		"36.55,-118.35,36.62,-118.25":   "swapped",
		"886000,5873000,887000,5874000": "want degrees",
		"1,2,Inf,3":                     "want degrees",
		"8,46,8,47":                     "no area",
		"7,47,8,46":                     "south, 47, is north",
		"-118.25,36,-118.35,37":         "west, -118.25, is east",
		"179.5,-17,-179.5,-16":          "cross longitude 180",
		"7,86,8,87":                     "latitude 85",
	} {
		_, err := ParseBounds(text)
		assert.ErrorContains(t, err, cause, text)
	}
}

func TestTheTilesOfABox(t *testing.T) {
	assert.Equal(t, []ID{{14, 8554, 5790}}, slices.Collect(Bounds{7.96, 46.58, 7.97, 46.585}.Tiles(14)))
	assert.Equal(t, []ID{{1, 0, 1}}, slices.Collect(Bounds{-180, -90, 0, 0}.Tiles(1)), "a tile that only touches is left out")
	assert.EqualValues(t, 1<<60, Bounds{-180, -90, 180, 90}.Count(MaxZoom))
}

func FuzzParseBounds(f *testing.F) {
	f.Add("-118.35,36.55,-118.25,36.62", uint8(12))
	f.Add("-180,-90,180,90", uint8(2))
	f.Fuzz(func(t *testing.T, text string, zoom uint8) {
		b, err := ParseBounds(text)
		if err != nil {
			return
		}
		again, err := ParseBounds(b.String())
		require.NoError(t, err)
		require.Equal(t, b, again)
		z := int(zoom) % (MaxZoom + 1)
		first, last := b.corners(z)
		require.True(t, first.Valid() && last.Valid() && b.Count(z) > 0)
		covered := first.Bounds().Union(last.Bounds())
		const slack = 1e-9
		require.True(t, covered.West <= b.West+slack && covered.East >= b.East-slack)
		require.True(t, covered.North >= min(b.North, maxLatitude)-slack && covered.South <= max(b.South, -maxLatitude)+slack)
	})
}
