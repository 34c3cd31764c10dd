package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim"
)

// freshEnough is the freshness that defines capacity.
const freshEnough = 0.95

// point is one scenario's outcome over all the seeds.
type point struct {
	sim.Scenario
	freshness, reach, worstSource float64
	// These are in seconds. airtime is per beacon, and interval what the members really kept.
	age, airtime, interval, worstHour float64
}

func measure(s sim.Scenario) point {
	runs := simulate(s, seeds)
	beacons := mean(runs, func(r sim.Result) float64 { return float64(r.Beacons) })
	return point{
		Scenario:    s,
		freshness:   mean(runs, freshness),
		age:         mean(runs, age),
		reach:       mean(runs, func(r sim.Result) float64 { return r.Reach }),
		worstSource: mean(runs, func(r sim.Result) float64 { return r.WorstSource }),
		airtime:     mean(runs, func(r sim.Result) float64 { return r.Airtime.Seconds() }) / beacons,
		interval:    time.Hour.Seconds() * float64(s.Members) / beacons,
		worstHour:   slices.Max(values(runs, func(r sim.Result) float64 { return r.WorstHour.Seconds() })),
	}
}

func smallCrews() {
	heading("Small crews at 60 s", "Scenario", "Protocol", "Airtime per beacon", "Reach", "Freshness", "Position age")
	for _, s := range []sim.Scenario{
		{Terrain: sim.Field, Members: 12, Protocol: sim.Posse},
		{Terrain: sim.Field, Members: 12, Protocol: sim.Meshtastic},
		{Terrain: sim.Field, Members: 12, Protocol: sim.Flood},
		{Terrain: sim.Repeaters, Members: 12, Protocol: sim.Posse},
		{Terrain: sim.Repeaters, Members: 12, Protocol: sim.Flood},
		{Terrain: sim.Chain, Members: 3, Protocol: sim.Posse},
		{Terrain: sim.Chain, Members: 3, Protocol: sim.Flood},
	} {
		s.Interval = time.Minute
		p := measure(s)
		row("%s, %d members | %s | %.2f s | %.1f%% | %.1f%% | %.0f s", s.Terrain, s.Members, s.Protocol, p.airtime, 100*p.reach, 100*p.freshness, p.age)
	}
}

// curve is one protocol's freshness by crew size.
type curve []point

// capacity returns the largest crew that was fresh enough.
func (c curve) capacity() (largest point) {
	for _, p := range c {
		if p.freshness >= freshEnough && p.Members > largest.Members {
			largest = p
		}
	}
	return largest
}

// rivalCurve finds a rival's capacity to the member, going on until three sizes
// in a row fail, so that one unlucky layout does not cost it.
func rivalCurve(protocol sim.Protocol, sizes ...int) (c curve) {
	add := func(members int) {
		c = append(c, measure(best(sim.Scenario{Terrain: sim.Field, Protocol: protocol, Members: members}, freshness)))
	}
	for _, members := range sizes {
		add(members)
	}
	for members := c.capacity().Members + 1; members <= c.capacity().Members+3; members++ {
		if !slices.Contains(sizes, members) {
			add(members)
		}
	}
	slices.SortFunc(c, func(a, b point) int { return a.Members - b.Members })
	return c
}

func capacity() {
	meshtastic := rivalCurve(sim.Meshtastic, 12, 30, 45, 60, 68, 85, 100)
	flood := rivalCurve(sim.Flood, 12, 20, 28, 40, 55)

	heading("posse by crew size", "Members", "Freshness", "Position age", "Worst source", "Reach", "Interval", "Airtime per beacon", "Busiest member's hour")
	var posse curve
	for _, members := range []int{2, 4, 8, 12, 25, 50, 100, 150, 200, 250, 300, 350} {
		log.Printf("posse, %d members", members)
		p := measure(sim.Scenario{Terrain: sim.Field, Protocol: sim.Posse, Members: members})
		row("%d | %.1f%% | %.0f s | %.1f%% | %.1f%% | %.0f s | %.2f s | %.0f s",
			members, 100*p.freshness, p.age, 100*p.worstSource, 100*p.reach, p.interval, p.airtime, p.worstHour)
		posse = append(posse, p)
	}

	heading("Capacity", "Protocol", "Members", "Against Meshtastic", "Interval", "Freshness", "Position age", "Worst source")
	for _, c := range []curve{posse, meshtastic, flood} {
		p := c.capacity()
		row("%s | %d | %.1fx | %.0f s | %.1f%% | %.0f s | %.1f%%", p.Protocol, p.Members,
			float64(p.Members)/float64(meshtastic.capacity().Members), p.interval, 100*p.freshness, p.age, 100*p.worstSource)
	}
	capacityPlot(posse, meshtastic, flood).save("capacity.svg")
}

func capacityPlot(curves ...curve) plot {
	p := plot{title: "Positions at most 5 minutes old, on one simulated LoRa channel", xLabel: "members", xMax: 350, xStep: 50, leastPercent: 80}
	for _, c := range curves {
		capacity := c.capacity()
		l := line{protocol: capacity.Protocol, note: fmt.Sprint(capacity.Members, " members"), dot: &xy{float64(capacity.Members), capacity.freshness}}
		for _, at := range c {
			l.points = append(l.points, xy{float64(at.Members), at.freshness})
		}
		p.lines = append(p.lines, l)
	}
	return p
}
