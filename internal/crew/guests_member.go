package crew

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// Guest is someone on another network: one that the crew has on its map or has decided on, or that our bridges have heard.
type Guest struct {
	// ID tells namesakes apart, and is the same on every node. Name is the guest's own claim.
	ID, Name string
	Network  bridge.Network
	// Address is what its network knows it by, if that is more than a name and we have heard it.
	Address string
	// One that is neither admitted nor ignored waits. Calling means that its call for help waits with it.
	Admitted, Ignored, Calling bool

	guest, person Tag
}

// Guests lists them by name.
func (m *Member) Guests() []Guest {
	list, byTag := m.guests.list, map[Tag]*Guest{}
	add := func(guest, person Tag, name string, admitted bool) *Guest {
		ignored := m.admissions.ignores(guest) || m.admissions.ignores(person)
		if !m.admissions.ignores(guest) && (admitted || ignored) {
			guest = person
		}
		if byTag[guest] == nil {
			byTag[guest] = &Guest{ID: fmt.Sprintf("%08x", guest), Name: withoutMark(name), Network: guest.network(), Ignored: ignored, guest: guest, person: person}
		}
		g := byTag[guest]
		g.Admitted = g.Admitted || admitted && !ignored
		return g
	}
	for _, s := range m.roster.sources {
		if s.tag.isGuest() {
			add(s.tag, s.tag, m.roster.shown(s).name, !m.admissions.lapsed(s.tag))
		}
	}
	for _, tag := range sortedKeys(m.admissions.standing) {
		if a := m.admissions.standing[tag]; !m.admissions.lapsed(tag) {
			add(tag, a.person, a.name, a.decision == admitGuest)
		}
	}
	for _, heard := range list.all {
		g := add(heard.tag, list.person(heard), list.name(heard), list.admits(heard))
		g.Address, g.Calling = cmp.Or(g.Address, heard.Guest.ID), g.Calling || list.callWaits(heard)
	}
	var all []Guest
	for _, tag := range sortedKeys(byTag) {
		if g := *byTag[tag]; !m.bridges.isRadio(tag) {
			g.Admitted = g.Admitted && !g.Calling
			all = append(all, g)
		}
	}
	sortByName(all, func(g Guest) string { return g.Name })
	return all
}

// AdmitGuest lets in the guest with a name or an ID. A guest whom the crew knows by that name alone is taken to be the same person.
func (m *Member) AdmitGuest(who string) error {
	g, err := m.lookUpGuest(who, func(g Guest) bool { return !g.Admitted })
	if err != nil {
		return err
	}
	byName := guestTag(m.secrets.Origin, g.Network, bridge.Guest{Name: g.Name})
	if len(m.roster.withTag(byName)) > 0 && len(m.roster.withTag(g.person)) == 0 && !m.admissions.hasAlias(byName) {
		g.person = byName
	}
	return m.admissions.post(admission{guest: g.guest, person: g.person, decision: admitGuest, name: g.Name})
}

// IgnoreGuest takes the guest with a name or an ID off the map, ends its call, and drops whatever it sends.
func (m *Member) IgnoreGuest(who string) error {
	g, err := m.lookUpGuest(who, func(g Guest) bool { return !g.Ignored })
	if err != nil {
		return err
	}
	return m.admissions.post(admission{guest: g.guest, person: g.person, decision: ignoreGuest, name: g.Name})
}

// lookUpGuest refuses a name that several have, unless only one of them would be changed.
func (m *Member) lookUpGuest(who string, changes func(Guest) bool) (Guest, error) {
	all, wanted := m.Guests(), fold(who)
	if i := slices.IndexFunc(all, func(g Guest) bool { return g.ID == wanted }); i >= 0 {
		return all[i], nil
	}
	found := slices.DeleteFunc(all, func(g Guest) bool {
		return fold(g.Name) != wanted && fold(g.Network.Label(g.Name)) != wanted
	})
	if slices.ContainsFunc(found, changes) {
		found = slices.DeleteFunc(found, func(g Guest) bool { return !changes(g) })
	}
	switch len(found) {
	case 0:
		return Guest{}, fmt.Errorf("no guest called %q is known here; one who waits is known only to the node that heard it", who)
	case 1:
		return found[0], nil
	}
	var ids []string
	for _, g := range found[:min(len(found), 5)] {
		ids = append(ids, g.ID)
	}
	return Guest{}, fmt.Errorf("%d guests are called %q; give the ID of one, such as %s", len(found), who, strings.Join(ids, " or "))
}

// Contacts is [bridge.Host.Contacts], for our bridge to a network.
func (m *Member) Contacts(network bridge.Network) (all []bridge.Contact) {
	list := m.guests.list
	for _, g := range list.all {
		if g.Network != network || g.Guest.ID == "" || !list.admits(g) {
			continue
		}
		person := list.person(g)
		c := bridge.Contact{Guest: bridge.Guest{ID: g.Guest.ID, Name: withoutMark(list.name(g))}}
		if sources := m.roster.withTag(person); len(sources) > 0 {
			c.PersonID, c.Paired = sources[0].id(), m.roster.ours(m.bridges.nearest(person))
		}
		all = append(all, c)
	}
	return all
}

// HeldBack counts the guests' texts and markers that wait for their rate, and have for over a minute.
func (m *Member) HeldBack() (n int) {
	for _, g := range m.guests.list.all {
		for _, it := range g.items {
			if it.kind >= itemText && it.held != 0 && !m.clock.within(time.Minute, it.held) {
				n++
			}
		}
	}
	return n
}

// WaitingCallers names the guests whose calls for help wait for them to be admitted.
func (m *Member) WaitingCallers() (names []string) {
	for _, g := range m.guests.list.all {
		if m.guests.list.callWaits(g) {
			names = append(names, m.guests.list.name(g))
		}
	}
	return names
}

// HearGuest is [bridge.Host.Hear], for our bridge to a network.
func (m *Member) HearGuest(network bridge.Network, e bridge.Event) bool {
	return m.guests.hear(network, e)
}

// Delivered takes the outcome of a [Config.OnDelivery].
func (m *Member) Delivered(d Delivery, err error) { m.guests.delivered(d, err) }
