package main

import (
	"log"
	"runtime/debug"

	"github.com/posse-mesh/posse/internal/sim/hubcost"
)

// hubs prints how each cost at a hub grows with the crew, for the first seed. A thousand
// members in one process need 12 GB.
func hubs() {
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(12 << 30))
	heading("Through a hub", "Members", "One text, for each", "All joining", "The hub's restart", "One member's restart")
	for _, members := range []int{10, 40, 200, 1000} {
		costs, err := hubcost.Run(hubcost.Scenario{Members: members, Seed: seeds[0]})
		if err != nil {
			log.Fatal(err)
		}
		mb := func(bytes int) float64 { return float64(bytes) / 1e6 }
		row("%d | %.1f kB | %.2f MB | %.2f MB | %.2f MB",
			members, float64(costs.Text)/float64(members)/1e3, mb(costs.Join), mb(costs.HubRestart), mb(costs.MemberRestart))
	}
}
