package lora

import (
	"time"

	"github.com/posse-mesh/posse/transport"
)

// budget keeps our airtime within a share of every rolling hour.
type budget struct {
	limit time.Duration // per hour
	slots []airtimeSlot // oldest first
	used  time.Duration // their sum

	// Until earnUntil we may spend only our share of the time since we started.
	earnUntil time.Duration
	spent     time.Duration // since we started
}

// airtimeSlot is the airtime of the transmissions that began within
// airtimeSlotLen of each other. All of it counts until an hour after the last
// one ended.
type airtimeSlot struct {
	start, end, airtime time.Duration
}

const (
	airtimeSlotLen  = 20 * time.Second
	maxAirtimeSlots = 2 * int(time.Hour/airtimeSlotLen)
)

// The share of the limit that each priority may fill. The rest is for urgent frames.
const historyCeiling, liveCeiling, normalCeiling = 0.75, 0.85, 0.9

// overspent reports whether more is on record than this limit can have let through.
func (b *budget) overspent() bool {
	const rounding = time.Second
	return b.used > b.limit+rounding
}

func (b *budget) expire(now time.Duration) {
	for len(b.slots) > 0 && b.slots[0].end+time.Hour <= now {
		b.used, b.slots = b.used-b.slots[0].airtime, b.slots[1:]
	}
}

func (b *budget) spend(now, airtime time.Duration) {
	if n := len(b.slots); n == 0 || now >= b.slots[n-1].start+airtimeSlotLen {
		b.slots = append(b.slots, airtimeSlot{start: now})
	}
	b.slots[len(b.slots)-1].airtime += airtime
	b.used, b.spent = b.used+airtime, b.spent+airtime
	b.ended(now + airtime)
}

// ended notes when the last transmission really left the air.
func (b *budget) ended(at time.Duration) {
	if n := len(b.slots); n > 0 {
		b.slots[n-1].end = max(b.slots[n-1].end, at)
	}
}

// pace returns the airtime of the last while, as a multiple of the rate that
// the limit sustains.
func (b *budget) pace(now, while time.Duration) float64 {
	var sum time.Duration
	for i := len(b.slots) - 1; i >= 0 && b.slots[i].end > now-while; i-- {
		sum += b.slots[i].airtime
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
	const burst = 5 // the pace allowed per unit of budget left
	b.expire(now)
	share := float64(b.used+airtime) / float64(max(b.limit, 1))
	unearned := float64(b.spent+airtime)/float64(max(b.limit, 1)) - now.Hours()
	switch pace := b.pace(now, 2*time.Minute); {
	case now < b.earnUntil && unearned > 0:
		return transport.Urgent, share <= 1 && (unearned <= 1-normalCeiling || b.spent == 0)
	case pace < burst*(historyCeiling-share):
		return transport.History, true
	case pace < burst*(liveCeiling-share):
		return transport.Live, true
	case share <= normalCeiling:
		return transport.Normal, true
	}
	return transport.Urgent, b.used+airtime <= b.limit
}
