package crew

import "math"

// A marker's place, kind 8, is a version (uvarint), deleted (flag), latitude (4), longitude (4) and a
// name. The degrees are signed, times 10^7, on the globe and not both 0. Anyone may edit a marker, and
// one that is deleted keeps its name and place.
//
// A version below 2^32 has the tag 0, and is the timestamp. Any other is the timestamp<<32, plus a tag
// of 20 bits<<12. Either way it is raised, if need be, to beat the version held. An edit that has an
// origin takes the lowest version that it can. A node that knows no tags adds 1, and so keeps the tag.
//
// Stores keep one kind 8 of each folded name. So a marker is sent both as that and as a placement in
// the plan, with one version. A move of one with the tag 0 is only a kind 8.
//
//   - A marker's ID is the first 5 bytes of the SHA-256 of its tag (4) and folded name, as it was made.
//     With the tag 0, everyone who sets a name sets one marker.
//   - A kind 8 with the name and tag of a standing placement, and no lower a version, overrides it. One
//     with those of no placement is a marker by itself.
//   - Of markers with one name the highest version keeps it, and of shapes the first named. The others
//     are shown with a number: 100 + ID[:2] mod 900, or the next that is free. A marker's last author then
//     places it again under that name, as a repair, with the tag 1 + ID[:4] mod (2^20 - 1).
//   - Whoever takes a deleted marker's name, or edits only a kind or a note, first copies an overriding
//     kind 8 into a placement.
//
// A name whose version has reached 2^64 - 1 is edited by revisions, kind 11. A revision is the edits
// that it replaces, as in encoding.go, and then the content of a kind 8 whose version is not read.

// revision is the content of a message that edits a name with the largest version,
// which no placeEdit can be sure to beat.
type revision struct {
	replaces editIDs
	placeEdit
}

func parseRevision(r *reader) (revision, error) {
	replaces := r.editIDs()
	e, err := parsePlace(r)
	e.version = math.MaxUint64
	return revision{replaces, e}, err
}

func (ps *namedPlaces) applyRevision(msg message, rev revision) {
	name := fold(rev.name)
	ps.revisions[name] = ps.revisions[name].with(msg, rev.replaces, storedPlace{rev.placeEdit, msg.writer(), msg.time()})
}

// edit returns the message that makes an edit: a revision, if need be.
func (ps *namedPlaces) edit(e placeEdit) unposted {
	name := fold(e.name)
	if ps.byName[name].version < math.MaxUint64 {
		return unposted{kind: kindMarker, content: e.bytes()}
	}
	e.version = 0 // It is not read.
	return unposted{kind: kindRevision, content: append(ps.revisions[name].toReplace().append(nil), e.bytes()...)}
}

// current returns the edit of a name that stands.
func (ps *namedPlaces) current(name string) (storedPlace, bool) {
	name = fold(name)
	held, ok := ps.byName[name]
	if revised, has := ps.revisions[name].value(); has && held.version == math.MaxUint64 {
		return revised, true
	}
	return held, ok
}
