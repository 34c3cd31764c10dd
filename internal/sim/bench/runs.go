package main

import (
	"context"
	"log"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/posse-mesh/posse/internal/sim"
	"github.com/posse-mesh/posse/internal/sim/channel"
)

// each runs a trial for every seed, on all processors.
func each[T any](seeds []uint64, trial func(seed uint64) (T, error)) []T {
	results := make([]T, len(seeds))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, seed := range seeds {
		group.Go(func() (err error) {
			results[i], err = trial(seed)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		log.Fatal(err)
	}
	return results
}

func seeded(s sim.Scenario, seed uint64) sim.Scenario {
	s.Seed, s.Loss = seed, channel.FieldLoss
	return s
}

// simulated has each [sim.Result] so far, by its scenario.
var simulated sync.Map

// simulate returns a scenario's result for every seed. No run is made twice.
func simulate(s sim.Scenario, seeds []uint64) []sim.Result {
	return each(seeds, func(seed uint64) (sim.Result, error) {
		if r, ok := simulated.Load(seeded(s, seed)); ok {
			return r.(sim.Result), nil
		}
		r, err := sim.Run(context.Background(), seeded(s, seed), nil)
		simulated.Store(seeded(s, seed), r)
		return r, err
	})
}

// best gives a rival the interval, and Meshtastic the role, with the highest mean
// of a share. The long intervals go first, as they cost least to simulate.
func best(s sim.Scenario, share figure) (chosen sim.Scenario) {
	log.Printf("%s, %d members", s.Protocol, s.Members)
	top := -1.0
	for _, seconds := range []time.Duration{295, 285, 275, 250, 200, 145, 130, 90, 60} {
		for _, trackers := range []bool{false, true} {
			if trackers && s.Protocol != sim.Meshtastic {
				continue
			}
			s.Interval, s.Trackers = seconds*time.Second, trackers
			if m, ok := meanAbove(top, s, share); ok {
				top, chosen = m, s
			}
		}
	}
	return chosen
}

// meanAbove returns the mean of a share, if it is above a bar. It gives up once
// perfect runs on all the remaining seeds could not bring it there.
func meanAbove(bar float64, s sim.Scenario, share figure) (float64, bool) {
	atMost := 1.0
	for batch := range slices.Chunk(seeds, runtime.GOMAXPROCS(0)) {
		for _, r := range simulate(s, batch) {
			atMost -= (1 - share(r)) / float64(len(seeds))
		}
		if atMost <= bar {
			return 0, false
		}
	}
	return atMost, true
}
