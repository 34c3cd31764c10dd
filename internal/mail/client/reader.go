package client

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
)

// These are our tuning.
const (
	// listWait lets gossip bring a message first, and gathers several into one listing.
	listWait = 2 * time.Second
	// maxUndecided caps the items that are listed and not yet decided. Past it only the
	// keyed lane is listed, whose profiles may free the others, and past twice it nothing.
	maxUndecided = 4096
	// fetchWait is how long another hub is given to bring an item that it was asked for.
	fetchWait = 5 * time.Second
)

// reader lists a hub's messages, and fetches those that we lack.
type reader struct {
	*env
	listed [wire.MessageLanes]wire.Seq
	listAt time.Duration
	// atEnd says that a listing has reached the end of the log in this conversation, and
	// pastKeyed that of the keyed lane.
	atEnd, pastKeyed bool

	undecided map[wire.ID]*undecided
	asked     []*undecided // by the last Fetch
	retryAt   time.Duration
	retries   backoff
}

// undecided is an item that is neither stored nor refused. The saved cursor stays before it.
type undecided struct {
	wire.Entry
	stage   stage
	askedAt time.Duration
}

type stage uint8

const (
	wanted     stage = iota
	asked            // of the hub
	staged           // for the next commit
	committing       // in the one that is running
	parked           // until its author's profile comes, or the disk works
)

func newReader(e *env) *reader {
	return &reader{env: e, undecided: map[wire.ID]*undecided{}, retryAt: mvds.Never}
}

func (r *reader) begin() {
	r.listAt, r.atEnd, r.pastKeyed = 0, false, false
	r.move(asked, wanted)
}

func (r *reader) move(from, to stage) (moved bool) {
	for _, u := range r.undecided {
		if u.stage == from {
			u.stage, moved = to, true
		}
	}
	return moved
}

func (r *reader) some(match func(*undecided) bool) bool {
	for _, u := range r.undecided {
		if match(u) {
			return true
		}
	}
	return false
}

func (r *reader) busy() bool {
	return !r.atEnd || r.some(func(u *undecided) bool { return u.stage != parked })
}

// hasKeyed reports whether the keyed lane has been read.
func (r *reader) hasKeyed() bool {
	return r.pastKeyed && !r.some(func(u *undecided) bool { return u.Lane == wire.Keyed && u.stage == wanted })
}

// cursors returns how far each lane is decided.
func (r *reader) cursors() [wire.MessageLanes]wire.Seq {
	cursors := r.listed
	for _, u := range r.undecided {
		cursors[u.Lane] = min(cursors[u.Lane], u.Seq-1)
	}
	return cursors
}

func (r *reader) listBy(at time.Duration) { r.listAt = min(r.listAt, at) }

// toList returns the cursors of a listing, if one is due.
func (r *reader) toList() []wire.Seq {
	if !r.reached(r.listAt) || len(r.undecided) >= 2*maxUndecided {
		return nil
	}
	if r.listAt = mvds.Never; len(r.undecided) < maxUndecided {
		return r.listed[:]
	}
	r.listAt = r.about(fetchWait)
	return r.listed[:wire.Keyed+1]
}

func (r *reader) onListing(l wire.Listing) {
	before := r.listed
	for _, listed := range l.Entries {
		if listed.Seq <= r.listed[listed.Lane] {
			continue
		}
		r.listed[listed.Lane], r.pastKeyed = listed.Seq, r.pastKeyed || listed.Lane != wire.Keyed
		if e := r.index.find(listed.ID); e == nil || !r.Owner.Holds(e.id) {
			r.undecided[listed.ID] = &undecided{Entry: listed}
		}
	}
	if r.atEnd = !l.More || r.listed == before; r.atEnd {
		r.pastKeyed = true
	} else {
		r.listBy(r.now)
	}
}

// toFetch returns what to ask for now. It leaves out what another hub is bringing.
func (r *reader) toFetch(all []*hub) (seqs []wire.Seq) {
	if r.reached(r.retryAt) {
		r.retryAt = mvds.Never
		r.move(parked, wanted)
	}
	// The other lanes cannot be judged before the profiles are committed.
	keyedOnly := false
	for id, u := range r.undecided {
		keyedOnly = u.Lane == wire.Keyed && (u.stage == wanted || r.bringing(id)) || keyedOnly
	}
	r.asked = r.asked[:0]
	for id, u := range r.undecided {
		if u.stage == wanted && (u.Lane == wire.Keyed || !keyedOnly) && !slices.ContainsFunc(all, func(h *hub) bool { return h.up && h.reader.bringing(id) }) {
			r.asked = append(r.asked, u)
		}
	}
	slices.SortFunc(r.asked, func(a, b *undecided) int { return cmp.Or(cmp.Compare(a.Lane, b.Lane), cmp.Compare(a.Seq, b.Seq)) })
	r.asked = r.asked[:min(len(r.asked), wire.MaxPage)]
	for _, u := range r.asked {
		u.stage, u.askedAt, seqs = asked, r.now, append(seqs, u.Seq)
	}
	return seqs
}

func (r *reader) bringing(id wire.ID) bool {
	u := r.undecided[id]
	return u != nil && u.stage != wanted && u.stage != parked && !r.reached(u.askedAt+fetchWait)
}

// fetched reports whether an item has come from this hub, and awaits the member's decision.
func (r *reader) fetched(id wire.ID) bool {
	u := r.undecided[id]
	return u != nil && u.stage > asked
}

func (r *reader) onFetched(f wire.Fetched) {
	for _, it := range f.Items {
		if u := r.undecided[it.ID]; u != nil && u.stage == asked {
			r.take(u, it)
		}
	}
	for _, u := range r.asked[:min(max(f.Answered, 1), len(r.asked))] {
		if u.stage == asked { // It is gone, or the member will not have it.
			delete(r.undecided, u.ID)
		}
	}
	r.move(asked, wanted)
}

func (r *reader) take(u *undecided, it wire.Item) {
	m, ok := r.keys.openMessage(r.Group, it)
	if !ok {
		return
	}
	switch err := r.Owner.Import(m); {
	case err == nil, errors.Is(err, mvds.ErrDuplicate):
		u.stage = staged
	case errors.Is(err, mvds.ErrLater):
		u.stage = parked
		r.retryLater()
	}
}

func (r *reader) retryLater() {
	if r.retryAt == mvds.Never {
		r.retryAt = r.about(r.retries.next())
	}
}

// onStored reports whether a message that has been stored was listed here. If it is one
// by which others are judged, those that are parked get another chance.
func (r *reader) onStored(id wire.ID, first bool) bool {
	if first && r.retryAt != mvds.Never {
		r.retryAt = min(r.retryAt, r.now+time.Second) // The core may yet have them waiting.
	}
	_, listed := r.undecided[id]
	if delete(r.undecided, id); len(r.undecided) == 0 {
		r.retries = backoff{}
	}
	return listed
}

func (r *reader) commitBegins() { r.move(staged, committing) }

// commitEnded decides the items of a commit that were not stored because a newer version beat them.
func (r *reader) commitEnded(err error) {
	if err != nil {
		if r.move(staged, committing); r.move(committing, parked) {
			r.retryLater()
		}
		return
	}
	for id, u := range r.undecided {
		if u.stage == committing {
			delete(r.undecided, id)
		}
	}
}
