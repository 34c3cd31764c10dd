package meshcore

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Settings are what two radios must share to hear each other. The zero value
// means that none are given, and its text is empty.
type Settings struct {
	FrequencyHz uint32
	BandwidthHz uint32
	SF          uint8 // spreading factor, 7 to 12
	CR          uint8 // coding rate 4/CR, 5 to 8
}

// presets are those of the MeshCore app.
var presets = map[string]Settings{
	"eu-narrow":     {869_618_000, 62_500, 8, 8},
	"eu-wide":       {869_525_000, 250_000, 11, 5},
	"eu-433":        {433_650_000, 62_500, 8, 8},
	"nl":            {869_618_000, 62_500, 7, 5},
	"cz":            {869_432_000, 62_500, 7, 5},
	"us":            {910_525_000, 62_500, 7, 5},
	"us-socal":      {927_875_000, 62_500, 7, 5},
	"au":            {915_800_000, 250_000, 10, 5},
	"au-mid":        {915_075_000, 125_000, 9, 5},
	"au-narrow":     {916_575_000, 62_500, 7, 8},
	"au-south-west": {923_125_000, 62_500, 8, 8},
	"nz":            {917_375_000, 62_500, 7, 5},
}

// bandwidthsHz are those that a LoRa chip has. A KISS modem accepts any other
// without complaint, and stays where it was.
var bandwidthsHz = []uint32{7_800, 10_400, 15_600, 20_800, 31_250, 41_700, 62_500, 125_000, 250_000, 500_000}

// ParseSettings reads the name of a preset, such as "eu-narrow", or
// MHZ,KHZ,SF,CR, such as "869.618,62.5,8,8".
func ParseSettings(text string) (Settings, error) {
	if s, ok := presets[strings.ToLower(strings.TrimSpace(text))]; ok {
		return s, nil
	}
	fields := strings.Split(text, ",")
	if len(fields) != 4 {
		return Settings{}, fmt.Errorf("LoRa settings %q are neither MHZ,KHZ,SF,CR (as in 869.618,62.5,8,8) nor a preset: %s",
			text, strings.Join(slices.Sorted(maps.Keys(presets)), ", "))
	}
	var v [4]float64
	for i, field := range fields {
		var err error
		if v[i], err = strconv.ParseFloat(strings.TrimSpace(field), 64); err != nil {
			return Settings{}, fmt.Errorf("LoRa settings %q: %q is not a number", text, field)
		}
	}
	frequencyHz, bandwidthHz := math.Round(v[0]*1e6), math.Round(v[1]*1e3)
	if err := check(frequencyHz, bandwidthHz, v[2], v[3]); err != nil {
		return Settings{}, fmt.Errorf("LoRa settings %q: %w", text, err)
	}
	return Settings{uint32(frequencyHz), uint32(bandwidthHz), uint8(v[2]), uint8(v[3])}, nil
}

// Validate says what is wrong with the settings, if anything.
func (s Settings) Validate() error {
	return check(float64(s.FrequencyHz), float64(s.BandwidthHz), float64(s.SF), float64(s.CR))
}

// check takes floats so that typed numbers are judged before they are narrowed.
func check(frequencyHz, bandwidthHz, sf, cr float64) error {
	whole := func(v, low, high float64) bool { return low <= v && v <= high && v == math.Trunc(v) }
	switch {
	case !whole(frequencyHz, 150e6, 2500e6):
		return fmt.Errorf("the frequency must be from 150 to 2500 MHz, not %g", frequencyHz/1e6)
	case !whole(bandwidthHz, 0, 500e3) || !slices.Contains(bandwidthsHz, uint32(bandwidthHz)):
		return fmt.Errorf("the bandwidth must be 7.8, 10.4, 15.6, 20.8, 31.25, 41.7, 62.5, 125, 250 or 500 kHz, not %g", bandwidthHz/1e3)
	case !whole(sf, 7, 12):
		return fmt.Errorf("the spreading factor must be from 7 to 12, not %g", sf)
	case !whole(cr, 5, 8):
		return fmt.Errorf("the coding rate must be from 5 to 8, not %g", cr)
	}
	return nil
}

// String returns MHZ,KHZ,SF,CR.
func (s Settings) String() string {
	if s == (Settings{}) {
		return ""
	}
	return fmt.Sprintf("%g,%g,%d,%d", float64(s.FrequencyHz)/1e6, float64(s.BandwidthHz)/1e3, s.SF, s.CR)
}

// MarshalText returns what [Settings.String] does.
func (s Settings) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what [ParseSettings] does, and empty text as zero.
func (s *Settings) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*s = Settings{}
		return nil
	}
	parsed, err := ParseSettings(string(text))
	if err == nil {
		*s = parsed
	}
	return err
}
