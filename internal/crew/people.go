package crew

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Via is the way by which someone was last heard.
type Via string

// The ways. It is empty for someone never heard.
const (
	ViaSelf  Via = "self"
	ViaRadio Via = "radio"
	ViaIP    Via = "ip"
)

// Person is a member or a tracker, as we know it now.
type Person struct {
	// ID never changes, and is the key of the person's track.
	ID string
	// Name ends in # and a piece of the ID if two people share it.
	Name string
	// Slot is 0 for a member. Owner is the Name of a tracker's member.
	Slot  Slot
	Owner string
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
}

// People lists every member and tracker, ourselves first and then by name.
func (m *Member) People() []Person {
	var people []Person
	for _, s := range m.sources {
		if !s.removed {
			people = append(people, m.person(s))
		}
	}
	slices.SortStableFunc(people[1:], func(a, b Person) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return people
}

func (m *Member) person(s *source) Person {
	p := Person{ID: s.id(), Name: m.label(s), Slot: s.slot, Ours: s.owner == m.self, Short: s.short, SOS: m.sosOf(s)}
	if s.slot != 0 {
		p.Owner = m.name(s.owner)
	}
	var fixed, heard moment
	if b := m.beaconer(s.slot); p.Ours {
		p.TS, p.Fix, p.Via, fixed, heard = b.last.TS, b.currentFix(&m.clock), ViaSelf, b.fixed, b.reported
		if s.slot == 0 {
			heard = m.clock.now()
		}
	} else if sighting := m.sightings[s.short]; sighting != nil && m.identify(s.short) == s {
		b, _ := m.view.Get(s.short)
		p.TS, p.Fix, p.Via, fixed, heard = b.TS, sighting.fix(b, m.clock.elapsed), sighting.via, sighting.fixed, sighting.heard
	}
	p.Heard, p.FixAge, p.HeardAge = m.clock.dateOf(heard), m.clock.age(fixed), m.clock.age(heard)
	return p
}

func (m *Member) name(a *member) string { return m.label(a.slot(0)) }

// label returns a source's name, made distinct. Whoever shares a name is marked,
// so that taking another's name does not pass for being them.
func (m *Member) label(s *source) string {
	m.relabel()
	return s.label
}

func (m *Member) relabel() {
	if m.labelled {
		return
	}
	m.labelled = true
	takers := map[string]int{}
	for _, s := range m.sources {
		if s.foldedName = fold(s.name); !s.removed {
			takers[s.foldedName]++
		}
	}
	for _, s := range m.sources {
		if s.label, s.foldedLabel = s.name, s.foldedName; takers[s.foldedName] > 1 {
			s.label = fmt.Sprintf("%s#%s%s", s.name, s.id()[:6], strings.TrimPrefix(s.id(), s.owner.id()))
			s.foldedLabel = fold(s.label)
		}
	}
}

// lookUp finds a source by its label or ID. A name that several share means the
// one heard of most lately: the others are likely its wiped devices.
func (m *Member) lookUp(name string) (*source, error) {
	var best *source
	var bestSeen time.Time
	folded := fold(name)
	m.relabel()
	for _, s := range m.sources {
		switch {
		case s.removed:
		case s.foldedLabel == folded || s.id() == folded:
			return s, nil
		case s.foldedName == folded:
			seen := m.person(s).Heard
			if s.joined.After(seen) {
				seen = s.joined
			}
			if best == nil || best.owner == m.self || s.owner != m.self && !seen.Before(bestSeen) {
				best, bestSeen = s, seen
			}
		}
	}
	if best == nil {
		return nil, fmt.Errorf("nobody called %q is known in this crew", name)
	}
	return best, nil
}
