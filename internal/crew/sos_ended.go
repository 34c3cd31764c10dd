package crew

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// EndedSOS is a call that has been cancelled.
type EndedSOS struct {
	// ID is the call's. If we only ever had the cancel, it is that of the cancel, and
	// Text, Time and AnsweredBy are zero.
	ID mvds.ID
	// Name and PersonID are the caller's.
	Name, PersonID string
	Text           string
	Time           time.Time
	AnsweredBy     []string
	// Ended is the date of the cancel, or zero.
	Ended time.Time
	// ClosedBy names the lead who ended it, if its caller did not, and Reason is that lead's.
	ClosedBy, Reason string
}

const (
	maxEnded    = 100 // Past it, the oldest goes.
	endedPrefix = "crew/ended/"
)

// endedCalls is our own record of the calls that have ended, in the store's State.
// A cancel replaces its call in every store, so the messages keep none.
type endedCalls struct {
	core     *mvds.Core
	restored bool       // the cancels that were in the store have been applied
	calls    []EndedSOS // oldest first
}

// ending describes the end of a source's call, given the ID and the date of what ends it.
func (sc *sosCalls) ending(s *source, by mvds.ID, at time.Time) EndedSOS {
	e := EndedSOS{ID: by, Name: s.name, PersonID: s.id(), Ended: at}
	if e.Ended.IsZero() || sc.clock.isFuture(e.Ended) {
		e.Ended = sc.clock.date()
	}
	if c := sc.calls[s]; c.raised {
		e.ID, e.Text, e.Time, e.AnsweredBy = c.id, c.text, c.time, sc.answeredBy(s)
	}
	if !s.described() {
		e.Name = "a phone of " + s.owner.primary().name
	}
	return e
}

func (ec *endedCalls) add(e EndedSOS) {
	if !ec.restored {
		return
	}
	ec.core.Put(endedPrefix+e.ID.String(), encodeGob(e))
	ec.calls = slices.DeleteFunc(ec.calls, func(old EndedSOS) bool { return old.ID == e.ID })
	ec.insert(e)
}

func (ec *endedCalls) insert(e EndedSOS) {
	i, _ := slices.BinarySearchFunc(ec.calls, e.Ended.Add(1), func(old EndedSOS, t time.Time) int { return old.Ended.Compare(t) })
	ec.calls = slices.Insert(ec.calls, i, e)
	if len(ec.calls) > maxEnded {
		ec.core.Put(endedPrefix+ec.calls[0].ID.String(), nil)
		ec.calls = slices.Delete(ec.calls, 0, 1)
	}
}

// restore reads what add wrote, and skips a value that is damaged.
func (ec *endedCalls) restore(state map[string][]byte) {
	ec.restored = true
	for _, value := range withPrefix(state, endedPrefix) {
		if e, err := decodeGob[EndedSOS](value); err == nil {
			ec.insert(e)
		}
	}
}
