package main

import (
	"context"
	"time"

	"github.com/posse-mesh/posse/internal/sim"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

type simCmd struct {
	output
	Scenario sim.Terrain  `default:"field" enum:"field,repeaters,chain" placeholder:"NAME" help:"Where the stations stand: field (a square two radio ranges wide), repeaters (the field with four stock repeaters) or chain (a line with one repeater, which needs --members 3) (default: field)."`
	Protocol sim.Protocol `default:"posse" enum:"posse,meshtastic,flood" placeholder:"NAME" help:"What the crew runs: posse, meshtastic or flood (default: posse)."`
	Members  int          `default:"12" placeholder:"N" help:"The crew's size, from 2 to 500 (default: 12)."`
	Seed     uint64       `default:"1" placeholder:"S" help:"Picks the layout and all else that is left to chance (default: 1)."`
	Interval period       `placeholder:"DURATION" help:"The time between beacons, from 1s (default: 1m, which posse adapts)."`
	Loss     float64      `default:"10" placeholder:"PERCENT" help:"The percentage of frames lost on top of collisions (default: 10)."`

	Workload sim.Workload      `default:"quiet" enum:"quiet,rollcall,strangers,backlog,chat,removal,operation,plan" placeholder:"NAME" help:"What happens while everyone beacons: one of the workloads above (default: quiet)."`
	SOS      bool              `name:"sos" help:"A random member also raises an SOS, 3 minutes after the workload starts. Only for posse."`
	Texts    textCount         `placeholder:"N" help:"The number of texts in --workload backlog (default: 200)."`
	LoRa     meshcore.Settings `name:"lora" placeholder:"SETTINGS" help:"The LoRa channel: a preset, or MHZ,KHZ,SF,CR. The scenario's times scale with its airtime (default: eu-narrow)."`
	For      period            `placeholder:"DURATION" help:"The simulated time after which to give up on work that is not confirmed. A run lasts at least an hour (default: 3h)."`
}

func (*simCmd) Help() string {
	return `The workloads are below. meshtastic runs the first three, and flood only quiet.

	quiet      nothing but beacons
	rollcall   everyone texts the crew within 2 minutes
	chat       someone texts the crew every 5 minutes
	strangers  all switch on within a minute, knowing nobody
	backlog    a member returns with texts that nobody else has
	removal    a lead removes a member
	operation  a lead begins a new operation
	plan       a member draws 30 areas`
}

type textCount int

func (t *textCount) UnmarshalText(text []byte) error { return readInt(t, text, 1, sim.MaxTexts) }

func (cmd *simCmd) Run(ctx context.Context, c console) error {
	const noteEvery = 2 * time.Second
	noted := time.Now()
	s := sim.Scenario{
		Terrain: cmd.Scenario, Protocol: cmd.Protocol, Members: cmd.Members, Seed: cmd.Seed,
		Interval: time.Duration(cmd.Interval), Loss: cmd.Loss / 100,
		Workload: cmd.Workload, SOS: cmd.SOS, Texts: int(cmd.Texts), Radio: cmd.LoRa, For: time.Duration(cmd.For),
	}
	r, err := sim.Run(ctx, s, func(done float64) {
		if time.Since(noted) >= noteEvery {
			c.note("simulated %.0f%%", 100*done)
			noted = time.Now()
		}
	})
	if err != nil {
		return err
	}
	if cmd.JSON {
		return c.json(newSimResult(r))
	}
	return c.table(simRows(s, r))
}
