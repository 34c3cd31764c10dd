package lora

import "time"

// usage estimates [transport.Room.Used]. The busier the channel, the fewer of its
// packets can be read, so each one heard also stands for those that were missed.
type usage struct {
	total  time.Duration
	missed float64 // packets for each one heard, lately
}

// noteSkip records that a neighbour's counter has skipped some packets of its own.
func (u *usage) noteSkip(packets int) {
	// A longer silence more likely means that it was out of range.
	const mostSkipped, memory = 7, 16
	u.missed += (float64(min(packets, mostSkipped)) - u.missed) / memory
}

func (u *usage) addSent(airtime time.Duration) { u.total += airtime }

func (u *usage) addHeard(airtime time.Duration) {
	u.total += time.Duration((1 + u.missed) * float64(airtime))
}

// frameAirtime returns how much of a packet's airtime is due to a frame in it that
// is not brief. One that rides with its sender's own brief frame costs only its bytes.
func (f *Flood) frameAirtime(packetLen, frameLen int, riding bool) time.Duration {
	if riding || frameLen == 0 {
		return f.settings.Airtime(packetLen) - f.settings.Airtime(packetLen-frameLen)
	}
	return f.settings.Airtime(packetLen)
}
