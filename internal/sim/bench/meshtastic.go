package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/posse-mesh/posse/internal/sim"
)

// againstMeshtastic gives Meshtastic the same roll calls as posse, once with the
// settings that keep its map best and once with those that deliver most texts.
func againstMeshtastic() {
	heading("Meshtastic's roll call", "Members", "Best for", "Interval", "Role", "Worst 5-minute freshness", "Position age", "Texts held", "All hold all within")
	for _, ours := range rollCallCrews {
		for _, aim := range []struct {
			name  string
			share figure
		}{{"the map", worstFreshness}, {"the texts", held}} {
			s := meshtasticFor(ours, aim.share)
			runs, role := simulate(s, seeds), "client"
			if s.Trackers {
				role = "tracker"
			}
			row("%d | %s | %.0f s | %s | %s | %s | %s | %s", s.Members, aim.name, s.Interval.Seconds(), role,
				shareCell(runs, worstFreshness), inSeconds.cell(runs, age), shareCell(runs, held), inMinutes.cell(runs, spread))
		}
	}
	if *plots != "" {
		ours := crew(sim.RollCall, 58) // Meshtastic keeps a quiet crew of this size fresh.
		rollCallPlot(ours, meshtasticFor(ours, worstFreshness)).save("rollcall.svg")
	}
}

func meshtasticFor(s sim.Scenario, share figure) sim.Scenario {
	s.Protocol = sim.Meshtastic
	return best(s, share)
}

// rollCallPlot draws the mean freshness of each minute of the first hour.
func rollCallPlot(scenarios ...sim.Scenario) plot {
	p := plot{
		title:  fmt.Sprintf("Positions at most 5 minutes old, as %d members answer a simulated roll call", scenarios[0].Members),
		xLabel: "minutes since the roll call began", xMax: 60, xStep: 10, leastPercent: 80,
	}
	for _, s := range scenarios {
		runs := simulate(s, seeds)
		l := line{protocol: s.Protocol, note: fmt.Sprintf("%.0f%% of answers arrive", math.Floor(100*median(values(runs, held))))}
		if took := median(values(runs, spread)); !math.IsInf(took, 1) {
			l.note = fmt.Sprintf("all answers arrive in %.0f min", math.Ceil(took/60))
		}
		for minute := range p.xMax {
			l.points = append(l.points, xy{float64(minute) + 0.5, mean(runs, func(r sim.Result) float64 { return r.Minutes[minute] })})
		}
		lowest := slices.Min(values(l.points, func(at xy) float64 { return at.share }))
		p.lines, p.leastPercent = append(p.lines, l), min(p.leastPercent, 20*int(5*lowest))
	}
	return p
}
