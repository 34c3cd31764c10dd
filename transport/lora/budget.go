package lora

import (
	"time"

	"github.com/posse-mesh/posse/transport"
)

// budget keeps our airtime within a share of every rolling hour.
type budget struct {
	limit  time.Duration // per hour
	spells []spell       // oldest first
	used   time.Duration // their sum
}

// spell is the airtime of the transmissions that began within spellLen of each
// other. All of it counts until an hour after the last one ended.
type spell struct {
	start, end, airtime time.Duration
}

const (
	spellLen  = 20 * time.Second
	maxSpells = 2 * int(time.Hour/spellLen)
)

func (b *budget) expire(now time.Duration) {
	for len(b.spells) > 0 && b.spells[0].end+time.Hour <= now {
		b.used, b.spells = b.used-b.spells[0].airtime, b.spells[1:]
	}
}

func (b *budget) spend(now, airtime time.Duration) {
	if n := len(b.spells); n == 0 || now >= b.spells[n-1].start+spellLen {
		b.spells = append(b.spells, spell{start: now})
	}
	b.spells[len(b.spells)-1].airtime += airtime
	b.used += airtime
	b.ended(now + airtime)
}

// ended notes when the last transmission really left the air.
func (b *budget) ended(at time.Duration) {
	if n := len(b.spells); n > 0 {
		b.spells[n-1].end = max(b.spells[n-1].end, at)
	}
}

// pace returns the airtime of the last while, as a multiple of the rate that
// the limit sustains.
func (b *budget) pace(now, while time.Duration) float64 {
	var sum time.Duration
	for i := len(b.spells) - 1; i >= 0 && b.spells[i].end > now-while; i-- {
		sum += b.spells[i].airtime
	}
	return float64(sum) / float64(max(b.limit, 1)) * float64(time.Hour) / float64(while)
}

// floor returns the lowest priority for which a packet of the given airtime
// may go now, or false if none may.
//
// Each priority has a ceiling. The lower two are also paced, more tightly as
// they near it, so that a burst slows beacons down rather than silencing them
// for the rest of the hour.
func (b *budget) floor(now, airtime time.Duration) (transport.Priority, bool) {
	const (
		historyCeiling, liveCeiling, normalCeiling = 0.75, 0.85, 0.9
		burst                                      = 5 // the pace allowed per unit of budget left
	)
	b.expire(now)
	share := float64(b.used+airtime) / float64(max(b.limit, 1))
	switch pace := b.pace(now, 2*time.Minute); {
	case pace < burst*(historyCeiling-share):
		return transport.History, true
	case pace < burst*(liveCeiling-share):
		return transport.Live, true
	case share <= normalCeiling:
		return transport.Normal, true
	}
	return transport.Urgent, b.used+airtime <= b.limit
}
