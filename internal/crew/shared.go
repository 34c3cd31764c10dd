package crew

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Several members may speak for one person who is no phone, such as a voice team. Each does so through
// a tracker of its own, and these share a tag. People are shown them as one, under the ID of the oldest.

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

// shownID returns the ID under which the person of a source, listed or not, is shown now.
func (r *roster) shownID(id string) string {
	for _, s := range r.sources {
		if s.shares(s.tag) && strings.HasSuffix(id, fmt.Sprintf("-%08x", s.tag)) {
			return r.sharing(s)[0].id()
		}
	}
	return id
}

// calling returns the source whose call is shown for a source's person: one that is unanswered
// before any other, and then the latest. If there is no call, it returns the same source.
func (sc *sosCalls) calling(s *source) *source {
	raised := slices.DeleteFunc(sc.roster.sharing(s), func(s *source) bool { return !sc.raised(s) })
	if len(raised) == 0 {
		return s
	}
	unanswered := func(s *source) byte { return flag(len(sc.answeredBy(s)) == 0) }
	return slices.MaxFunc(raised, func(a, b *source) int {
		return cmp.Or(cmp.Compare(unanswered(a), unanswered(b)), sc.calls[a].time.Compare(sc.calls[b].time))
	})
}

// sharedPerson is [Member.person] for several sources, with the whereabouts of the one that has the latest fix.
func (m *Member) sharedPerson(all []*source) Person {
	p := m.person(all[0])
	if len(all) == 1 {
		return p
	}
	id, name, ours := p.ID, p.Name, p.Ours
	for _, s := range all[1:] {
		other := m.person(s)
		if ours = ours || other.Ours; other.FixAge != nil && (p.FixAge == nil || *other.FixAge < *p.FixAge) {
			p = other
		}
	}
	p.ID, p.Name, p.Ours, p.SOS = id, name, ours, m.sos.current(m.sos.calling(all[0]))
	return p
}
