// Package air is a LoRa channel without hardware, for tests and for trying posse.
// Its radios speak MeshCore's KISS or companion protocol on loopback TCP, so whatever
// uses them runs the real driver.
//
// It models range, loss, airtime, collisions, half duplex, carrier sense and
// stock repeaters. A station is either heard or not, so there is no capture:
// packets that overlap at a listener are all lost to it.
package air

import (
	"context"
	"math"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Config describes an air. The zero value loses nothing, and joins only the
// stations that are linked.
type Config struct {
	// RangeM is how far a station is heard. Zero means only over links.
	RangeM float64
	// Loss is the chance, from 0 to 1, that a listener misses a packet.
	Loss float64
	// Seed decides the losses and the random waits.
	Seed uint64
	// Instant skips airtime and every wait, so no packets overlap.
	Instant bool
	// Observe, if set, is told of every transmission as it ends, before anyone
	// hears it. Calls do not overlap.
	Observe func(Transmission)
}

// Transmission is one packet on the air.
type Transmission struct {
	From     string
	Packet   []byte
	Settings meshcore.Settings
	Airtime  time.Duration // by Settings, even on an instant air
	HeardBy  []string
	// CollidedAt are the stations in reach that heard another packet meanwhile,
	// or were sending one.
	CollidedAt []string
}

// Place is a point on a flat map.
type Place struct{ EastM, NorthM float64 }

// Air holds the stations. Its methods and theirs are safe for concurrent use.
type Air struct {
	cfg       Config
	ctx       context.Context // ends at Close
	cancel    context.CancelFunc
	running   sync.WaitGroup
	observing sync.Mutex

	mu       sync.Mutex // guards what follows, and every station's state
	stations []*Station
	links    map[[2]*Station]bool // by speaker and listener; overrides range
	onAir    []*flight
}

// New returns an empty air. Close it after use.
func New(cfg Config) *Air {
	ctx, cancel := context.WithCancel(context.Background())
	return &Air{cfg: cfg, ctx: ctx, cancel: cancel, links: map[[2]*Station]bool{}}
}

// Close drops what is on the air, closes every socket, and waits for every
// goroutine. No station may be added afterwards.
func (a *Air) Close() {
	a.cancel()
	a.running.Wait()
}

// Link lets each station and the next in the list hear each other, wherever
// they are.
func (a *Air) Link(line ...*Station) {
	for i := 1; i < len(line); i++ {
		a.SetHeard(line[i-1], line[i], true)
		a.SetHeard(line[i], line[i-1], true)
	}
}

// SetHeard decides whether one station hears another, wherever they are.
func (a *Air) SetHeard(speaker, listener *Station, heard bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.links[[2]*Station{speaker, listener}] = heard
}

// reaches reports whether one station is heard by another. The air is locked.
func (a *Air) reaches(from, to *Station) bool {
	if heard, linked := a.links[[2]*Station{from, to}]; linked {
		return heard
	}
	distanceM := math.Hypot(from.place.EastM-to.place.EastM, from.place.NorthM-to.place.NorthM)
	return a.cfg.RangeM > 0 && distanceM <= a.cfg.RangeM
}

// wait lets d pass on the air, and reports whether the air is still open.
func (a *Air) wait(d time.Duration) bool {
	if !a.cfg.Instant {
		select {
		case <-time.After(d):
		case <-a.ctx.Done():
		}
	}
	return a.ctx.Err() == nil
}

// Station is a radio or a repeater.
type Station struct {
	air    *Air
	name   string
	device device
	place  Place
	// rand is the station's own. Only the one goroutine that transmits for it
	// draws from it.
	rand *rand.Rand
}

// device is what stands at a station.
type device interface {
	tunedTo(meshcore.Settings) bool // called with the air locked
	hear(Transmission)
}

func (a *Air) add(s *Station) {
	a.mu.Lock()
	defer a.mu.Unlock()
	s.rand = rand.New(rand.NewPCG(a.cfg.Seed, uint64(len(a.stations))))
	a.stations = append(a.stations, s)
}

// Move puts the station in another place.
func (s *Station) Move(to Place) {
	s.air.mu.Lock()
	defer s.air.mu.Unlock()
	s.place = to
}
