package crew

import (
	"cmp"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
)

// Via is the way by which someone was last heard.
type Via string

// The ways. It is empty for someone never heard.
const (
	ViaSelf  Via = "self"
	ViaRadio Via = "radio"
	ViaIP    Via = "ip"
	ViaLink  Via = "link" // a link of the application's own
)

// Person is a member or a tracker, as we know it now.
type Person struct {
	// ID never changes, and is the key of the person's track.
	ID string
	// Name ends in # and a piece of the ID if two people share it.
	Name string
	// Slot is 0 for a member. Owner is the Name of a tracker's member.
	Slot  Slot
	Tag   Tag
	Owner string
	// Voice is true of a team with only a voice radio. Its Owner is the member who last plotted it.
	Voice bool
	// Guest is the network of someone for whom Owner bridges. If that gives no fix time, Heard is when the fix was reported.
	Guest bridge.Network
	// Ours is true of ourselves and our trackers.
	Ours bool
	// Short is the id in the person's beacons, and TS that of the latest.
	Short beacons.Source
	TS    beacons.TS

	Fix   *beacons.Fix // nil if there has never been one
	Heard time.Time    // zero if unknown
	// The ages are nil if unknown. They run on even if the clock is stepped.
	FixAge, HeardAge *time.Duration
	Via              Via
	SOS              *SOS // nil unless one is raised
	// Away is true of a member whom the crew does not wait for, until it is next heard.
	Away bool
	// ClockLead is set if a tracker of ours has lately dated a fix in the future.
	ClockLead time.Duration
}

// People lists every member and tracker, ourselves first and then by name.
func (m *Member) People() []Person {
	people := make([]Person, 0, len(m.roster.sources))
	for _, s := range m.roster.listed() {
		if all := m.roster.sharing(s); all[0] == s {
			people = append(people, m.sharedPerson(all))
		}
	}
	return people
}

// OwnTrackers lists our phones and other devices by name.
func (m *Member) OwnTrackers() []Person {
	var people []Person
	for _, s := range m.roster.listed()[1:] {
		if m.roster.ours(s) && s.tag.role() == rolePhone {
			people = append(people, m.person(s))
		}
	}
	return people
}

// OwnPerson finds ourselves or one of our trackers, by name or ID. The empty
// name is ourselves.
func (m *Member) OwnPerson(who string) (Person, bool) {
	s := m.roster.lookUpOwn(who)
	if s == nil {
		return Person{}, false
	}
	return m.person(s), true
}

// whereabouts is where a source is, and when and how we last heard of it.
type whereabouts struct {
	ts           beacons.TS
	fix          *beacons.Fix
	via          Via
	fixed, heard moment
	clockLead    time.Duration
}

// placed returns when the fix was taken or, if that is unknown, when it was reported.
func (w whereabouts) placed() moment {
	if w.fix != nil && w.fix.Time.IsZero() && !w.fixed.aged {
		return w.heard
	}
	return w.fixed
}

// person gathers what each part knows of a source that is not removed.
func (m *Member) person(s *source) Person {
	p := Person{
		ID: s.id(), Name: m.roster.unmarked(m.roster.label(s)), Slot: s.slot, Tag: s.tag, Guest: s.tag.network(),
		Ours: m.roster.ours(s), Short: s.short, SOS: m.sos.current(s),
	}
	if s.slot != 0 {
		p.Owner, p.Voice = m.roster.name(s.owner), s.tag.role() == roleVoice
	} else {
		p.Away = m.attendance.isAway(s.owner)
	}
	w := m.positions.of(s)
	if fix, lender := m.sos.standIn(s, w.fix); fix != nil {
		w.fix, w.fixed, p.SOS.PositionFrom = fix, m.clock.moment(fix.Time), lender
	}
	p.TS, p.Fix, p.Via, p.ClockLead = w.ts, w.fix, w.via, w.clockLead
	p.Heard, p.FixAge, p.HeardAge = m.clock.dateOf(w.heard), m.clock.age(w.fixed), m.clock.age(w.heard)
	return p
}

// lastActive returns when a source was last heard or described. A profile that is
// dated in the future does not count, or a wiped device would keep its name for good.
func (m *Member) lastActive(s *source) time.Time {
	active := m.person(s).Heard
	if s.describedAt.After(active) && !m.clock.isFuture(s.describedAt) {
		return s.describedAt
	}
	return active
}

// lastCalled returns a time that is zero unless a source's call is raised.
func (m *Member) lastCalled(s *source) time.Time {
	if !m.sos.raised(s) {
		return time.Time{}
	}
	return cmp.Or(m.lastActive(s), time.Unix(undated, 0))
}
