package meshcore

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestParseSettings(t *testing.T) {
	for _, text := range []string{"eu-narrow", " EU-Narrow", "869.618,62.5,8,8", "869.6180, 62.50, 8, 8"} {
		s, err := ParseSettings(text)
		require.NoError(t, err)
		assert.Equal(t, Settings{869_618_000, 62_500, 8, 8}, s)
		assert.Equal(t, "869.618,62.5,8,8", s.String())
	}
	for text, want := range map[string]string{
		"europe":               "eu-narrow, eu-wide",
		"869,618,62,5,8,8":     "as in 869.618,62.5,8,8",
		"869.618,62.5,SF8,8":   `"SF8" is not a number`,
		"869618000,62.5,8,8":   "150 to 2500 MHz",
		"NaN,62.5,8,8":         "150 to 2500 MHz",
		"869.618,62500,8,8":    "500 kHz, not 62500",
		"869.618,62,8,8":       "500 kHz, not 62",
		"869.618,62.5,6,8":     "spreading factor",
		"869.618,62.5,264,8":   "spreading factor",
		"869.618,62.5,8,4":     "coding rate",
		"869.618,62.5,8,5.001": "coding rate",
	} {
		_, err := ParseSettings(text)
		assert.ErrorContains(t, err, want, text)
	}
}

func TestDutyLimitFollowsTheBand(t *testing.T) {
	for kHz, want := range map[uint32]float64{
		433_650: 0.1, 864_000: 0.001, 866_000: 0.01, 868_300: 0.01, 869_000: 0.001,
		869_300: 0.001, 869_618: 0.1, 869_850: 0.01, 910_525: 1,
	} {
		assert.Equal(t, want, Settings{FrequencyHz: kHz * 1000}.DutyLimit(), "%d kHz", kHz)
	}
}

func TestZeroSettingsHaveNoAirtime(t *testing.T) {
	assert.Zero(t, Settings{}.Airtime(21))
}

func FuzzSettingsText(f *testing.F) {
	f.Add("")
	f.Add("433.123456,7.8,12,5")
	for name, s := range presets {
		require.NoError(f, s.Validate(), name)
		f.Add(name)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var s, again Settings
		if s.UnmarshalText([]byte(text)) != nil {
			return
		}
		out, err := s.MarshalText()
		require.NoError(t, err)
		require.NoError(t, again.UnmarshalText(out))
		require.Equal(t, s, again)
	})
}
