package crew

import (
	"bytes"
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Marker is a named place that the whole crew shares.
type Marker struct {
	Name string
	beacons.Position
	// By is who last set it, and Time when, or zero.
	By   string
	Time time.Time
	// ID never changes.
	ID         string
	Kind, Note string
	// ByID is the [Person.ID] of By.
	ByID string
}

// markers reads and edits the markers.
//
// A marker's name and place travel twice. As a placement in the plan, they stay with its ID, so two
// markers that were given one name apart both survive. In [namedPlaces], which is all that some
// releases read and write, each name has room for one. The newer of the two stands.
type markers struct {
	rand   *rand.Rand
	plan   *plan
	roster *roster
	places *namedPlaces

	// placed has every placement, standing or not.
	placed map[placeRef]placements
	// placedAt has when each marker was last placed, other than by a repair.
	placedAt map[itemID]time.Time
	// unchecked means that a marker of ours may have lost its name since [markers.repairs] last looked.
	unchecked bool
}

func newMarkers(clock *clock, rand *rand.Rand, plan *plan, roster *roster) *markers {
	return &markers{
		rand: rand, plan: plan, roster: roster, places: newNamedPlaces(clock),
		placed: map[placeRef]placements{}, placedAt: map[itemID]time.Time{},
	}
}

// placements sums up the placements with one name and tag.
type placements struct {
	marker itemID
	logged []uint64 // their versions, apart from copies; the log leaves out a place with one of these
}

// marker is a marker as it stands now. A deleted one has none.
type marker struct {
	naming
	tag   placeTag
	place storedPlace
}

func (ms *markers) applyPlace(msg message, e placeEdit) {
	ms.places.apply(msg, e)
	ms.unchecked = true
}

func (ms *markers) onPlanEdit(msg message, e planEdit) {
	p, ok := parsePlacement(e.values[fieldPlacement])
	if !ok {
		return
	}
	held := placements{e.item, ms.placed[p.ref()].logged}
	if e.origin != fromCopy {
		held.logged = append(held.logged, p.version)
	}
	if e.origin != fromRepair && msg.time().After(ms.placedAt[e.item]) {
		ms.placedAt[e.item] = msg.time()
	}
	ms.placed[p.ref()], ms.unchecked = held, true
}

// parsePlacement reads a value that has been checked, if there is one.
func parsePlacement(data []byte) (placeEdit, bool) {
	if data == nil {
		return placeEdit{}, false
	}
	p, _ := parsePlace(&reader{data: data})
	return p, true
}

func (ms *markers) isPlaced(ref placeRef) bool {
	_, ok := ms.placed[ref]
	return ok
}

// placeOf returns a marker's place: its placement, unless [namedPlaces] has one as new with the same
// name and tag. It returns false if the marker has no placement.
func (ms *markers) placeOf(id itemID) (storedPlace, bool) {
	value := ms.plan.value(id, fieldPlacement)
	placement, ok := parsePlacement(value.data)
	standing := storedPlace{placement, value.author, value.time}
	if p, held := ms.places.current(placement.name); ok && held && p.ref() == placement.ref() && p.version >= placement.version {
		standing = p
	}
	if value.origin == fromRepair && standing.version == placement.version {
		standing.time = ms.placedAt[id]
	}
	return standing, ok
}

// all lists the markers, those last placed first. Of several with one name, that is the one in [namedPlaces].
func (ms *markers) all() ([]marker, takenNames) {
	byID := map[itemID]storedPlace{}
	for _, p := range ms.places.all() {
		if ref := p.ref(); !ms.isPlaced(ref) {
			byID[ref.id()] = p
		}
	}
	for id := range ms.plan.items {
		if p, ok := ms.placeOf(id); ok {
			byID[id] = p
		}
	}
	var all []marker
	for id, p := range byID {
		if !p.deleted {
			all = append(all, marker{naming{id: id, name: p.name}, p.ref().tag, p})
		}
	}
	slices.SortFunc(all, func(a, b marker) int {
		return cmp.Or(cmp.Compare(b.place.version, a.place.version), bytes.Compare(a.id[:], b.id[:]))
	})
	return all, labelAll(all, func(m *marker) *naming { return &m.naming })
}

func (ms *markers) list() (list []Marker) {
	all, _ := ms.all()
	for _, m := range all {
		list = append(list, Marker{
			Name: m.label, Position: m.place.at, By: ms.roster.writerName(m.place.author), ByID: ms.roster.shown(m.place.author.source()).id(), Time: m.place.time,
			ID: m.id.String(), Kind: string(ms.plan.value(m.id, fieldMarkerKind).data), Note: string(ms.plan.value(m.id, fieldNote).data),
		})
	}
	sortByName(list, func(m Marker) string { return m.Name })
	return list
}

func errNoMarker(name string) error { return fmt.Errorf("there is no marker called %q", name) }
