package main

import (
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim"
)

// figure is a share of one, or a time in seconds, which is infinite for never.
type figure = func(sim.Result) float64

func freshness(r sim.Result) float64      { return r.Freshness }
func worstFreshness(r sim.Result) float64 { return r.WorstFreshness }
func held(r sim.Result) float64           { return *r.Held }
func timely(r sim.Result) float64         { return *r.Timely }
func age(r sim.Result) float64            { return seconds(r.Age) }
func spread(r sim.Result) float64         { return seconds(r.Spread) }
func confirmed(r sim.Result) float64      { return seconds(r.Confirmed) }
func newText(r sim.Result) float64        { return seconds(r.NewText) }

// confirming is the time from when all hold all until the authors know it.
func confirming(r sim.Result) float64 {
	if r.Confirmed == sim.Never {
		return math.Inf(1)
	}
	return seconds(r.Confirmed - r.Spread)
}

func seconds(d time.Duration) float64 {
	if d == sim.Never {
		return math.Inf(1)
	}
	return d.Seconds()
}

func values[T any](results []T, value func(T) float64) []float64 {
	all := make([]float64, len(results))
	for i, r := range results {
		all[i] = value(r)
	}
	return all
}

func mean[T any](results []T, value func(T) float64) (m float64) {
	for _, v := range values(results, value) {
		m += v / float64(len(results))
	}
	return m
}

// median is halfway between the middle two of an even number.
func median(all []float64) float64 {
	sorted := slices.Sorted(slices.Values(all))
	return (sorted[(len(all)-1)/2] + sorted[len(all)/2]) / 2
}

// percentile is by nearest rank.
func percentile(all []float64, p int) float64 {
	return slices.Sorted(slices.Values(all))[(len(all)*p+99)/100-1]
}
