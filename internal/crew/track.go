package crew

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// A track's key is its owner's ID, and then a suffix that the owner chooses:
// nothing for itself, a tracker's slot, or the name of an imported track. Only
// the suffix travels, so nobody can add to another's track.

const importMark = "/"

var slotSuffix = regexp.MustCompile(`^(-[1-9][0-9]{0,2})?$`)

// stretch is a piece of a track, in the encoding of package tracks.
type stretch struct {
	suffix string
	data   []byte
}

func parseStretch(r *reader) (stretch, error) {
	s := stretch{string(r.field()), r.rest()}
	if name, imported := strings.CutPrefix(s.suffix, importMark); imported {
		return s, checkName(name)
	}
	if !slotSuffix.MatchString(s.suffix) {
		return s, errMalformed
	}
	return s, nil
}

func (stretch) verdict(*Member, *member, uint64) mvds.Verdict { return mvds.Verdict{Class: mvds.Bulk} }

func (stretch) apply(*Member, *member, uint64, mvds.Record) {}

// TrackKey returns the key of our own track (slot 0) or a tracker's. It is the
// [Person.ID].
func (m *Member) TrackKey(slot Slot) string {
	return (&source{owner: m.self, description: description{slot: slot}}).id()
}

// ImportKey returns the key of a track that is handed in to us under a name.
func (m *Member) ImportKey(name string) (string, error) {
	name, err := CleanName(name)
	return m.self.id() + importMark + name, err
}

// TrackName returns what to call the track with a key.
func (m *Member) TrackName(key string) string {
	if _, name, imported := strings.Cut(key, importMark); imported {
		return name
	}
	for _, s := range m.sources {
		if s.id() == key {
			return m.label(s)
		}
	}
	return key
}

// ShareStretch adds a piece of one of our tracks. Adding the same one again
// changes nothing.
func (m *Member) ShareStretch(key string, newest time.Time, data []byte) error {
	suffix, ours := strings.CutPrefix(key, m.self.id())
	if !ours {
		return fmt.Errorf("track %q is not ours", key)
	}
	content := append(appendField(nil, []byte(suffix)), data...)
	if _, err := m.postAt(timestamp(newest), body{kindTrack, m.self.key.handle(), 0, content}); !errors.Is(err, mvds.ErrDuplicate) {
		return err
	}
	return nil
}

// Stretch reads a stored message, if it is a piece of a track.
func (m *Member) Stretch(r mvds.Record) (key string, data []byte, ok bool) {
	_, c, author := m.open(r)
	s, ok := c.(stretch)
	if !ok || author == nil {
		return "", nil, false
	}
	return author.id() + s.suffix, s.data, true
}
