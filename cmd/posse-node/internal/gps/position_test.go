package gps

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var typed = map[[2]float64][]string{
	{46.55, 7.98}: {
		"46.55,7.98", " 46.55 ,\t7.98\r\n", "46.55 7.98", "46.55;7.98", "+46.55, +7.98", "(46.55, 7.98)", "46.55\u00a07.98",
		"46.55N 7.98E", "46.55 n, 7.98 e", "N46.55 E7.98", "N 46.55 E 7.98", "46.55N7.98E", "7.98E 46.55N", "46.55N, 7.98",
		"46.55°, 7.98°", "46.55° N 7.98° E", "46.55º 7.98º", "46.55/7.98",
		`46°33'00"N 7°58'48"E`, "46°33′0″N, 7°58′48″E", "46°33’00”N 7°58’48”E", "46°33'00'' 7°58'48''",
		"N 46° 33.000' E 007° 58.800'", "46 33 N 7 58.8 E", "46 33 0, 7 58 48", "46°33'N 7°58'48\"E",
	},
	{-33.5, -70.25}: {"-33.5,-70.25", "−33.5, −70.25", "–33.5 –70.25", "33.5S 70.25W", "S33 30 W70 15", "-33°30' -70°15'"},
	{-0.5, 32.5}:    {"-0°30', 32°30'", "-.5,32.5"},
	{0, 32.5}:       {"0,32.5"},
	{46, 8}:         {"46,8", "46 8"},
}

func TestParsePosition(t *testing.T) {
	t.Parallel()
	for want, texts := range typed {
		for _, text := range texts {
			p, err := ParsePosition(text)
			if assert.NoError(t, err) {
				assert.InDeltaSlice(t, want[:], []float64{p.Lat, p.Lon}, 1e-9, text)
			}
		}
	}
}

func TestParsePositionNamesTheCause(t *testing.T) {
	t.Parallel()
	for cause, texts := range map[string][]string{
		"decimal commas":     {"46,55 7,98", "46,55,7,98", "46,55; 7,98", "46,55, 7,98", "46,5 7.9", "N46,55 E7,98", "46,55 7"},
		"more than one way":  {"46.5 S 7.9"},
		"minus sign":         {"-33.5S 70W"},
		"north or south":     {"46N 7S", "46E 7W"},
		"under 60":           {"46°61'N 7°E"},
		"latitude 151.2":     {"151.2,-33.7"},
		"longitude 181":      {"1,181"},
		"no fix":             {"0,0"},
		"want a latitude":    {"", "46.55", "46.55,7.98,2061", "46 33 7 58", "NaN,NaN", "1e5", "base camp", "46.5 30 N 7 E"},
		"too long for a pos": {strings.Repeat("1 ", 200)},
	} {
		for _, text := range texts {
			_, err := ParsePosition(text)
			assert.ErrorContains(t, err, cause, text)
		}
	}
}

func FuzzParsePosition(f *testing.F) {
	for _, texts := range typed {
		f.Add(texts[len(texts)-1])
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := ParsePosition(text); err == nil {
			require.NoError(t, p.Validate())
		}
	})
}
