package crew

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// tracks names tracks, and posts and reads their stretches.
//
// A track's key is its owner's ID, and then a suffix that the owner chooses:
// nothing for itself, a tracker's slot and tag, or the name of an imported track. Only
// the suffix is sent, so nobody can add to another's track.
type tracks struct {
	publisher *publisher
	roster    *roster

	edits  map[string]editHistory[string] // of each imported track's name, by key
	former formerNames
}

func newTracks(publisher *publisher, roster *roster) *tracks {
	return &tracks{
		publisher: publisher, roster: roster,
		edits: map[string]editHistory[string]{}, former: formerNames{publisher.core, map[string]string{}},
	}
}

// importPrefix starts the suffix of an imported track.
const importPrefix = "/"

var slotSuffix = regexp.MustCompile(`^(-[1-9][0-9]{0,2})?$`)

// stretch is the content of a message that holds a piece of a track.
type stretch struct {
	suffix string
	data   []byte // in the encoding of package tracks
}

func (s stretch) bytes() []byte { return append(appendField(nil, []byte(s.suffix)), s.data...) }

func parseStretch(r *reader) (stretch, error) {
	s := stretch{string(r.field()), r.rest()}
	if name, imported := strings.CutPrefix(s.suffix, importPrefix); imported {
		return s, checkName(name)
	}
	if !slotSuffix.MatchString(s.suffix) {
		return s, errMalformed
	}
	return s, nil
}

// stretchVerdict syncs tracks last, and never over a radio.
func stretchVerdict(message, stretch) (mvds.Verdict, error) {
	return mvds.Verdict{Class: mvds.Bulk}, nil
}

func (t *tracks) importKey(name string) string { return t.roster.self.id + importPrefix + name }

// Track is what the crew knows of a track, apart from its points.
type Track struct {
	Key, Name string
	// Ours is true of our own track, our trackers' and those handed in to us.
	Imported, Ours, Removed bool
}

func (t *tracks) describe(key string) Track {
	track := Track{Key: key, Ours: strings.HasPrefix(key, t.roster.self.id)}
	if _, track.Name, track.Imported = strings.Cut(key, importPrefix); !track.Imported {
		track.Name = t.sourceLabel(key)
	} else if name, edited := t.edits[key].value(); edited {
		track.Name, track.Removed = name, name == ""
	}
	return track
}

// share posts a stretch. The message is dated by the stretch, and its count is any
// tracker's tag, so sharing it twice makes the same message.
func (t *tracks) share(key string, newest time.Time, data []byte) error {
	suffix, ours := strings.CutPrefix(key, t.roster.self.id)
	if !ours {
		return fmt.Errorf("track %q is not ours", key)
	}
	var slot Slot
	var tag Tag
	if _, err := fmt.Sscanf(suffix, "-%d-%x", &slot, &tag); err == nil {
		suffix = fmt.Sprint("-", slot)
	}
	_, err := t.publisher.postSigned(t.publisher.draft(kindTrack, uint64(tag), timestamp(newest), stretch{suffix, data}.bytes()))
	if errors.Is(err, mvds.ErrDuplicate) {
		return nil
	}
	return err
}

// read implements [Member.Stretch].
func (t *tracks) read(msg message) (key string, data []byte, ok bool) {
	s, ok := msg.content.(stretch)
	if !ok {
		return "", nil, false
	}
	if key = msg.author.id + s.suffix; strings.HasPrefix(s.suffix, "-") && Tag(msg.count) != 0 {
		key += fmt.Sprintf("-%08x", Tag(msg.count))
	}
	return key, s.data, true
}
