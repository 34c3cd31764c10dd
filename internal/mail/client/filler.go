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
	// since is the last text or track of ours that the hub had had when we found it wiped.
	since mvds.Seq
	// listed is our last message at the last complete listing.
	listed mvds.Seq

	hasOwn bool // something may be due without a turn
	turn   bool
}

func (f *filler) begin() { f.hasOwn, f.turn = true, false }

// afresh returns the filler of a hub that may have lost anything.
func (f *filler) afresh() *filler {
	for _, e := range slices.Backward(f.index.between(f.since, lastSeq)) {
		if e.ours && e.lane != wire.Keyed && f.settled.has(e.seq) {
			return &filler{env: f.env, since: e.seq}
		}
	}
	return &filler{env: f.env, since: f.since}
}

// doubtVital has our profiles and raised calls put again, since a full hub may have evicted them.
func (f *filler) doubtVital() {
	for _, e := range f.index.entries {
		if e.ours && e.vital {
			f.settled.remove(e.seq)
		}
	}
}

// isNews reports whether a message is ours, and no history that the hub has had before.
func (f *filler) isNews(e *entry) bool { return e.ours && (e.seq > f.since || e.lane == wire.Keyed) }

// needsTurn reports whether others could bring a message too, or it can wait. Nothing of ours can once we are leaving.
func (f *filler) needsTurn(e *entry) bool {
	if f.leaving {
		return !e.ours
	}
	return !f.isNews(e) || e.lane == wire.Bulk
}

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

// brings returns [wire.List.Brings]. What a complete listing has passed over is overdue, or
// else a crew that adds more between two listings than we have would keep us from the turn.
func (f *filler) brings(s wire.Status) uint64 {
	lacking := f.lacking(s)
	if len(lacking) > 0 && lacking[0].seq <= f.listed {
		return wire.Overdue
	}
	return uint64(len(lacking))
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
		due = slices.DeleteFunc(due, f.needsTurn)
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
