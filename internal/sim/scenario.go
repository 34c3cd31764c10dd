// Package sim measures posse and its rivals on a simulated LoRa channel.
// docs/performance.md describes the scenarios. posse's side is the shipped
// protocol code, with its default settings.
package sim

import (
	"cmp"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/internal/sim/channel"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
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

// The largest crew and the largest backlog that can be simulated.
const (
	MaxMembers = 500
	MaxTexts   = 100_000
)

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

	// Workload is what happens after the warm-up. Empty means [Quiet].
	Workload Workload
	// SOS has a random member raise a call, three minutes after the start.
	SOS bool
	// Texts is the size of a [Backlog]. Zero means 200.
	Texts int
	// Areas is the size of a [Plan]. Zero means 30.
	Areas int
	// Radio is what all stations are tuned to. Zero means [channel.FieldRadio].
	// With any other, the scenario's times are [Scenario.Scaled]. Interval, For
	// and the hour of the duty limit are not.
	Radio meshcore.Settings
	// For is how long after the start a run gives up on work that is not
	// confirmed. Zero means three hours. No run is shorter than its hour.
	For time.Duration
}

func (s Scenario) radio() meshcore.Settings { return cmp.Or(s.Radio, channel.FieldRadio) }

// Scaled returns what stands for a whole number of seconds on the field's radio:
// the time in which this scenario's radio sends as many full frames.
func (s Scenario) Scaled(d time.Duration) time.Duration {
	ratio := float64(s.radio().Airtime(meshcore.MaxPacket)) / float64(channel.FieldRadio.Airtime(meshcore.MaxPacket))
	return d / time.Second * time.Duration(ratio*float64(time.Second))
}

// window returns the hour that follows the start.
func (s Scenario) window() channel.Window {
	w := channel.FieldWindow
	if s.Workload == Strangers {
		w.Start, w.End, w.Stop = 0, w.End-w.Start, w.Stop-w.Start
	}
	return channel.Window{Start: s.Scaled(w.Start), End: s.Scaled(w.End), Stop: s.Scaled(w.Stop), FreshFor: s.Scaled(w.FreshFor)}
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
	case s.For < 0:
		return fmt.Errorf("a run cannot last %v", s.For)
	}
	if err := s.radio().Validate(); err != nil {
		return err
	}
	return s.validateWork()
}
