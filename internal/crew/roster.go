package crew

import (
	"crypto/cipher"
	"encoding/hex"
	"errors"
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
	sos    *sos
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

// settleIDs posts our profile if it is not stored, and moves any source of ours
// off a short id that another has too. Both move, so that what was heard under
// that id is credited to neither.
func (m *Member) settleIDs() {
	for _, b := range m.own {
		d := b.description
		if len(m.byShort[b.short]) > 1 {
			d.salt++
		} else if b.record != (mvds.ID{}) {
			continue
		}
		// This fails only if the roster is full, and then nothing can be done.
		_ = m.postDescription(d)
	}
}

func (m *Member) postDescription(d description) error {
	k, content := kindTracker, []byte{byte(d.slot), flag(d.removed)}
	if d.slot == 0 {
		k, content = kindProfile, slices.Clone(m.self.key[len(handle{}):])
	}
	_, err := m.post(k, append(append(content, d.salt), d.name...))
	return err
}

// profile introduces a member. It is signed by the key that it holds.
type profile struct {
	key publicKey
	description
}

func parseProfile(r *reader, author handle) (profile, error) {
	key := publicKey(append(author[:], r.bytes(len(publicKey{})-len(author))...))
	p := profile{key, description{salt: r.byte(), name: string(r.rest())}}
	return p, checkName(p.name)
}

// tracker introduces a phone that its author speaks for.
type tracker struct{ description }

func parseTracker(r *reader) (tracker, error) {
	t := tracker{description{slot: Slot(r.byte()), removed: r.byte() != 0, salt: r.byte(), name: string(r.rest())}}
	if t.slot == 0 {
		return t, errMalformed
	}
	return t, checkName(t.name)
}

func (d description) verdict(_ *Member, author *member, count uint64) mvds.Verdict {
	return mvds.Verdict{Key: keyOf(kindProfile, author.key[:], byte(d.slot)), Version: count, First: true}
}

func (d description) apply(m *Member, author *member, _ uint64, r mvds.Record) {
	m.describe(author, d, r)
}

// keyOf builds an [mvds.Verdict.Key].
func keyOf(k kind, name []byte, more ...byte) string {
	return hex.EncodeToString(slices.Concat([]byte{byte(k)}, name, more))
}

// AddTracker makes a source that we speak for.
func (m *Member) AddTracker(name string) (Slot, error) {
	name, err := CleanName(name)
	if err != nil {
		return 0, err
	}
	for _, s := range m.sources {
		if !s.removed && fold(s.name) == fold(name) {
			return 0, fmt.Errorf("the crew has a %q already", s.name)
		}
	}
	// A slot is never used again, so that its track stays one person's.
	for n := 1; n <= 255; n++ {
		if slot := Slot(n); m.self.sources[slot] == nil {
			m.self.slot(slot)
			return slot, m.postDescription(description{slot: slot, name: name})
		}
	}
	return 0, errors.New("this member has had 255 trackers, which is the limit")
}

// RemoveTracker stops speaking for a tracker. Its track is kept.
func (m *Member) RemoveTracker(slot Slot) error {
	b := m.beaconer(slot)
	if b == nil || slot == 0 {
		return errNoTracker
	}
	if m.sosOf(b.source) != nil {
		return fmt.Errorf("%q has raised an SOS; cancel that first", b.name)
	}
	d := b.description
	d.removed = true
	return m.postDescription(d)
}

var errNoTracker = errors.New("this member has no such tracker")
