package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/sim"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// posse under each workload, on the field and with its default settings.

func crew(workload sim.Workload, members int) sim.Scenario {
	return sim.Scenario{Terrain: sim.Field, Protocol: sim.Posse, Workload: workload, Members: members}
}

func backlog(texts int, limit time.Duration) sim.Scenario {
	s := crew(sim.Backlog, 12)
	s.Texts, s.For = texts, limit
	return s
}

// chat leaves 35 minutes for the last text to be confirmed.
func chat(members int) sim.Scenario {
	s := crew(sim.Chat, members)
	s.For = 90 * time.Minute
	return s
}

var (
	rollCallCrews = []sim.Scenario{crew(sim.RollCall, 30), crew(sim.RollCall, 58), crew(sim.RollCall, 100)}
	strangerCrews = []sim.Scenario{crew(sim.Strangers, 30), crew(sim.Strangers, 58)}
	// No radio can carry 10,000 texts in a day, so that run stops after its hour.
	backlogCrews = []sim.Scenario{backlog(200, 0), backlog(10_000, time.Hour)}
	chatCrews    = []sim.Scenario{chat(50), chat(100), chat(200)}
)

// work returns the cells of a scenario's workload and size.
func work(s sim.Scenario) string {
	if s.Workload == sim.Backlog {
		return fmt.Sprintf("backlog of %d | %d", s.Texts, s.Members)
	}
	return fmt.Sprintf("%s | %d", s.Workload, s.Members)
}

func rollCalls() { burst("Roll call", rollCallCrews) }
func strangers() { burst("Strangers", strangerCrews) }

func burst(title string, crews []sim.Scenario) {
	heading(title, "Workload", "Members", "Worst 5-minute freshness", "Position age", "All hold all within", "Confirmed within", "Which is later by")
	for _, s := range crews {
		runs := simulate(s, seeds)
		row("%s | %s | %s | %s | %s | %s", work(s), shareCell(runs, worstFreshness), inSeconds.cell(runs, age),
			inMinutes.cell(runs, spread), inMinutes.cell(runs, confirmed), inMinutes.cell(runs, confirming))
	}
}

func backlogs() {
	heading("Backlog", "Workload", "Members", "Worst 5-minute freshness", "Position age", "All hold all within", "Confirmed within", "Held at the end", "New text")
	for _, s := range backlogCrews {
		runs := simulate(s, seeds)
		row("%s | %s | %s | %s | %s | %s | %s", work(s), shareCell(runs, worstFreshness), inSeconds.cell(runs, age),
			inMinutes.cell(runs, spread), inMinutes.cell(runs, confirmed), shareCell(runs, held), inSeconds.cell(runs, newText))
	}
}

func chats() {
	heading("A text every five minutes", "Members", "Freshness", "Worst 5-minute freshness", "Timely", "Confirmed within",
		"Texts", "Reached everyone within five minutes", "Median time")
	for _, s := range chatCrews {
		runs := simulate(s, seeds)
		var took []float64
		for _, r := range runs {
			took = append(took, allSeconds(r.Took)...)
		}
		inTime := len(slices.DeleteFunc(slices.Clone(took), func(seconds float64) bool { return seconds >= 300 }))
		row("%d | %s | %s | %s | %s | %d | %d | %s", s.Members, shareCell(runs, freshness), shareCell(runs, worstFreshness),
			shareCell(runs, timely), inMinutes.cell(runs, confirmed), len(took), inTime, inSeconds.show(percentile(took, 50)))
	}
}

func calls() {
	heading("An SOS under load", "Workload", "Members", "Calls", "Median", "95th percentile", "Worst")
	for _, s := range slices.Concat(rollCallCrews, strangerCrews, backlogCrews, chatCrews) {
		took := allSeconds(each(seeds, func(seed uint64) (time.Duration, error) { return sim.TimeSOS(context.Background(), seeded(s, seed)) }))
		row("%s | %d | %s | %s | %s", work(s), len(took), inSeconds.show(median(took)), inSeconds.show(percentile(took, 95)), inSeconds.show(slices.Max(took)))
	}
}

func otherRadios() {
	heading("The roll call of 30 on each radio, in scaled time", "Radio", "Scale", "Worst 5-minute freshness", "All hold all within", "Confirmed within")
	// Every other preset differs from one of these only in its frequency.
	for _, name := range []string{"eu-narrow", "eu-wide", "us", "au", "au-mid", "au-narrow", "910.525,500,7,5"} {
		radio, err := meshcore.ParseSettings(name)
		if err != nil {
			log.Fatal(err)
		}
		s := crew(sim.RollCall, 30)
		s.Radio = radio
		runs, scaled := simulate(s, seeds), unit{inMinutes.format, s.Scaled(time.Minute).Seconds()}
		row("%s | %.2fx | %s | %s | %s", name, s.Scaled(time.Second).Seconds(), shareCell(runs, worstFreshness), scaled.cell(runs, spread), scaled.cell(runs, confirmed))
	}
}

func repeaters() {
	heading("A quiet crew with four stock repeaters", "Members", "Freshness", "Worst 5-minute freshness", "Position age")
	s := sim.Scenario{Terrain: sim.Repeaters, Protocol: sim.Posse, Members: 150}
	runs := simulate(s, seeds)
	row("%d | %s | %s | %s", s.Members, shareCell(runs, freshness), shareCell(runs, worstFreshness), inSeconds.cell(runs, age))
}
