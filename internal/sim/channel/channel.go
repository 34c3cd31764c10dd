// Package channel simulates one LoRa channel on a virtual clock: who hears
// whom, which frames collide, and how radios take turns. It also holds the
// [Tally] by which every protocol on the channel is judged.
//
// The model follows LoRaSim and Meshtasticator. Frames are judged in pairs at
// each receiver, and their power is not summed. Links do not
// fade beyond an independent chance of losing each frame.
//
// A run depends only on its seed. Nothing here reads the wall clock, starts a
// goroutine, or is safe for concurrent use.
package channel

import (
	"math"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

const (
	// captureDB is the lead by which a frame survives another.
	captureDB = 6
	// senseDB is how far below the floor a frame still shows as activity.
	senseDB = 3
	// lockSymbols is how much clean preamble a receiver needs.
	lockSymbols = 5
	// turnaround is how long a radio takes to go from listening to sending.
	turnaround = 7600 * time.Microsecond
)

// Config describes a channel.
type Config struct {
	Radio meshcore.Settings
	Links Links
	// Loss is the chance, from 0 to 1, that a receiver misses a frame which
	// survived everything else. The frame still interferes there.
	Loss float64
	Seed uint64
}

// Channel is the air that a fixed set of stations share.
type Channel struct {
	clock    *Clock
	cfg      Config
	grace    time.Duration // the part of a preamble that may be trodden on
	slot     time.Duration
	stations []*Station
	onAir    []*frame
}

// frame is a transmission in progress.
type frame struct {
	from       *Station
	data       []byte
	start, end time.Duration
	fates      []fate // by station
}

// fate is what becomes of a frame at one station. Of two, the greater holds.
type fate uint8

const (
	intact fate = iota
	collided
	missed // the station was sending, or out of range
)

// New returns a silent channel with one station for each row of the links.
func New(clock *Clock, cfg Config) *Channel {
	c := &Channel{clock: clock, cfg: cfg}
	c.grace = time.Duration(preambleSymbols(cfg.Radio)-lockSymbols) * cfg.Radio.Symbol()
	c.slot = (cfg.Radio.Symbol()*5/2 + turnaround).Truncate(time.Millisecond)
	for id := range cfg.Links.SNR {
		c.stations = append(c.stations, &Station{ch: c, id: id, luck: Rand(cfg.Seed, "loss", id)})
	}
	c.SetLinks(cfg.Links)
	return c
}

// Links returns how the stations hear each other now.
func (c *Channel) Links() Links { return c.cfg.Links }

// SetLinks changes how the stations hear each other. One that comes into range
// in the middle of a frame misses that frame.
func (c *Channel) SetLinks(links Links) {
	for _, f := range c.onAir {
		for to := range c.stations {
			if !c.cfg.Links.Decodes(f.from.id, to) {
				f.fates[to] = missed
			}
		}
	}
	c.cfg.Links = links
	for from, s := range c.stations {
		s.audience = nil
		for to := range c.stations {
			if links.Decodes(from, to) {
				s.audience = append(s.audience, to)
			}
		}
	}
}

// preambleSymbols is the length that [meshcore.Settings.Airtime] assumes.
func preambleSymbols(radio meshcore.Settings) int {
	if radio.SF <= 8 {
		return 32
	}
	return 16
}

// Clock returns the clock on which the channel runs.
func (c *Channel) Clock() *Clock { return c.clock }

// Radio returns the settings that all stations share.
func (c *Channel) Radio() meshcore.Settings { return c.cfg.Radio }

// Seed returns the run's seed, for use with [Rand].
func (c *Channel) Seed() uint64 { return c.cfg.Seed }

// Slot returns how long a new frame goes unnoticed by carrier sense: the time
// to detect a preamble and to turn the radio round.
func (c *Channel) Slot() time.Duration { return c.slot }

// Stations returns the stations in the order of the links' rows.
func (c *Channel) Stations() []*Station { return c.stations }

// Airtime returns how long all stations together sent between two times.
func (c *Channel) Airtime(from, to time.Duration) time.Duration {
	var sum time.Duration
	for _, s := range c.stations {
		sum += s.Airtime(from, to)
	}
	return sum
}

// begin puts f on the air, and settles what it and the frames already there
// do to each other.
func (c *Channel) begin(f *frame) {
	for _, old := range c.onAir {
		if old.end <= f.start {
			continue
		}
		old.fates[f.from.id], f.fates[old.from.id] = missed, missed
		if old.end > f.start+c.grace {
			c.collide(old, f)
		}
	}
	c.onAir = append(c.onAir, f)
}

func (c *Channel) collide(a, b *frame) {
	snrA, snrB := c.cfg.Links.SNR[a.from.id], c.cfg.Links.SNR[b.from.id]
	for _, to := range a.from.audience {
		if snrB[to] < c.cfg.Links.Floor {
			continue
		}
		lead := snrA[to] - snrB[to]
		tie := math.Abs(lead) < captureDB
		if tie || lead < 0 {
			a.fates[to] = max(a.fates[to], collided)
		}
		if tie || lead > 0 {
			b.fates[to] = max(b.fates[to], collided)
		}
	}
}

// finish takes f off the air and hands it to those who heard it.
func (c *Channel) finish(f *frame) {
	c.onAir = slices.DeleteFunc(c.onAir, func(g *frame) bool { return g == f })
	for _, to := range f.from.audience {
		s := c.stations[to]
		switch {
		case f.fates[to] == missed:
		case f.fates[to] == collided || s.luck.Float64() < c.cfg.Loss:
			if s.OnGarbled != nil {
				s.OnGarbled(f.end - f.start)
			}
		case s.OnReceive != nil:
			s.OnReceive(f.data, c.cfg.Links.SNR[f.from.id][to])
		}
	}
}
