package crew

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
)

// setRemoved takes the set of removed members. Their sources are no longer listed, but they are
// still known as authors. It returns the sources that it has unlisted.
func (r *roster) setRemoved(removed handover.Removed) (unlisted []*source) {
	before := r.removed
	r.removed = removed
	for _, id := range before.With(removed...) {
		a := r.withID(id)
		if a == nil || a.removed == removed.Has(id) {
			continue
		}
		for _, slot := range sortedKeys(a.sources) {
			if s := a.sources[slot]; s.listed() {
				r.unlist(s)
				unlisted = append(unlisted, s)
			}
		}
		a.removed = !a.removed
		for _, slot := range sortedKeys(a.sources) { // Our owner may choose the side that has kept it.
			if s := a.sources[slot]; s.listed() {
				r.sources, r.byShort[s.short] = append(r.sources, s), append(r.byShort[s.short], s)
			}
		}
		r.labelsValid = false
	}
	return unlisted
}

func (r *roster) unlist(s *source) {
	r.releaseShortID(s)
	r.sources, s.label = remove(r.sources, s), s.name
}

// withID returns the member whose key starts with an ID, or nil.
func (r *roster) withID(id handover.MemberID) *member {
	for _, a := range r.withHandle(handle(id[:])) {
		if a.key.id() == id {
			return a
		}
	}
	return nil
}

// nameOf returns the label of the member with an ID or, if it has no profile here, the ID in hex.
func (r *roster) nameOf(id handover.MemberID) string {
	if a := r.withID(id); a != nil && a.primary().described() {
		return r.name(a)
	}
	return hex.EncodeToString(id[:])
}

// removedMembers lists those whose profiles we have, by name.
func (r *roster) removedMembers() (all []*member) {
	for _, id := range r.removed {
		if a := r.withID(id); a != nil && a.primary().described() {
			all = append(all, a)
		}
	}
	slices.SortStableFunc(all, func(a, b *member) int { return cmp.Compare(a.primary().name, b.primary().name) })
	return all
}

// lookUpMember finds a member by its label, ID or name, or else a removed one. Unlike lookUp it
// never guesses between two with one name: one is probably a lost device, and the other its replacement.
func (r *roster) lookUpMember(name string) (*member, error) {
	var namesakes []string
	folded := fold(name)
	for _, s := range r.listed() {
		switch {
		case s.foldedLabel != folded && s.id() != folded:
			if s.foldedName == folded {
				namesakes = append(namesakes, fmt.Sprintf("%q", s.label))
			}
		case s.slot != 0:
			return nil, fmt.Errorf("%q is a tracker, and not a member; %q speaks for it", s.label, r.name(s.owner))
		default:
			return s.owner, nil
		}
	}
	if len(namesakes) > 0 {
		return nil, fmt.Errorf("several are called %q: say %s", name, strings.Join(namesakes, " or "))
	}
	for _, a := range r.removedMembers() {
		if fold(a.primary().name) == folded || a.id == folded {
			return a, nil
		}
	}
	return nil, errUnknown(name)
}

// likelyMember returns the member that a name is likely to stand for, or nil. One who has been out
// of reach may have moved on from the name that we know, because of a collision.
func (r *roster) likelyMember(name beacons.Source) *member {
	const mostMoves = 3
	if a := r.named(peerName(name)); a != nil {
		return a
	}
	for _, s := range r.listedMembers() {
		for moves := range byte(mostMoves) {
			if s.owner.key.shortID(0, s.salt+1+moves) == name {
				return s.owner
			}
		}
	}
	return nil
}
