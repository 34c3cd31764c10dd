package crew

import (
	"iter"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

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

// firstProfileCount is where we start to count a member's profiles. A release that cannot follow
// handovers starts at 1, and so the count tells the two apart at no more cost than its bytes.
const firstProfileCount = 1 << 20

func (r *roster) postProfile(d description) error {
	if d.slot != 0 {
		return r.postTracker(d)
	}
	count := max(r.self.primary().profileCount+1, firstProfileCount)
	_, err := r.publisher.postCounted(kindProfile, count, slices.Concat(r.self.key[len(handle{}):], []byte{d.salt}, []byte(d.name)))
	return err
}

// profileVerdict keeps the newest profile of each source, and syncs it ahead of
// the messages that cannot be checked without it.
func (r *roster) profileVerdict(msg message, p profile) (mvds.Verdict, error) {
	if !r.hasRoomFor(msg.author.key, p.description) {
		return mvds.Verdict{}, errRosterFull
	}
	// Profiles go first in every backlog, so nobody need ask a stranger for its own.
	return mvds.Verdict{Key: verdictKey(kindProfile, msg.author.key[:], byte(p.slot)), Version: msg.count, First: true}, nil
}

// commitFailed notes that a profile that we posted may have been lost.
func (r *roster) commitFailed() {
	r.checkOwn = true
	clear(r.claimed)
}

// postOwnProfiles posts a profile for each of our sources that has none stored by this release,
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
		} else if s.profileID != (mvds.ID{}) && (s.slot != 0 || r.self.canFollow()) {
			continue
		}
		// This fails only if the roster is full, and then nothing can be done.
		_ = r.postProfile(d)
	}
}
