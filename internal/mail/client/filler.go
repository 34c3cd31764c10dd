package client

import (
	"cmp"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

// filler brings a hub the messages that it lacks. What we have just written goes at once,
// since nobody else would bring it. The rest waits for our turn.
type filler struct {
	*env
	// settled has what the hub has had, and what it would only evict.
	settled runs
	// since is our last message when we found the hub wiped.
	since mvds.Seq

	hasOwn bool // something may be due without a turn
	turn   bool
}

func (f *filler) begin() { f.hasOwn, f.turn = true, false }

// isNews reports whether a message is ours, and no history that the hub has had before.
func (f *filler) isNews(e *entry) bool { return e.ours && (e.seq > f.since || e.lane == wire.Keyed) }

// lacking returns what we could bring the hub.
func (f *filler) lacking(s wire.Status) []*entry {
	f.settled.tidy(f.index)
	return slices.DeleteFunc(f.settled.outside(f.index), func(e *entry) bool {
		stale := !f.isNews(e) && f.belowFloor(e, s.Floor)
		if stale && !e.ours { // For one of ours, settled would say that it is there.
			f.settled.add(e.seq)
		}
		return stale || e.unreadable || int(e.size) > s.Limit
	})
}

// belowFloor reports whether a message is no newer than what the hub is evicting. Bringing
// it would push out newer mail. A date that cannot be right says nothing.
func (f *filler) belowFloor(e *entry, floor uint64) bool {
	dated := e.lane != wire.Keyed && beacons.Plausible(time.Unix(e.date, 0))
	return dated && uint64(e.date) <= floor && (f.date.IsZero() || floor <= uint64(f.date.Unix()))
}

// pack adds what is due, in the order of reading. Within a lane the oldest goes first,
// so that a hub with too little room is left with the newest.
func (f *filler) pack(p *parcel, s wire.Status) {
	if !f.hasOwn && !f.turn {
		return
	}
	due := f.lacking(s)
	if !f.turn {
		due = slices.DeleteFunc(due, func(e *entry) bool { return !f.isNews(e) || e.lane == wire.Bulk })
	}
	slices.SortFunc(due, func(a, b *entry) int { return cmp.Or(cmp.Compare(a.lane, b.lane), byDate(a, b)) })
	p.inTurn, f.turn = f.turn, false
	for _, e := range due {
		if !p.fits(int(e.size)) {
			return
		}
		r, ok := f.Owner.Read(e.seq)
		if e.unreadable = !ok; ok {
			p.add(f.keys.sealMessage(r))
			p.messages = append(p.messages, e)
		}
	}
	f.hasOwn = false
}
