package crew

import (
	"encoding/hex"
	"errors"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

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
	folded := fold(name)
	m.relabel()
	for _, s := range m.sources {
		if !s.removed && s.foldedName == folded {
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
