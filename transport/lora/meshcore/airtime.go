package meshcore

import "time"

// Symbol is how long one LoRa symbol lasts, or zero if there is no bandwidth.
func (s Settings) Symbol() time.Duration {
	if s.BandwidthHz == 0 {
		return 0
	}
	return time.Second << s.SF / time.Duration(s.BandwidthHz)
}

// Airtime is how long a packet of that many bytes is on air, with the preamble
// of firmware v1.16 and later. Older firmware is up to 16 symbols quicker.
func (s Settings) Airtime(packetLen int) time.Duration {
	if s.SF <= 8 {
		return s.airtime(packetLen, 32)
	}
	return s.airtime(packetLen, 16)
}

// airtime is Semtech's formula for SF7 and up, explicit header, CRC on.
func (s Settings) airtime(packetLen, preamble int) time.Duration {
	symbol, sf := s.Symbol(), int(s.SF)
	bits := max(8*packetLen-4*sf+44, 0)
	perGroup := 4 * sf
	if symbol >= 16*time.Millisecond {
		perGroup -= 8 // Low-data-rate optimisation.
	}
	if perGroup <= 0 {
		return 0
	}
	groups := (bits + perGroup - 1) / perGroup
	return symbol*time.Duration(preamble+12+groups*int(s.CR)) + symbol/4
}

// bands are the European sub-bands and their limits, after ETSI EN 300 220-2.
// Where several hold a frequency the first applies.
var bands = []struct {
	lowHz, highHz uint32
	duty          float64
}{
	{433_050_000, 434_790_000, 0.1},
	{865_000_000, 868_600_000, 0.01},
	{869_400_000, 869_650_000, 0.1},
	{869_700_000, 870_000_000, 0.01},
	{863_000_000, 870_000_000, 0.001},
}

// DutyLimit is the share of an hour for which the band of the centre frequency
// lets one radio transmit, or 1 where no limit is known. It knows the European
// 433 and 868 MHz bands, and is not legal advice.
func (s Settings) DutyLimit() float64 {
	for _, b := range bands {
		if b.lowHz <= s.FrequencyHz && s.FrequencyHz <= b.highHz {
			return b.duty
		}
	}
	return 1
}
