package crew

import "strings"

// trackEdit is the content of a message that renames or removes an imported
// track. Any member may make one. Its fields, with their sizes in bytes, are:
//
//	1         the length of the key
//	n         the track's key: its owner's ID in hex, "/", and the name in its stretches
//	1         how many edits this one replaces
//	8 each    the start of each one's message ID
//	the rest  the new name, or nothing to remove the track
//
// The key and the name are UTF-8. [editHistory] decides which edit stands. One with a bad
// name, or for a person's track, is carried and ignored.
type trackEdit struct {
	key      string
	replaces editIDs
	name     string // empty if the track is removed
}

func (e trackEdit) bytes() []byte {
	return append(e.replaces.append(appendField(nil, []byte(e.key))), e.name...)
}

func parseTrackEdit(r *reader) (trackEdit, error) {
	return trackEdit{string(r.field()), r.editIDs(), string(r.rest())}, nil
}

func (t *tracks) applyEdit(msg message, e trackEdit) {
	if strings.Contains(e.key, importPrefix) && (e.name == "" || checkName(e.name) == nil) {
		t.edits[e.key] = t.edits[e.key].with(msg, e.replaces, e.name)
	}
}

// edit gives a track a name or, with none, removes it.
func (t *tracks) edit(key, name string) error {
	_, err := t.publisher.post(kindTrackEdit, trackEdit{key, t.edits[key].toReplace(), name}.bytes())
	return err
}
