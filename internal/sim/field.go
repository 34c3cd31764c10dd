// Package sim measures posse and its rivals on a simulated LoRa channel.
// docs/performance.md describes the scenarios. posse's side is the shipped
// protocol code, with its default settings.
package sim

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/internal/sim/rival"
)

// Protocol is what a crew runs.
type Protocol string

// The protocols.
const (
	Posse      Protocol = "posse"
	Meshtastic Protocol = "meshtastic"
	Flood      Protocol = "flood"
)

// Terrain is how the stations stand.
type Terrain string

// The terrains.
const (
	// Field scatters the members over a square two radio ranges wide.
	Field Terrain = "field"
	// Repeaters adds a stock repeater at the centre of each quarter.
	Repeaters Terrain = "repeaters"
	// Chain is member, member, stock repeater, member.
	Chain Terrain = "chain"
)

// MaxMembers is the largest crew that can be simulated.
const MaxMembers = 500

// Scenario describes one run.
type Scenario struct {
	Terrain  Terrain
	Protocol Protocol
	Members  int
	Seed     uint64
	// Interval is the time between beacons. Zero means a minute for the rivals,
	// and its default for posse.
	Interval time.Duration
	// Loss is the share of frames lost on top of collisions, from 0 to 1.
	Loss float64
	// Trackers gives Meshtastic's nodes the role that favours their own positions.
	Trackers bool
}

// Result is what a run measured in its hour.
type Result struct {
	channel.Score
	// Airtime is that of all stations together, repeaters included.
	Airtime time.Duration
	// WorstHour is the most airtime that one member used in any rolling hour.
	WorstHour time.Duration
}

func (s Scenario) validate() error {
	switch {
	case s.Terrain != Field && s.Terrain != Repeaters && s.Terrain != Chain:
		return fmt.Errorf("there is no scenario %q", s.Terrain)
	case s.Members < 2 || s.Members > MaxMembers:
		return fmt.Errorf("a simulated crew has 2 to %d members, not %d", MaxMembers, s.Members)
	case s.Terrain == Chain && s.Members != 3:
		return fmt.Errorf("the chain has 3 members, not %d", s.Members)
	case s.Terrain != Field && s.Protocol == Meshtastic:
		return fmt.Errorf("scenario %q has MeshCore repeaters, which do not carry Meshtastic", s.Terrain)
	case s.Interval != 0 && s.Interval < time.Second:
		return fmt.Errorf("the interval is at least 1s, not %v", s.Interval)
	case !(s.Loss >= 0 && s.Loss <= 1):
		return fmt.Errorf("a loss of %v%% is not between 0 and 100", 100*s.Loss)
	}
	return nil
}

// world is a channel with its stations laid out.
type world struct {
	*channel.Channel
	clock   *channel.Clock
	members []*channel.Station
	places  []channel.Place
}

func (s Scenario) world() world {
	layout := channel.Layout{Places: []channel.Place{{X: 0}, {X: 1}, {X: 3}}, Links: channel.Graph(4, [2]int{0, 1}, [2]int{1, 3}, [2]int{3, 2})}
	if s.Terrain != Chain {
		if layout = channel.Field(s.Members, s.Seed); s.Terrain == Repeaters {
			layout = layout.WithRepeaters()
		}
	}
	clock := new(channel.Clock)
	ch := channel.New(clock, channel.Config{Radio: channel.FieldRadio, Links: layout.Links, Loss: s.Loss, Seed: s.Seed})
	for _, station := range ch.Stations()[s.Members:] {
		channel.NewRepeater(station)
	}
	return world{ch, clock, ch.Stations()[:s.Members], layout.Places}
}

// Run simulates a crew that knows its roster and sends beacons. progress, if not
// nil, is given the share done after each simulated minute.
func Run(ctx context.Context, s Scenario, progress func(done float64)) (Result, error) {
	if err := s.validate(); err != nil {
		return Result{}, err
	}
	w, window := s.world(), channel.FieldWindow
	tally := channel.NewTally(w.clock, s.Members, window)
	beacons := rival.Beacons{Interval: cmp.Or(s.Interval, time.Minute), Made: tally.Made, Delivered: tally.Delivered}
	switch s.Protocol {
	case Meshtastic:
		m := rival.NewMeshtastic(w.Channel, w.members)
		m.Trackers = s.Trackers
		m.Beacon(beacons)
	case Flood:
		rival.Flood(w.Channel, w.members, beacons)
	case Posse:
		p := w.posse(s.Interval)
		p.score(tally)
		if err := p.startAcquainted(); err != nil {
			return Result{}, err
		}
	default:
		return Result{}, fmt.Errorf("there is no protocol %q", s.Protocol)
	}

	for w.clock.Now() < window.Stop {
		if err := ctx.Err(); err != nil {
			return Result{}, err
		}
		if w.clock.RunUntil(w.clock.Now() + time.Minute); progress != nil {
			progress(float64(w.clock.Now()) / float64(window.Stop))
		}
	}
	return Result{tally.Score(), w.Airtime(window.Start, window.End), w.worstHour()}, nil
}

func (w world) worstHour() (worst time.Duration) {
	for _, station := range w.members {
		worst = max(worst, station.WorstHour())
	}
	return worst
}
