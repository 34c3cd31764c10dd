package crew

import (
	"fmt"
	"maps"
	"slices"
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
}

// sosCalls keeps each source's latest call or cancel, and who has answered.
type sosCalls struct {
	core      *mvds.Core
	publisher *publisher
	roster    *roster
	own       *ownSources
	positions *positions

	calls   map[*source]storedCall
	answers map[callRef][]*member
	intents map[Slot]*sosIntent
}

func newSOSCalls(core *mvds.Core, publisher *publisher, roster *roster, own *ownSources, positions *positions) *sosCalls {
	return &sosCalls{
		core: core, publisher: publisher, roster: roster, own: own, positions: positions,
		calls: map[*source]storedCall{}, answers: map[callRef][]*member{}, intents: map[Slot]*sosIntent{},
	}
}

// call is the content of a message that raises or cancels the SOS of one of its
// author's sources.
type call struct {
	slot   Slot
	raised bool
	beacon *beacons.Beacon // the caller's position, if any, so that it arrives with the call
	text   string
}

type storedCall struct {
	call
	id    mvds.ID
	count uint64
	time  time.Time
}

func (c call) bytes() []byte {
	var position []byte
	if c.beacon != nil {
		position = c.beacon.Bytes()
	}
	return append(appendField([]byte{byte(c.slot), flag(c.raised)}, position), c.text...)
}

func parseCall(r *reader) (call, error) {
	c := call{slot: Slot(r.byte()), raised: r.byte() != 0}
	if field := r.field(); len(field) > 0 {
		b, err := beacons.Parse(field)
		if err != nil {
			return c, err
		}
		c.beacon = &b
	}
	c.text = string(r.rest())
	return c, checkText(c.text)
}

// callVerdict keeps a source's newest call or cancel, so a cancel wins even if it
// arrives before the call.
func callVerdict(msg message, c call) (mvds.Verdict, error) {
	return mvds.Verdict{Class: mvds.Urgent, Key: verdictKey(kindSOS, msg.author.key[:], byte(c.slot)), Version: msg.count}, nil
}

func (sc *sosCalls) applyCall(msg message, c call) {
	s := sc.roster.reserve(msg.author, c.slot) // A tracker's call may come before its profile.
	ends := sc.raised(s)
	sc.calls[s] = storedCall{c, msg.id, msg.count, msg.time()}
	if c.raised {
		sc.hurryProfiles(s.owner)
	} else {
		if ends {
			sc.core.Demote(s.profileID, 0)
		}
		sc.limitUrgency(msg, ends)
	}
	sc.acceptPosition(s)
	if sc.roster.ours(s) {
		sc.checkIntent(c.slot, msg)
	}
}

// onDescribed does for a source's call what had to wait for its profile, and
// drops the intent of a tracker that we have removed.
func (sc *sosCalls) onDescribed(s *source) {
	if sc.roster.ours(s) && s.removed {
		delete(sc.intents, s.slot)
	}
	sc.hurryProfiles(s.owner)
	sc.acceptPosition(s)
}

// hurryProfiles makes urgent the profiles that others need in order to check a
// member's raised calls, and to name the callers.
func (sc *sosCalls) hurryProfiles(a *member) {
	for _, slot := range slices.Sorted(maps.Keys(a.sources)) {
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
	if b := sc.calls[s].beacon; b != nil && !sc.roster.ours(s) && s.described() && b.Source == s.short {
		sc.positions.acceptCarried(*b)
	}
}

func (sc *sosCalls) raised(s *source) bool { return sc.calls[s].raised }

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
	if !c.raised {
		return nil
	}
	return &SOS{ID: c.id, Text: c.text, Time: c.time, AnsweredBy: sc.answeredBy(s)}
}
