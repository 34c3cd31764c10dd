package crew

import (
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

var errNoTracker = errors.New("this member has no such tracker")

// profile is the content of a message that describes a source: its author
// (kindProfile), or a tracker that its author speaks for (kindTracker).
type profile struct {
	description
	// keyTail is the author's key without its handle. Only kindProfile has it.
	keyTail []byte
}

// key returns the author's key, by which a kindProfile must be signed.
func (p profile) key(author handle) publicKey { return publicKey(slices.Concat(author[:], p.keyTail)) }

func parseProfile(r *reader) (profile, error) {
	p := profile{keyTail: r.bytes(len(publicKey{}) - len(handle{}))}
	p.description = description{salt: r.byte(), name: string(r.rest())}
	return p, checkName(p.name)
}

func parseTracker(r *reader) (profile, error) {
	d := description{slot: Slot(r.byte()), removed: r.byte() != 0, salt: r.byte(), name: string(r.rest())}
	if d.slot == 0 {
		return profile{}, errMalformed
	}
	return profile{description: d}, checkName(d.name)
}

func (r *roster) postProfile(d description) error {
	k, content := kindTracker, []byte{byte(d.slot), flag(d.removed)}
	if d.slot == 0 {
		k, content = kindProfile, slices.Clone(r.self.key[len(handle{}):])
	}
	_, err := r.publisher.post(k, append(append(content, d.salt), d.name...))
	return err
}

// profileVerdict keeps the newest profile of each source, and syncs it ahead of
// the messages that cannot be checked without it.
func (r *roster) profileVerdict(msg message, p profile) (mvds.Verdict, error) {
	if !r.hasRoomFor(msg.author.key, p.slot) {
		return mvds.Verdict{}, errRosterFull
	}
	return mvds.Verdict{Key: verdictKey(kindProfile, msg.author.key[:], byte(p.slot)), Version: msg.count, First: true}, nil
}

// commitFailed notes that a profile that we posted may have been lost.
func (r *roster) commitFailed() { r.checkOwn = true }

// postOwnProfiles posts a profile for each of our sources that has none stored,
// and one with a new salt for each whose short ID collides. Both sides of a
// collision move, so that what was heard under that ID is credited to neither.
func (r *roster) postOwnProfiles(own iter.Seq[*source]) {
	if !r.checkOwn {
		return
	}
	r.checkOwn = false
	for s := range own {
		d := s.description
		if r.collides(s.short) {
			d.salt++
		} else if s.profileID != (mvds.ID{}) {
			continue
		}
		// This fails only if the roster is full, and then nothing can be done.
		_ = r.postProfile(d)
	}
}

func (r *roster) addTracker(name string) (Slot, error) {
	name, err := CleanName(name)
	if err != nil {
		return 0, err
	}
	if s := r.withName(name); s != nil {
		return 0, fmt.Errorf("the crew has a %q already", s.name)
	}
	// A slot is never used again, so that its track stays one person's.
	for n := 1; n <= 255; n++ {
		if slot := Slot(n); r.self.sources[slot] == nil {
			r.reserve(r.self, slot)
			return slot, r.postProfile(description{slot: slot, name: name})
		}
	}
	return 0, errors.New("this member has had 255 trackers, which is the limit")
}

func (r *roster) removeTracker(s *source) error {
	d := s.description
	d.removed = true
	return r.postProfile(d)
}
