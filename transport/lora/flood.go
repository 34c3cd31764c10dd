package lora

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// FloodConfig describes a [Flood].
type FloodConfig struct {
	// Secret is shared by all who are to hear each other.
	Secret [32]byte
	// MaxHops is the hop count below which we relay, up to 15. Zero means 3,
	// and a negative number that we never do.
	MaxHops int
	// Region, if not empty, confines our floods to the stock repeaters that
	// allow it.
	Region string
	// HashSize is how many bytes name each relay in our floods: 1 (also zero),
	// 2 or 3.
	HashSize int
	// Rand is the only source of chance.
	Rand *rand.Rand
	// State is what [Flood.State] last returned, if anything.
	State []byte
}

// Flood is the protocol between a [transport.Handler] and a raw modem. It does
// no I/O, reads no clock and is not safe for concurrent use. Its times are
// measured from when it was made.
//
// Give it each packet heard, with [Flood.Hear]. Whenever the modem is free, call
// [Flood.Next]: at the start, after Hear or Sent, when the handler has something
// new, and at the time that Next last named.
type Flood struct {
	cfg      FloodConfig
	keys     keys
	former   []keys
	settings meshcore.Settings
	turn     time.Duration // the airtime of a full frame
	budget   budget
	history  budget // the part of it that went on backlogs
	busy     gauge
	usage    usage
	foreign  foreign

	self      transport.PeerID // as the handler last gave it
	counter   counter
	windows   windows
	seen      seenTable
	unjoined  []heardHalf   // oldest first
	behind    []byte        // the body of a catch-up frame that we owe
	behindFar bool          // to a peer that is not a neighbour
	hintAt    time.Duration // when we may owe another

	repeaterUntil time.Duration // a stock repeater is in range until then
	paths         paths
	regions       regions
	every         time.Duration // between our own brief frames
	pauseUntil    time.Duration

	queues
	stats FloodStats
}

// FloodStats counts what a flood has done.
type FloodStats struct {
	// Airtime is what we have used in the last hour, out of Budget.
	Airtime, Budget time.Duration
	// Floor is the lowest priority that the budget lets through now.
	Floor transport.Priority
	// Load is [transport.Room.Load].
	Load float64

	Sent      uint64 // packets
	Received  uint64 // packets sealed with our secret
	Relayed   uint64 // frames that we passed on
	Cancelled uint64 // frames that others passed on first

	// Dropped, by cause.
	Foreign  uint64 // other people's packets
	Damaged  uint64 // packets that do not parse, or fail a check
	Repeated uint64 // frames seen before: echoes and replays
	Overflow uint64 // frames not sent for lack of room or airtime
}

// FloodMedium describes a flood to its handler.
func FloodMedium() transport.Medium {
	return transport.Medium{MaxFrame: transport.RadioFrame, Shared: true, Radio: true}
}

// NewFlood returns a flood that sends nothing until it is tuned.
func NewFlood(cfg FloodConfig) (*Flood, error) {
	cfg.MaxHops, cfg.HashSize = cmp.Or(cfg.MaxHops, 3), cmp.Or(cfg.HashSize, 1)
	if cfg.MaxHops > maxHops {
		return nil, fmt.Errorf("lora: a hop limit of %d is over the most, %d", cfg.MaxHops, maxHops)
	}
	if cfg.HashSize < 1 || cfg.HashSize > meshcore.MaxHashSize {
		return nil, fmt.Errorf("lora: a path hash is 1 to %d bytes, not %d", meshcore.MaxHashSize, cfg.HashSize)
	}
	f := &Flood{
		cfg: cfg, keys: newKeys(transport.Secret{Key: cfg.Secret}), every: time.Minute,
		windows: newWindows(), seen: seenTable{frames: map[briefID]*held{}},
	}
	if len(cfg.State) > 0 {
		if err := f.restore(cfg.State); err != nil {
			return nil, err
		}
	}
	return f, nil
}

// Tune gives the radio's settings, and the share of an hour that we may use.
func (f *Flood) Tune(settings meshcore.Settings, duty float64) {
	f.settings, f.budget.limit = settings, time.Duration(duty*float64(time.Hour))
	f.history.limit = f.budget.limit
	f.turn = settings.Airtime(maxData + 8)
}

// Stats returns the current figures.
func (f *Flood) Stats(now time.Duration) FloodStats {
	s := f.stats
	if f.turn > 0 {
		s.Floor, _ = f.floor(now)
		s.Load = f.load(now)
	}
	s.Airtime, s.Budget = f.budget.used, f.budget.limit
	return s
}

func (f *Flood) rename(self string) {
	if len(self) == len(name{}) {
		f.self = transport.PeerID(self)
	}
}

// floor returns the lowest priority that may go now, or false if none may. History
// gives way to live traffic, but keeps a small part of the budget: a gateway's beacons
// can fill all that is below its ceiling, and a backlog would then never cross.
func (f *Flood) floor(now time.Duration) (transport.Priority, bool) {
	const historyReserve = 0.1
	floor, ok := f.budget.floor(now, f.settings.Airtime(maxPacket))
	if floor == transport.Live && f.history.pace(now, time.Hour) < historyReserve {
		floor = transport.History
	}
	return floor, ok
}

// load compares the use of the channel, and of our budget, with what they bear.
// History is left out of the latter, because it gives way to live traffic.
func (f *Flood) load(now time.Duration) float64 {
	const busyEnough, paceEnough = 0.55, 0.6
	return max(f.busy.at(now)/busyEnough, (f.budget.pace(now, gaugeSpan)-f.history.pace(now, gaugeSpan))/paceEnough)
}

func (f *Flood) jitter(d time.Duration) time.Duration {
	return time.Duration(f.cfg.Rand.Float64() * float64(d))
}
