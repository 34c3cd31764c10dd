package crew

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/mvds"
)

const (
	// maxHeard caps the list. Past it, [guestList.makeRoom] drops a guest whom the crew does not know.
	maxHeard = 500
	// A guest on the guests' channel is admitted unasked while the map has fewer than maxGuests or, if it
	// calls for help, fewer than maxCallers.
	maxGuests, maxCallers = 100, 150

	contactPrefix = "crew/guest/"
)

// guestList is the guests that our bridges have heard, and says which are let in. One who waits
// is known only here, in memory, and costs the crew nothing.
type guestList struct {
	core       *mvds.Core
	clock      *clock
	origin     mvds.GroupID
	roster     *roster
	admissions *admissions
	bridges    *bridges

	all []*heardGuest
}

// contact is what we keep on disk of a guest whom the crew knows.
type contact struct {
	Network   bridge.Network
	Guest     bridge.Guest // its name is marked, unless it is empty
	OnChannel bool
}

// heardGuest is one ID on a network or, if it has none, one name.
type heardGuest struct {
	contact
	saved  contact
	tag    Tag
	folded string // the name
	heard  instant
	guestQueue
}

func (l *guestList) find(tag Tag) *heardGuest {
	if i := slices.IndexFunc(l.all, func(g *heardGuest) bool { return g.tag == tag }); i >= 0 {
		return l.all[i]
	}
	return nil
}

func (l *guestList) moveToEnd(g *heardGuest) {
	l.all = append(remove(l.all, g), g)
}

// hear returns the guest that an event is from, or nil if it is to be dropped.
func (l *guestList) hear(network bridge.Network, e bridge.Event) *heardGuest {
	tag := guestTag(l.origin, network, e.From)
	g := l.find(tag)
	if g == nil && l.makeRoom() {
		g = &heardGuest{contact: contact{Network: network, Guest: bridge.Guest{ID: e.From.ID}}, tag: tag}
		l.all = append(l.all, g)
	}
	if g == nil || g.Guest.ID != e.From.ID { // Two IDs can have one tag.
		return nil
	}
	if e.From.Name != "" || e.From.ID == "" {
		g.Guest.Name = guestName(network, e.From.Name)
		g.folded = fold(g.Guest.Name)
	}
	g.heard, g.OnChannel = l.clock.instant(), g.OnChannel || e.OnChannel
	if l.ignores(g) {
		return nil
	}
	return g
}

// makeRoom keeps someone who calls for help, or is on the channel, rather than any passer-by.
func (l *guestList) makeRoom() bool {
	if len(l.all) < maxHeard {
		return true
	}
	byWorth := slices.SortedFunc(slices.Values(l.all), func(a, b *heardGuest) int {
		return cmp.Or(cmp.Compare(flag(a.calls()), flag(b.calls())), cmp.Compare(flag(a.OnChannel), flag(b.OnChannel)), cmp.Compare(a.heard, b.heard))
	})
	i := slices.IndexFunc(byWorth, func(g *heardGuest) bool { return !l.admissions.admits(g.tag) && !l.onMap(g) })
	if i >= 0 {
		l.all = remove(l.all, byWorth[i])
	}
	return i >= 0
}

// person returns the tag under which a guest is shown. One who is known only by name is whoever has that name.
func (l *guestList) person(g *heardGuest) Tag {
	if a, ok := l.admissions.standing[g.tag]; ok || g.Guest.ID != "" {
		return cmp.Or(a.person, g.tag)
	}
	for _, s := range l.roster.listed() {
		if s.foldedName == g.folded && s.tag.network() == g.Network {
			return s.tag
		}
	}
	return cmp.Or(l.admissions.named(g.folded), g.tag)
}

// name returns a guest's marked name: its own, or else that which the crew knows, or else its ID.
func (l *guestList) name(g *heardGuest) string {
	if g.Guest.Name != "" {
		return g.Guest.Name
	}
	if all := l.roster.withTag(l.person(g)); len(all) > 0 {
		return all[0].name
	}
	return guestName(g.Network, g.Guest.ID)
}

func (l *guestList) onMap(g *heardGuest) bool { return len(l.roster.withTag(l.person(g))) > 0 }

// excludes reports whether a tag is shut out: it is ignored, or is that of a member's own bridge.
func (l *guestList) excludes(tag Tag) bool {
	return l.admissions.ignores(tag) || l.bridges.isRadio(tag)
}

func (l *guestList) ignores(g *heardGuest) bool { return l.excludes(g.tag) || l.excludes(l.person(g)) }

// admits reports whether a guest is let in: by a member's decision, by being on the map already, or by
// being on the guests' channel while there is room.
func (l *guestList) admits(g *heardGuest) bool {
	switch {
	case l.ignores(g):
		return false
	case l.admissions.admits(g.tag), l.onMap(g) && (g.OnChannel || l.person(g) == g.tag && !l.admissions.lapsed(g.tag)):
		return true
	case !g.OnChannel:
		return false
	}
	people := map[Tag]bool{}
	for _, s := range l.roster.sources {
		if s.tag.isGuest() {
			people[s.tag] = true
		}
	}
	return len(people) < maxGuests || len(people) < maxCallers && g.calls()
}

// callWaits reports whether a guest's call is not with the crew, and needs a person: the guest is not
// admitted, or too many have called, or the disk is failing. Admitting by hand lifts the limit on calls.
func (l *guestList) callWaits(g *heardGuest) bool {
	return g.calls() && !l.ignores(g) && (!l.admits(g) || g.items[0].held != 0)
}

// address returns how to write to a person in the roster, if we know. Only one whom the crew first
// knew by name is written to by name, which is not private.
func (l *guestList) address(s *source) (bridge.Guest, bool) {
	to := bridge.Guest{Name: withoutMark(s.name)}
	for _, g := range l.all {
		if l.person(g) == s.tag && l.admits(g) {
			to.ID = cmp.Or(to.ID, g.Guest.ID)
		}
	}
	return to, to.ID != "" || s.tag == guestTag(l.origin, s.tag.network(), to)
}

// callers returns the guests whose calls are queued, with nothing else, for a new operation.
func (l *guestList) callers() (all []*heardGuest) {
	for _, g := range l.all {
		if g.calls() && !l.ignores(g) {
			all = append(all, &heardGuest{contact: g.contact, tag: g.tag, folded: g.folded, guestQueue: guestQueue{items: g.items[:1], lastFix: g.lastFix}})
		}
	}
	return all
}

// save adds a guest to the next commit, if it has an ID and has changed.
func (l *guestList) save(g *heardGuest) {
	if g.Guest.ID != "" && g.saved != g.contact {
		g.saved = g.contact
		l.core.Put(fmt.Sprintf("%s%08x", contactPrefix, g.tag), encodeGob(g.contact))
	}
}

func (l *guestList) restore(state map[string][]byte) {
	for _, value := range withPrefix(state, contactPrefix) {
		if c, err := decodeGob[contact](value); err == nil {
			l.all = append(l.all, &heardGuest{contact: c, saved: c, tag: guestTag(l.origin, c.Network, c.Guest), folded: fold(c.Guest.Name)})
		}
	}
}
