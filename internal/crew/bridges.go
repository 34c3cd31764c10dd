package crew

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"maps"
	"math/bits"
	"slices"
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// bridges knows which members bridge to which networks, and in what order they take turns. The
// first acts at once. The others wait, and do only what has not been done by then.
type bridges struct {
	publisher  *publisher
	roster     *roster
	positions  *positions
	admissions *admissions

	ours      map[bridge.Network]bridge.Medium
	ourRadios map[bridge.Network]Tag // as far as we have been told in this run
	byMember  map[*member]announcement
	announced []Tag // by us, whether or not that is stored yet
	// lastText is when each member last brought a text of each guest's.
	lastText map[bridging]time.Time
}

type bridging struct {
	by    *member
	guest Tag
}

// announcement is the content of a message that lists its author's bridges. Each is the tag that
// its radio would have as a guest, or has only the role if it has no such radio.
type announcement struct {
	radios []Tag
	count  uint64
}

func newBridges(ours []bridge.Medium, publisher *publisher, roster *roster, positions *positions, admissions *admissions) *bridges {
	b := &bridges{
		publisher: publisher, roster: roster, positions: positions, admissions: admissions,
		ours: map[bridge.Network]bridge.Medium{}, ourRadios: map[bridge.Network]Tag{}, byMember: map[*member]announcement{}, lastText: map[bridging]time.Time{},
	}
	for _, medium := range ours {
		b.ours[medium.Network] = medium
	}
	return b
}

func parseBridges(r *reader) (a announcement, _ error) {
	for len(r.data) > 0 {
		a.radios = append(a.radios, r.tag())
	}
	return a, nil
}

func (b *bridges) apply(msg message, a announcement) {
	if a.count = msg.number(); a.count < b.byMember[msg.author].count {
		return
	}
	if b.byMember[msg.author] = a; msg.author == b.roster.self {
		b.announced = a.radios
	}
}

// announce posts our bridges if they have changed. A member with no link is only being read.
func (b *bridges) announce() {
	var radios []Tag
	var content []byte
	for _, network := range sortedKeys(b.ours) {
		radio := cmp.Or(b.ourRadios[network], b.radio(b.roster.self, network), Tag(guestRoles[network])<<roleShift)
		radios, content = append(radios, radio), binary.BigEndian.AppendUint32(content, uint32(radio))
	}
	if len(b.positions.links) > 0 && !slices.Equal(radios, b.announced) {
		if _, err := b.publisher.post(kindBridges, content); err == nil {
			b.announced = radios
		}
	}
}

func (b *bridges) commitFailed() { b.announced = b.byMember[b.roster.self].radios }

func (b *bridges) setRadio(radio Tag) {
	b.ourRadios[radio.network()] = radio
	b.announce()
}

func (b *bridges) noteText(by *member, guest Tag, at time.Time) {
	if key := (bridging{by, guest}); at.After(b.lastText[key]) {
		b.lastText[key] = at
	}
}

// radio returns the tag of a member's bridge to a network, or 0 if it has none.
func (b *bridges) radio(a *member, network bridge.Network) Tag {
	for _, radio := range b.byMember[a].radios {
		if radio.network() == network && !a.removed {
			return radio
		}
	}
	return 0
}

// isRadio reports whether what seems to be a guest is some member's bridge.
func (b *bridges) isRadio(guest Tag) bool {
	for _, a := range b.byMember {
		if slices.Contains(a.radios, guest) {
			return true
		}
	}
	return false
}

// active reports whether a member bridges to a network, and has been heard lately.
func (b *bridges) active(a *member, network bridge.Network) bool {
	if a == b.roster.self {
		_, ok := b.ours[network]
		return ok
	}
	age := b.positions.clock.age(b.positions.of(a.primary()).heard)
	return b.radio(a, network) != 0 && age != nil && *age < 15*time.Minute
}

// order compares members for a turn on a network: those who are active come first, then the
// one who is preferred, and then those who last brought word of a guest, if one is given.
func (b *bridges) order(network bridge.Network, preferred *member, guest Tag) func(x, y *member) int {
	brought := map[*member]time.Time{}
	for _, s := range b.roster.withTag(guest) {
		brought[s.owner] = b.lastText[bridging{s.owner, guest}]
		if w := b.positions.of(s); w.fix != nil && w.ts.Time().After(brought[s.owner]) {
			brought[s.owner] = w.ts.Time()
		}
		brought[s.owner] = cmp.Or(brought[s.owner], time.Unix(undated, 0))
	}
	return func(x, y *member) int {
		return cmp.Or(
			cmp.Compare(flag(b.active(y, network)), flag(b.active(x, network))), cmp.Compare(flag(y == preferred), flag(x == preferred)),
			brought[y].Compare(brought[x]), bytes.Compare(x.key[:], y.key[:]),
		)
	}
}

// turns returns how many we wait. Each turn has twice the bridges of the one before, so 100
// wait at most 7, and of those that heard a guest only a few share the first.
func (b *bridges) turns(order func(x, y *member) int) int {
	ahead := slices.DeleteFunc(slices.Collect(maps.Keys(b.byMember)), func(a *member) bool { return order(a, b.roster.self) >= 0 })
	return bits.Len(uint(len(ahead)))
}

func (b *bridges) orderFor(guest Tag) func(x, y *member) int {
	return b.order(guest.network(), b.admissions.pairedWith(guest), guest)
}

// turn is how long it takes the other bridges to learn what one has done.
func (b *bridges) turn() time.Duration {
	var frame time.Duration
	for _, l := range b.positions.links {
		frame = max(frame, l.Turn)
	}
	return 2*time.Second + 10*frame
}

// nearest returns the source through which to write to a guest who is in the roster.
func (b *bridges) nearest(guest Tag) *source {
	order := b.orderFor(guest)
	return slices.MinFunc(b.roster.withTag(guest), func(x, y *source) int { return order(x.owner, y.owner) })
}

// Bridges lists the members who bridge to each network, by name.
func (m *Member) Bridges() map[bridge.Network][]string {
	all := map[bridge.Network][]string{}
	for _, s := range m.roster.listedMembers() {
		for network := range guestRoles {
			if m.bridges.radio(s.owner, network) != 0 {
				all[network] = append(all[network], s.label)
			}
		}
	}
	return all
}
