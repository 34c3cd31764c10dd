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
	ourRadios map[bridge.Network]Tag // what each of our bridges has said of its own radio, in this run
	byMember  map[*member]announcement
	announced []Tag // our last announcement, whether or not it is stored yet
	// lastText is when each member last brought a text of each guest's.
	lastText map[bridging]time.Time
}

// lately is how long a bridge keeps its place in the order without being heard.
const lately = 15 * time.Minute

type bridging struct {
	by    *member
	guest Tag
}

// announcement is the content of a message that lists its author's bridges, 4 bytes for each. That is
// the tag that the bridge's own radio would get as a guest, so that other bridges do not take it for
// one. For a bridge with no radio of its own, only the tag's role is set.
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
	a.count = msg.number()
	if a.count < b.byMember[msg.author].count {
		return
	}
	b.byMember[msg.author] = a
	if msg.author == b.roster.self {
		b.announced = a.radios
	}
}

// announce posts our bridges if they have changed. A member with no link announces nothing: it was
// opened only to be read, and has not stopped bridging.
func (b *bridges) announce() {
	var radios []Tag
	var content []byte
	for _, network := range sortedKeys(b.ours) {
		radio := cmp.Or(b.ourRadios[network], b.radio(b.roster.self, network), Tag(guestRole(network))<<roleShift)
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

// hasStopped reports whether a member is known not to bridge to a network.
func (b *bridges) hasStopped(a *member, network bridge.Network) bool {
	_, announced := b.byMember[a]
	return announced && b.radio(a, network) == 0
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
	return b.radio(a, network) != 0 && age != nil && *age < lately
}

// order compares members for a turn on a network: those who are active come first, and then those who are preferred, in their order.
func (b *bridges) order(network bridge.Network, preferred ...*member) func(x, y *member) int {
	place := func(a *member) uint { return uint(slices.Index(preferred, a)) } // The -1 of a member who is not preferred sorts last.
	return func(x, y *member) int {
		return cmp.Or(
			cmp.Compare(flag(b.active(y, network)), flag(b.active(x, network))), cmp.Compare(place(x), place(y)), bytes.Compare(x.key[:], y.key[:]),
		)
	}
}

// orderFor prefers the member that a guest is paired with, and then those who have had word of it lately, the first
// to do so first. That changes seldom, so that bridges agree on it though beacons are lost.
func (b *bridges) orderFor(guest Tag) func(x, y *member) int {
	preferred := []*member{b.admissions.pairedWith(guest)}
	for _, s := range b.roster.withTag(guest) {
		if b.positions.clock.date().Sub(b.lastWord(s)) < lately {
			preferred = append(preferred, s.owner)
		}
	}
	return b.order(guest.network(), preferred...)
}

// lastWord returns when a member last had word of a guest, through its source.
func (b *bridges) lastWord(s *source) time.Time {
	return slices.MaxFunc([]time.Time{s.describedAt, b.lastText[bridging{s.owner, s.tag}], b.positions.clock.dateOf(b.positions.of(s).heard)}, time.Time.Compare)
}

// turns returns how many turns we wait before we act. The first bridge waits none, the next one
// turn, the next two wait two, the next four wait three, and so on: 100 bridges wait at most 7.
func (b *bridges) turns(order func(x, y *member) int) int {
	ahead := slices.DeleteFunc(slices.Collect(maps.Keys(b.byMember)), func(a *member) bool { return order(a, b.roster.self) >= 0 })
	return bits.Len(uint(len(ahead)))
}

// turn is how long it takes the other bridges to learn what one has done. On a radio, that allows for a repair.
func (b *bridges) turn() time.Duration {
	frame, load := slowest(b.positions.links)
	return 2*time.Second + time.Duration(50*max(load, 1)*float64(frame))
}

// slowest returns the most airtime that a frame takes on some links, and the highest load of any.
func slowest(links []*link) (frame time.Duration, load float64) {
	for _, l := range links {
		frame, load = max(frame, l.Turn), max(load, l.Load)
	}
	return frame, load
}

// nearest returns the source through which to write to a guest who is in the roster: that of
// the member that it is paired with, or else of the last to have word of it.
func (b *bridges) nearest(guest Tag) *source {
	sources, preferred := b.roster.withTag(guest), []*member{b.admissions.pairedWith(guest)}
	slices.SortStableFunc(sources, func(x, y *source) int { return b.lastWord(y).Compare(b.lastWord(x)) })
	for _, s := range sources {
		preferred = append(preferred, s.owner)
	}
	order := b.order(guest.network(), preferred...)
	return slices.MinFunc(sources, func(x, y *source) int { return order(x.owner, y.owner) })
}

// Bridges lists the members who bridge to each network, by name.
func (m *Member) Bridges() map[bridge.Network][]string {
	all := map[bridge.Network][]string{}
	for _, s := range m.roster.listedMembers() {
		for _, network := range guestNetworks {
			if m.bridges.radio(s.owner, network) != 0 {
				all[network] = append(all[network], s.label)
			}
		}
	}
	return all
}
