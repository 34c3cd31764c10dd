package main

import (
	"time"

	"github.com/posse-mesh/posse/internal/sim"
)

func handovers() {
	heading("Handovers", "Workload", "Members", "All follow within", "The lead knows within", "Fresh 5 minutes after all follow", "Fresh with no handover")
	for _, members := range []int{30, 200} {
		for _, workload := range []sim.Workload{sim.Removal, sim.NewOperation} {
			s := crew(workload, members)
			s.For = 90 * time.Minute
			runs := simulate(s, seeds)
			row("%s | %s | %s | %s | %s", work(s), inMinutes.cell(runs, spread), inMinutes.cell(runs, confirmed),
				shareCell(runs, freshAfter), shareCell(simulate(crew(sim.Quiet, members), seeds), freshness))
		}
	}
}

// freshAfter is the freshness of the minute that is five after the work has spread, or 0 if the run ended first.
func freshAfter(r sim.Result) float64 {
	if minute := r.Spread/time.Minute + 5; int64(minute) < int64(len(r.Minutes)) {
		return r.Minutes[minute]
	}
	return 0
}
