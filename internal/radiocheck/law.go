package radiocheck

import (
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// usualDBm is what most boards transmit at until they are told otherwise.
const usualDBm = 22

// powerLimits are the European limits on radiated power, after ERC Recommendation
// 70-03. Where several hold a frequency the first applies.
var powerLimits = []struct {
	lowHz, highHz uint32
	dBm           int
}{
	{433_050_000, 434_790_000, 10},
	{869_400_000, 869_650_000, 27},
	{863_000_000, 870_000_000, 14},
}

// law returns the warnings about the limits that we know of. They are not legal advice.
func law(info radio.Info, duty float64) (warnings []string) {
	s := info.Settings
	if limit := s.DutyLimit(); duty > limit {
		warnings = append(warnings, fmt.Sprintf("A duty cycle of %.4g%% is above this band's legal limit of %.4g%%. Lower --duty.", 100*duty, 100*limit))
	}
	dBm, power := usualDBm, fmt.Sprintf("its own power, usually %d dBm", usualDBm)
	if info.PowerDBm != nil {
		dBm, power = *info.PowerDBm, fmt.Sprintf("%d dBm", *info.PowerDBm)
	}
	if limit, ok := powerLimit(s); ok && dBm > limit {
		warnings = append(warnings, fmt.Sprintf("The radio transmits at %s, and in Europe this band allows %d dBm ERP. "+
			"Give --tx-power %[2]d, less the antenna's gain.", power, limit))
	}
	if narrowForUSA(s) {
		warnings = append(warnings, fmt.Sprintf("In the USA, 47 CFR 15.247 asks for 500 kHz of bandwidth without hopping, and these settings use %g kHz. "+
			"15.249 allows that only at far less power. The point is disputed: check before you transmit.", float64(s.BandwidthHz)/1e3))
	}
	return warnings
}

func powerLimit(s meshcore.Settings) (dBm int, known bool) {
	for _, band := range powerLimits {
		if band.lowHz <= s.FrequencyHz && s.FrequencyHz <= band.highHz {
			return band.dBm, true
		}
	}
	return 0, false
}

// narrowForUSA leaves out the presets of the other countries that share the band.
func narrowForUSA(s meshcore.Settings) bool {
	abroad := slices.ContainsFunc([]string{"au", "au-mid", "au-narrow", "au-south-west", "nz"}, func(name string) bool {
		preset, _ := meshcore.ParseSettings(name)
		return hearEachOther(s, preset)
	})
	return 902e6 <= s.FrequencyHz && s.FrequencyHz <= 928e6 && s.BandwidthHz < 500e3 && !abroad
}
