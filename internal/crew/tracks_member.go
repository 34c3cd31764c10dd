package crew

import (
	"time"

	"github.com/posse-mesh/posse/mvds"
)

// ShareStretch adds a piece of one of our tracks. Adding the same one again
// changes nothing.
func (m *Member) ShareStretch(key string, newest time.Time, data []byte) error {
	return m.tracks.share(key, newest, data)
}

// TrackKey returns the key of our own track (slot 0) or a tracker's. It is the
// [Person.ID].
func (m *Member) TrackKey(slot Slot) string { return m.roster.reserve(m.roster.self, slot).id() }

// Track describes the track with a key.
func (m *Member) Track(key string) Track { return m.tracks.describe(key) }

// RenameTrack gives an imported track another name.
func (m *Member) RenameTrack(key, name string) error {
	name, err := CleanName(name)
	if err != nil {
		return err
	}
	return m.tracks.edit(key, name)
}

// RemoveTrack hides an imported track from the whole crew.
func (m *Member) RemoveTrack(key string) error { return m.tracks.edit(key, "") }

// Stretch reads a stored message, if it is a piece of a track.
func (m *Member) Stretch(r mvds.Record) (key string, data []byte, ok bool) {
	msg, ok := m.open(r)
	if !ok {
		return "", nil, false
	}
	return m.tracks.read(msg)
}
