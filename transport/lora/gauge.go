package lora

import (
	"math"
	"time"
)

// gauge is the share of recent time in which we heard or sent a packet.
type gauge struct {
	share float64
	as    time.Duration
}

const gaugeSpan = 5 * time.Minute

// at returns the share. A gauge that has just started has had little time to rise,
// so its reading is scaled up, by ten at most.
func (g *gauge) at(now time.Duration) float64 {
	const warmUp, least = gaugeSpan * 5 / 3, 0.1
	return g.decayed(now) / min(max(float64(now)/float64(warmUp), least), 1)
}

func (g *gauge) decayed(now time.Duration) float64 {
	return g.share * math.Exp(float64(g.as-now)/float64(gaugeSpan))
}

func (g *gauge) add(now, airtime time.Duration) {
	g.share, g.as = g.decayed(now)+float64(airtime)/float64(gaugeSpan), now
}
