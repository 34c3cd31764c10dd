package main

import (
	"context"
	"math/rand/v2"
	"strconv"

	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

const (
	maxRadios = 100
	airPreset = "eu-narrow"
)

type airCmd struct {
	output
	Radios radioCount `required:"" placeholder:"N" help:"How many radios, from 1 to 100."`
	Chain  bool       `help:"Each radio hears only the one before it and the one after (default: all hear all)."`
	Loss   chance     `placeholder:"PERCENT" help:"The percentage of packets that each radio misses, on top of collisions (default: 0)."`
}

type radioCount int

func (r *radioCount) UnmarshalText(text []byte) error { return readInt(r, text, 1, maxRadios) }

func (airCmd) Help() string {
	return `Prints an address for each radio, and runs until it is interrupted. Then, in other terminals:

	posse-node init --dir ann --name Ann
	posse-node init --dir bo --name Bo --invite "$(posse-node invite --dir ann)"
	posse-node run --dir ann --http 127.0.0.1:0 --radio FIRST_ADDRESS
	posse-node run --dir bo --http 127.0.0.1:0 --radio SECOND_ADDRESS
	posse-node send --dir ann Hello
	posse-node messages --dir bo`
}

func (cmd airCmd) Run(ctx context.Context, c console) error {
	cfg := air.Config{Loss: float64(cmd.Loss), Seed: rand.Uint64()}
	if !cmd.Chain {
		cfg.RangeM = 1 // They all stand in one place.
	}
	sky := air.New(cfg)
	defer sky.Close()
	addrs, err := cmd.addRadios(sky)
	if err != nil {
		return err
	}
	if err := cmd.show(c, addrs); err != nil {
		return err
	}
	c.note("The radios are on %s until Ctrl-C. Give each node its own, as in:", airPreset)
	c.note("  posse-node run --dir DIR --http 127.0.0.1:0 --radio %s", addrs[0])
	<-ctx.Done()
	return nil
}

// addRadios adds companions, because they have LoRa settings of their own and so
// need no --lora.
func (cmd airCmd) addRadios(sky *air.Air) (addrs []string, _ error) {
	settings, err := meshcore.ParseSettings(airPreset)
	if err != nil {
		return nil, err
	}
	var line []*air.Station
	for i := range int(cmd.Radios) {
		radio, err := sky.AddCompanion(strconv.Itoa(i+1), air.Place{}, air.Prefs{Settings: settings, PowerDBm: 22})
		if err != nil {
			return nil, err
		}
		line, addrs = append(line, radio.Station), append(addrs, radio.Addr())
	}
	sky.Link(line...)
	return addrs, nil
}

func (cmd airCmd) show(c console, addrs []string) error {
	if cmd.JSON {
		return c.json(map[string][]string{"addrs": addrs})
	}
	var rows [][]string
	for _, addr := range addrs {
		rows = append(rows, []string{addr})
	}
	return c.table(rows)
}
