package main

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim"
)

func allSeconds(lists ...[]time.Duration) []float64 { return values(slices.Concat(lists...), seconds) }

func messages() {
	heading("A 20-byte text to 11 others", "Loss", "posse", "Meshtastic", "Ratio", "Confirmed by all", "Time to confirm: median, 95th percentile")
	for _, loss := range []float64{0.1, 0.3} {
		trials := each(seeds, func(seed uint64) (sim.TextTrial, error) { return sim.Texts(seed, loss) })
		ours := mean(trials, func(t sim.TextTrial) float64 { return t.Airtime.Seconds() })
		theirs := mean(trials, func(t sim.TextTrial) float64 { return t.Meshtastic.Seconds() })
		var confirmed []float64
		for _, t := range trials {
			confirmed = append(confirmed, allSeconds(t.Confirmed)...)
		}
		row("%.0f%% | %.1f s | %.1f s | %.0f%% | %d of %d | %.0f s, %.0f s", 100*loss, ours, theirs, 100*ours/theirs,
			len(confirmed), len(trials)*trials[0].Texts, percentile(confirmed, 50), percentile(confirmed, 95))
	}

	heading("SOS, strangers and late joiners", "Trial", "Runs", "Median", "95th percentile", "Worst")
	summary := func(name, unit string, all []float64) {
		row("%s | %d | "+unit+" | "+unit+" | "+unit, name, len(all), percentile(all, 50), percentile(all, 95), slices.Max(all))
	}
	summary("An SOS reaches all of 30 members", "%.0f s", allSeconds(each(seeds, sim.SOS)...))
	summary("12 strangers have the whole roster", "%.0f s", allSeconds(each(seeds, sim.Meeting)))
	joins := each(seeds, sim.LateJoiner)
	summary("A late joiner has 200 texts", "%.0f min", values(joins, func(t sim.JoinTrial) float64 { return t.Took.Minutes() }))
	summary("Their airtime, against sending each once", "%.2fx", values(joins, func(t sim.JoinTrial) float64 { return float64(t.Airtime) / float64(t.Once) }))
}
