package main

import (
	"context"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/internal/sim"
)

type simCmd struct {
	output
	Scenario sim.Terrain  `default:"field" enum:"field,repeaters,chain" help:"field, repeaters (the field with four stock repeaters) or chain (3 members and one)."`
	Protocol sim.Protocol `default:"posse" enum:"posse,meshtastic,flood" help:"posse, meshtastic or flood."`
	Members  int          `default:"12" placeholder:"N" help:"The crew's size (default: 12)."`
	Seed     uint64       `default:"1" placeholder:"S" help:"Picks the layout and all else that is left to chance (default: 1)."`
	Interval period       `placeholder:"DURATION" help:"Time between beacons (default: 1m, which posse adapts)."`
	Loss     float64      `default:"10" placeholder:"PERCENT" help:"Frames lost on top of collisions (default: 10)."`
}

type simResult struct {
	Freshness   float64 `json:"freshness"`
	Reach       float64 `json:"reach"`
	AirtimeS    float64 `json:"airtime_s"`
	Beacons     int     `json:"beacons"`
	WorstSource float64 `json:"worst_source"`
	WorstHourS  float64 `json:"worst_hour_s"`
}

func (cmd *simCmd) Run(ctx context.Context, c console) error {
	const noteEvery = 2 * time.Second
	noted := time.Now()
	r, err := sim.Run(ctx, sim.Scenario{
		Terrain: cmd.Scenario, Protocol: cmd.Protocol, Members: cmd.Members, Seed: cmd.Seed,
		Interval: time.Duration(cmd.Interval), Loss: cmd.Loss / 100,
	}, func(done float64) {
		if time.Since(noted) >= noteEvery {
			c.note("simulated %.0f%%", 100*done)
			noted = time.Now()
		}
	})
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(simResult{r.Freshness, r.Reach, r.Airtime.Seconds(), r.Beacons, r.WorstSource, r.WorstHour.Seconds()})
	}
	percent := func(share float64) string { return fmt.Sprintf("%.1f%%", 100*share) }
	return c.table([][]string{
		{"freshness", percent(r.Freshness), "of the time, a position was at most 5 minutes old"},
		{"worst source", percent(r.WorstSource), "the same, for the member seen least well"},
		{"reach", percent(r.Reach), "of beacons reached each other member"},
		{"beacons", fmt.Sprint(r.Beacons), "made in the simulated hour"},
		{"airtime", fmt.Sprintf("%.0f s", r.Airtime.Seconds()), "of all stations together"},
		{"worst hour", fmt.Sprintf("%.0f s", r.WorstHour.Seconds()), "the most that one member used"},
	})
}
