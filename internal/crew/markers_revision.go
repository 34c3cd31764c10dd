package crew

import "math"

// revision is the content of a message that edits a marker with the largest version,
// which no markerEdit can be sure to beat.
type revision struct {
	replaces editIDs
	markerEdit
}

func parseRevision(r *reader) (revision, error) {
	replaces := r.editIDs()
	e, err := parseMarker(r)
	return revision{replaces, e}, err
}

func (ms *markers) applyRevision(msg message, rev revision) {
	name := fold(rev.name)
	ms.revisions[name] = ms.revisions[name].with(msg, rev.replaces, storedMarker{rev.markerEdit, msg.author, msg.time()})
}

func (ms *markers) postRevision(e markerEdit) error {
	_, err := ms.publisher.post(kindRevision, append(ms.revisions[fold(e.name)].toReplace().append(nil), e.bytes()...))
	return err
}

// current returns the edit that stands of the marker with a folded name.
func (ms *markers) current(name string) (storedMarker, bool) {
	held, ok := ms.byName[name]
	if revised, has := ms.revisions[name].value(); has && held.version == math.MaxUint64 {
		return revised, true
	}
	return held, ok
}
