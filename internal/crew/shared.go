package crew

import (
	"cmp"
	"slices"
	"time"
)

// Several members may speak for one person who is no phone, such as a voice team. Each does so through
// a tracker of its own, and these share a tag. People are shown them as one.

// shares reports whether the source stands for the same person as any other with a tag.
func (s *source) shares(tag Tag) bool { return tag.role() != rolePhone && s.tag == tag }

// sharing returns the listed sources that stand for the same person as one of them, the oldest first.
func (r *roster) sharing(s *source) []*source {
	if !s.shares(s.tag) || !s.listed() {
		return []*source{s}
	}
	all := slices.DeleteFunc(slices.Clone(r.sources), func(other *source) bool { return !other.shares(s.tag) })
	slices.SortFunc(all, func(a, b *source) int {
		return cmp.Or(a.describedAt.Compare(b.describedAt), cmp.Compare(a.id(), b.id()))
	})
	return all
}

// shownAs returns the source under whose ID a source's person is shown: one with a call, or else the oldest.
func (m *Member) shownAs(s *source) *source {
	all := m.roster.sharing(s)
	return all[max(0, slices.IndexFunc(all, m.sos.raised))]
}

// lookUp is [roster.lookUp] for a person as it is shown.
func (m *Member) lookUp(name string, lastActive func(*source) time.Time) (*source, error) {
	s, err := m.roster.lookUp(name, lastActive)
	if err != nil {
		return nil, err
	}
	return m.shownAs(s), nil
}

// sharedPerson is [Member.person] with the whereabouts of whichever source has the latest fix.
func (m *Member) sharedPerson(s *source) Person {
	own := m.person(s)
	p, ours := own, own.Ours
	for _, other := range m.roster.sharing(s) {
		if other == s {
			continue
		}
		q := m.person(other)
		if ours = ours || q.Ours; q.FixAge != nil && (p.FixAge == nil || *q.FixAge < *p.FixAge) {
			p = q
		}
	}
	p.ID, p.Name, p.SOS, p.Ours = own.ID, own.Name, own.SOS, ours
	return p
}
