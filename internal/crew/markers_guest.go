package crew

import (
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/posse-mesh/posse/bridge"
)

// maxGuestMarkers is how many markers guests may have on the map. Further ones are dropped.
const maxGuestMarkers = 200

func (p storedPlace) byGuest() bool { return p.author.source().tag.isGuest() }

// fromGuest returns the edits that bring the map into line with a guest's marker, if any do. Its tag comes
// from its ID, so that every bridge makes the same one. Once a member has changed it, it is the crew's.
func (ms *markers) fromGuest(network bridge.Network, given bridge.Marker) []unposted {
	sum := sha256.Sum256([]byte(string(network) + " " + given.ID))
	tag, name := newPlaceTag(binary.BigEndian.Uint64(sum[:])), nameOf(given.Name, MaxName, "Waypoint")
	details := fieldValues{fieldNote: []byte(given.Note)}
	for ref, placed := range ms.placed {
		if ref.tag != tag {
			continue
		}
		if p, _ := ms.placeOf(placed.marker); !p.byGuest() && isFormOf(p.name, name) {
			return nil
		}
	}
	all, taken := ms.all()
	guests := slices.DeleteFunc(slices.Clone(all), func(m marker) bool { return !m.place.byGuest() })
	var edits []unposted
	if i := slices.IndexFunc(guests, func(m marker) bool { return m.tag == tag }); i >= 0 {
		const roundingM = 0.1
		switch m := guests[i]; {
		case given.Deleted || !isFormOf(m.name, name): // A new name makes a new marker.
			edits = ms.place(m, placeEdit{at: m.place.at, deleted: true}, fieldValues{}, fromPerson)
		case given.Validate() != nil:
			return nil
		case m.place.at.DistanceM(given.Position) < roundingM:
			return ms.plan.edit(m.id, details, fromPerson)
		default:
			return ms.place(m, placeEdit{at: given.Position}, details, fromPerson)
		}
	}
	if given.Deleted || given.Validate() != nil || len(guests) >= maxGuestMarkers+len(edits) {
		return edits
	}
	return append(edits, ms.create(ms.fresh(all, taken.take(name), tag), given.Position, details, fromPerson)...)
}
