package place

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
)

var typed = map[[2]float64][]string{
	{46.55, 7.98}: {
		"46.55,7.98", " 46.55 ,\t7.98\r\n", "46.55 7.98", "46.55;7.98", "+46.55, +7.98", "(46.55, 7.98)", "46.55\u00a07.98",
		"46.55N 7.98E", "46.55 n, 7.98 e", "N46.55 E7.98", "N 46.55 E 7.98", "46.55N7.98E", "7.98E 46.55N", "46.55N, 7.98",
		"46.55°, 7.98°", "46.55° N 7.98° E", "46.55º 7.98º", "46.55/7.98",
		`46°33'00"N 7°58'48"E`, "46°33′0″N, 7°58′48″E", "46°33’00”N 7°58’48”E", "46°33'00'' 7°58'48''",
		"N 46° 33.000' E 007° 58.800'", "46 33 N 7 58.8 E", "46 33 0, 7 58 48", "46°33'N 7°58'48\"E",
		"46 33 N 7 58 48 E", "46°33'N 7.98°E", "046.55, 007.98", "7.98E, 46.55", "+46.55N +7.98E", "46.55, 7.98 E",
	},
	{-33.5, -70.25}: {"-33.5,-70.25", "−33.5, −70.25", "–33.5 –70.25", "33.5S 70.25W", "S33 30 W70 15", "-33°30' -70°15'", "- 33.5, - 70.25"},
	{-0.5, 32.5}:    {"-0°30', 32°30'", "-.5,32.5"},
	{0, 32.5}:       {"0,32.5"},
	{46, 8}:         {"46, 8", "46 8", "46.0,8.0", "46;8", "46N,8E", "46° 8°"},
	{-10, -20}:      {"-10,-20", "-10 -20"},
	{46, 120.5}:     {"46 120.5"},
}

func TestParse(t *testing.T) {
	t.Parallel()
	for want, texts := range typed {
		for _, text := range texts {
			p, err := Parse(text)
			if assert.NoError(t, err) {
				assert.InDeltaSlice(t, want[:], []float64{p.Lat, p.Lon}, 1e-9, text)
			}
		}
	}
}

func TestParseNamesTheCause(t *testing.T) {
	t.Parallel()
	for cause, texts := range map[string][]string{
		"decimal commas":     {"46,55", "-33,9", "46,55N", "N 46,55", "46,55°", "46,55 7,98", "46,55,7,98", "46,55; 7,98", "46,55, 7,98", "46,5 7.9", "N46,55 E7,98", "46,55 7"},
		"more than one way":  {"46.5 S 7.9"},
		"sign together":      {"-33.5S 70W", "+33.5S 70W"},
		"the dash":           {"46.55 - 7.98", "46.55 – 7.98", "46°33' - 7°58'", "46.55N - 7.98E", "-33.5 - 70.25"},
		"only one":           {"N46 33.5", "46 33.5 N", "46 33 N", "46° 33.5", "46° 33", "46 33.5", "46.55", `46°33'00"N`, "E 7 58.8"},
		"run together":       {"0046.50N/00032.40E", "4633.00N/00758.80E", "0046.50,00032.40", "N0046.5 E00032.4"},
		"lone":               {"E 46.55,7.98", "W 46.55 7.98", "46.55,7.98 S"},
		"same form":          {"2 46.55N 7.98E", "N46.55 E7 30"},
		"north or south":     {"46N 7S", "46E 7W"},
		"under 60":           {"46°61'N 7°E"},
		"latitude 151.2":     {"151.2,-33.7"},
		"longitude 181":      {"1,181"},
		"no fix":             {"0,0"},
		"want a latitude":    {"", "46.55,7.98,2061", "46 33 7 58", "NaN,NaN", "1e5", "base camp", "46.5 30 N 7 E"},
		"too long for a pos": {strings.Repeat("1 ", 200)},
	} {
		for _, text := range texts {
			_, err := Parse(text)
			assert.ErrorContains(t, err, cause, text)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, texts := range typed {
		f.Add(texts[len(texts)-1])
	}
	for _, texts := range spellings {
		for _, text := range texts {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		if p, err := Parse(text, portal); err == nil {
			require.NoError(t, p.Validate())
			if again, err := Parse(Text(p)); err == nil {
				require.Less(t, p.DistanceM(again), 1.0)
			} else {
				require.Less(t, p.DistanceM(beacons.Position{}), 1.0, "only what rounds to 0,0 is not read back")
			}
		}
	})
}
