package crew

import "math"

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
