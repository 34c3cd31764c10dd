package crew

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// SOS is a call for help that has not been cancelled.
type SOS struct {
	// ID differs each time the call is raised.
	ID   mvds.ID
	Text string
	Time time.Time // zero if its author did not know the date
	// AnsweredBy names the members who have answered this call.
	AnsweredBy []string
	// HeldBy names the members known to hold it, apart from its author, and Missing
	// the rest.
	HeldBy, Missing []string
	// PositionFrom names the tracker whose fix stands in for the caller's, if one does.
	PositionFrom string
}

// sosCalls keeps each source's latest call or cancel, and who has answered.
type sosCalls struct {
	core       *mvds.Core
	clock      *clock
	rand       *rand.Rand
	publisher  *publisher
	roster     *roster
	own        *ownSources
	positions  *positions
	leads      *leads
	attendance *attendance

	calls    map[*source]storedCall
	answers  map[callRef][]writer
	closings map[callRef][]storedClosing
	intents  map[Slot]*sosIntent
	ended    *endedCalls
	history  *callHistory
}

func newSOSCalls(
	core *mvds.Core, clock *clock, rand *rand.Rand,
	publisher *publisher, roster *roster, own *ownSources, positions *positions, leads *leads, attendance *attendance,
) *sosCalls {
	return &sosCalls{
		core: core, clock: clock, rand: rand, publisher: publisher, roster: roster, own: own, positions: positions,
		leads: leads, attendance: attendance, closings: map[callRef][]storedClosing{},
		calls: map[*source]storedCall{}, answers: map[callRef][]writer{}, intents: map[Slot]*sosIntent{},
		ended: &endedCalls{core: core}, history: &callHistory{core, map[string]mvds.Record{}},
	}
}

type storedCall struct {
	call
	id    mvds.ID
	body  []byte
	count uint64
	time  time.Time
	// silenced marks a raised call that a lead has closed, or whose caller is removed.
	silenced bool
}

func (sc *sosCalls) applyCall(msg message, c call) {
	s := sc.roster.reserve(msg.author, c.slot) // A tracker's call may come before its profile.
	ends := sc.raised(s)
	if c.raised || sc.ended.restored { // A cancel that is there at the start may be of a past operation's call.
		sc.history.add(msg)
	}
	if !c.raised && !sc.calls[s].silenced && !s.owner.removed {
		sc.ended.add(sc.ending(s, msg.id, msg.time()))
	}
	sc.calls[s] = storedCall{call: c, id: msg.id, body: msg.raw.Body, count: msg.count, time: msg.time()}
	sc.settle(s)
	if c.raised {
		sc.hurryProfiles(s.owner)
	} else {
		if ends {
			sc.core.Demote(s.profileID, 0)
		}
		sc.limitUrgency(msg, ends)
	}
	sc.acceptPosition(s)
}

// onReplaced drops the intent of a tracker of ours whose slot another has taken.
func (sc *sosCalls) onReplaced(s *source) {
	if sc.roster.ours(s) {
		delete(sc.intents, s.slot)
	}
}

// onDescribed does for a source's call what had to wait for its profile.
func (sc *sosCalls) onDescribed(s *source) {
	sc.hurryProfiles(s.owner)
	sc.acceptPosition(s)
}

// hurryProfiles makes urgent the profiles that others need in order to check a
// member's raised calls, and to name the callers.
func (sc *sosCalls) hurryProfiles(a *member) {
	for _, slot := range sortedKeys(a.sources) {
		if s := a.sources[slot]; sc.raised(s) {
			sc.core.Hurry(a.primary().profileID)
			sc.core.Hurry(s.profileID)
		}
	}
}

// newsFor is how long a cancel or an answer stays urgent.
const newsFor = 10 * time.Minute

// limitUrgency keeps a cancel or an answer from competing with calls. It is
// urgent only for a while, and only if it is news. So is its author's profile,
// which others need in order to check it.
func (sc *sosCalls) limitUrgency(msg message, isNews bool) {
	if !isNews {
		sc.core.Demote(msg.id, 0)
		return
	}
	profile := msg.author.primary().profileID
	sc.core.Hurry(profile)
	sc.core.Demote(msg.id, newsFor)
	sc.core.Demote(profile, newsFor)
	sc.hurryProfiles(msg.author) // A call of the author's own may still need it.
}

// acceptPosition offers the view the beacon in another source's call, once the
// roster shows that the beacon's short ID is that source's.
func (sc *sosCalls) acceptPosition(s *source) {
	if b := sc.calls[s].beacon; b != nil && sc.calls[s].lender == 0 && !sc.roster.ours(s) && s.described() && !s.owner.removed && b.Source == s.short {
		sc.positions.acceptCarried(*b)
	}
}

func (sc *sosCalls) raised(s *source) bool { return sc.calls[s].raised && !sc.calls[s].silenced }

func (sc *sosCalls) anyRaised() bool {
	for s := range sc.calls {
		if sc.raised(s) {
			return true
		}
	}
	return false
}

// requireRaised returns an error for the user unless a source's call is raised.
func (sc *sosCalls) requireRaised(s *source) error {
	if !sc.raised(s) {
		return fmt.Errorf("%q has raised no SOS", sc.roster.label(s))
	}
	return nil
}

// current returns a source's call, or nil unless one is raised.
func (sc *sosCalls) current(s *source) *SOS {
	c := sc.calls[s]
	if !sc.raised(s) {
		return nil
	}
	out := &SOS{ID: c.id, Text: c.text, Time: c.time, AnsweredBy: sc.answeredBy(s)}
	out.HeldBy, out.Missing = sc.attendance.holding(c.id).names(s.owner, nil)
	return out
}

// standIn returns the fix that a source's call has borrowed, and its lender's name,
// unless the source has a fix of its own to show. A peer of an earlier release takes
// a borrowed fix for the caller's, and may have passed it on as that.
func (sc *sosCalls) standIn(s *source, own *beacons.Fix) (fix *beacons.Fix, lender string) {
	c := sc.calls[s]
	if !sc.raised(s) || c.lender == 0 || c.beacon.Fix == nil || own != nil && own.Position != c.beacon.Fix.Position {
		return nil, ""
	}
	if lender = "a phone"; s.owner.sources[c.lender] != nil {
		lender = cmp.Or(sc.roster.label(s.owner.sources[c.lender]), lender)
	}
	return new(*c.beacon.Fix), lender
}
