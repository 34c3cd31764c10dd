package crew

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
)

// label returns a source's name, with a piece of its ID added if another source
// has that name too. All who share a name are marked, so that nobody can pass
// for another by taking it.
func (r *roster) label(s *source) string {
	r.refreshLabels()
	return s.label
}

// unmarked returns a label without its guest's mark, for a reader who is told of that in another
// way. The mark stays if the name could then be taken for anyone else's.
func (r *roster) unmarked(label string) string {
	name := withoutMark(label)
	if name == label {
		return label
	}
	r.refreshLabels()
	if meant, taken := r.goesBy[fold(name)]; taken && (meant == nil || meant.label != label) {
		return label
	}
	return name
}

// name returns a member's label.
func (r *roster) name(a *member) string { return r.label(a.primary()) }

// labelSuffix starts what a label adds to a shared name.
func labelSuffix(s *source) string { return "#" + s.owner.id[:6] }

func (r *roster) refreshLabels() {
	if r.labelsValid {
		return
	}
	r.labelsValid = true
	first, clashes := map[string]*source{}, map[string]bool{}
	for _, s := range r.sources {
		s.foldedName = fold(s.name)
		if other := first[s.foldedName]; other == nil {
			first[s.foldedName] = s
		} else if !other.shares(s.tag) {
			clashes[s.foldedName] = true
		}
	}
	for _, s := range r.sources {
		s.label, s.foldedLabel = s.name, s.foldedName
		if clashes[s.foldedName] {
			s.label += labelSuffix(s) + strings.TrimPrefix(s.id(), s.owner.id)
			s.foldedLabel = fold(s.label)
		}
	}
	r.goesBy = map[string]*source{AllGuests: nil}
	for _, s := range r.sources {
		name := s.foldedName
		if s.tag.isGuest() {
			name = fold(withoutMark(s.name))
		}
		if other, taken := r.goesBy[name]; !taken {
			r.goesBy[name] = s
		} else if other != nil && !other.shares(s.tag) {
			r.goesBy[name] = nil
		}
	}
	r.byLabel = slices.Clone(r.sources)
	slices.SortStableFunc(r.byLabel[1:], func(a, b *source) int {
		return cmp.Compare(strings.ToLower(a.label), strings.ToLower(b.label))
	})
	r.members = slices.DeleteFunc(slices.Clone(r.sources), func(s *source) bool { return s.slot != 0 })
	slices.SortFunc(r.members, func(a, b *source) int { return cmp.Compare(a.label, b.label) })
}

// listed returns the sources, ourselves first and then by
// label.
func (r *roster) listed() []*source {
	r.refreshLabels()
	return r.byLabel
}

// listedMembers returns the members' own sources, by label.
func (r *roster) listedMembers() []*source {
	r.refreshLabels()
	return r.members
}

// withName returns a source that has a name, or nil.
func (r *roster) withName(name string) *source {
	r.refreshLabels()
	folded := fold(name)
	for _, s := range r.sources {
		if s.foldedName == folded {
			return s
		}
	}
	return nil
}

// lookUp finds a source by its label, ID or name. Of several with one name it
// prefers other people's to ours, and then the one active most recently: the
// rest are probably that person's wiped devices.
func (r *roster) lookUp(name string, lastActive func(*source) time.Time) (*source, error) {
	r.refreshLabels()
	var best *source
	var bestActive time.Time
	folded := fold(name)
	if s := r.withSourceID(folded); s != nil { // Anyone may take an ID for a name.
		return s, nil
	}
	for _, s := range r.sources {
		switch {
		case s.foldedLabel == folded:
			return s, nil
		case s.foldedName == folded:
			active := lastActive(s)
			if best == nil || r.ours(best) || !r.ours(s) && !active.Before(bestActive) {
				best, bestActive = s, active
			}
		}
	}
	if best = cmp.Or(best, r.goesBy[folded]); best == nil {
		return nil, errUnknown(name)
	}
	return best, nil
}

// withSourceID returns the listed source with an ID, or nil.
func (r *roster) withSourceID(id string) *source {
	if a := r.ownerOf(id); a != nil {
		for _, s := range a.sources {
			if s.listed() && s.id() == id {
				return s
			}
		}
	}
	return nil
}

// ownerOf returns the member whose ID starts that of a source, or nil.
func (r *roster) ownerOf(id string) *member {
	start, _ := hex.DecodeString(id[:min(len(id), 2*len(handle{}))])
	for _, a := range r.withHandle((&reader{data: start}).handle()) {
		if strings.HasPrefix(id, a.id) {
			return a
		}
	}
	return nil
}

func errUnknown(name string) error { return fmt.Errorf("nobody called %q is known in this crew", name) }

// lookUpOwn finds one of our own sources by its label, ID or name, or returns
// nil. The empty name is ourselves.
func (r *roster) lookUpOwn(who string) *source {
	if who == "" {
		return r.self.primary()
	}
	ownOf := func(meant *source) *source {
		if meant != nil {
			for _, s := range r.sharing(meant) {
				if r.ours(s) {
					return s
				}
			}
		}
		return nil
	}
	if s := r.withSourceID(who); s != nil {
		return ownOf(s)
	}
	name, _ := CleanName(who) // A label may be over the limit for a name.
	for _, s := range r.listed() {
		// Another member may take a tracker's name, which must not stop its SOS.
		bare, _, _ := strings.Cut(s.label, labelSuffix(s))
		if r.ours(s) && (strings.EqualFold(s.label, name) || strings.EqualFold(bare, name)) {
			return s
		}
	}
	return ownOf(r.goesBy[fold(name)])
}
