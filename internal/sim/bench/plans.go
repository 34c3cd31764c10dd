package main

import (
	"github.com/posse-mesh/posse/internal/sim"
)

func plans() {
	heading("A plan", "Areas", "Members", "All hold it within", "Freshness", "In the worst 5 minutes")
	for _, size := range []struct{ areas, members int }{{30, 12}, {100, 12}, {30, 60}} {
		s := crew(sim.Plan, size.members)
		s.Areas = size.areas
		runs := simulate(s, seeds)
		row("%d | %d | %s | %s | %s", size.areas, size.members, inMinutes.cell(runs, spread), shareCell(runs, freshness),
			shareCell(runs, func(r sim.Result) float64 { return r.WorstFreshness }))
	}
}
