package crew

import (
	"crypto/cipher"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// maxSources caps the roster. Further profiles and trackers are refused.
const maxSources = 1024

var errRosterFull = fmt.Errorf("the crew has %d members and trackers, which is the limit", maxSources)

// Slot is one of a member's sources: 0 for the member, and then its trackers.
type Slot uint8

type member struct {
	key     publicKey
	sources map[Slot]*source
	pair    cipher.AEAD // with us, once it has been needed
}

// id starts the [Person.ID] of each of the member's sources, and its tracks' keys.
func (a *member) id() string { return hex.EncodeToString(a.key[:8]) }

// slot returns a source, which has no name until it has been described.
func (a *member) slot(n Slot) *source {
	if a.sources[n] == nil {
		a.sources[n] = &source{owner: a, description: description{slot: n}}
	}
	return a.sources[n]
}

func (a *member) described(n Slot) bool {
	return a != nil && a.sources[n] != nil && a.sources[n].name != ""
}

// source is a member or a tracker.
type source struct {
	owner *member
	description
	short  beacons.Source
	record mvds.ID // of the description, or zero if it is not stored
	joined time.Time
	label  string
	// The name and the label, as they are compared.
	foldedName, foldedLabel string
	sos                     *sos
}

func (s *source) id() string {
	if s.slot == 0 {
		return s.owner.id()
	}
	return fmt.Sprintf("%s-%d", s.owner.id(), s.slot)
}

// description is what a profile says of a member, or its owner of a tracker.
type description struct {
	slot    Slot
	salt    byte
	removed bool
	name    string
}

type roster struct {
	byHandle map[handle][]*member
	byShort  map[beacons.Source][]*source
	sources  []*source // those described, removed ones included
	labelled bool
	// unsettled means that one of our descriptions may need posting.
	unsettled bool
}

func newRoster() roster {
	return roster{byHandle: map[handle][]*member{}, byShort: map[beacons.Source][]*source{}}
}

func (r *roster) find(key publicKey) *member {
	for _, a := range r.byHandle[key.handle()] {
		if a.key == key {
			return a
		}
	}
	return nil
}

// member returns the member with a key, adding it if need be.
func (r *roster) member(key publicKey) *member {
	a := r.find(key)
	if a == nil {
		a = &member{key: key, sources: map[Slot]*source{}}
		r.byHandle[key.handle()] = append(r.byHandle[key.handle()], a)
	}
	return a
}

// identify returns the source with a short id, unless there are none or two.
func (r *roster) identify(short beacons.Source) *source {
	if all := r.byShort[short]; len(all) == 1 {
		return all[0]
	}
	return nil
}

// overfills reports whether c would add a source to a full roster.
func (r *roster) overfills(author *member, c content) bool {
	if len(r.sources) < maxSources {
		return false
	}
	switch c := c.(type) {
	case profile:
		return !r.find(c.key).described(0)
	case tracker:
		return !author.described(c.slot)
	}
	return false
}

// describe takes a new description of one of a member's sources.
func (m *Member) describe(a *member, d description, r mvds.Record) {
	s, short := a.slot(d.slot), a.key.source(d.slot, d.salt)
	if s.name == "" {
		if len(m.sources) >= maxSources && a != m.self {
			return // It was judged in the same commit as those that filled the roster.
		}
		m.sources = append(m.sources, s)
	} else if s.short != short && len(m.byShort[s.short]) > 1 {
		m.forget(s.short) // It could be either's.
	}
	if m.byShort[s.short] = slices.DeleteFunc(m.byShort[s.short], func(o *source) bool { return o == s }); len(m.byShort[s.short]) == 0 {
		delete(m.byShort, s.short)
	}
	s.description, s.short, s.record, s.joined = d, short, r.ID, timeOf(r.Timestamp)
	m.byShort[short] = append(m.byShort[short], s)
	if len(m.byShort[short]) > 1 {
		m.Forget(peerName(short)) // Each must be shown the other's profile.
	}
	m.labelled, m.unsettled = false, true
	if a == m.self {
		m.adopt(s)
	} else if b, ok := m.view.Get(short); ok {
		m.reportFix(b)
	}
	m.hurry(a)
	m.locate(s)
}
