package crew

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Several members may speak for one person who is no phone, such as a voice team or a guest. Each does so through
// a tracker of its own, and these share a tag. People are shown them as one, under the ID of the oldest.

// shares reports whether the source stands for the same person as any other with a tag.
func (s *source) shares(tag Tag) bool { return tag.role() != rolePhone && s.tag == tag }

// sharing returns the listed sources that stand for the same person as one of them, the oldest first.
func (r *roster) sharing(s *source) []*source {
	if !s.shares(s.tag) || !s.listed() {
		return []*source{s}
	}
	return r.withTag(s.tag)
}

// shown returns the source under whose ID and name the person of another is shown.
func (r *roster) shown(s *source) *source { return r.sharing(s)[0] }

// withTag returns the listed sources that share a tag, the oldest first.
func (r *roster) withTag(tag Tag) (all []*source) {
	for _, s := range r.sources {
		if s.shares(tag) {
			all = append(all, s)
		}
	}
	slices.SortFunc(all, func(a, b *source) int {
		return cmp.Or(a.describedAt.Compare(b.describedAt), cmp.Compare(a.id(), b.id()))
	})
	return all
}

// shownID returns the ID under which the person of a source, listed or not, is shown now.
func (r *roster) shownID(id string) string {
	for _, s := range r.sources {
		if s.shares(s.tag) && strings.HasSuffix(id, fmt.Sprintf("-%08x", s.tag)) {
			return r.shown(s).id()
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
	id, name := p.ID, p.Name
	p = m.person(m.positions.lastPlaced(all))
	p.ID, p.Name, p.Ours, p.SOS = id, name, slices.ContainsFunc(all, m.roster.ours), m.sos.current(m.sos.calling(all[0]))
	return p
}

// lastPlaced returns the one of some sources that has the latest fix, or the first if none has any.
func (p *positions) lastPlaced(all []*source) *source {
	last := all[0]
	for _, s := range all[1:] {
		if w, best := p.of(s), p.of(last); w.fix != nil && (best.fix == nil || w.placed().after(best.placed())) {
			last = s
		}
	}
	return last
}
