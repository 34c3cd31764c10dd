package crew

import "crypto/sha256"

// voiceTag is the tag of the voice team with a name, whichever member plots it.
func voiceTag(name string) Tag {
	sum := sha256.Sum256([]byte(fold(name)))
	return roleVoice.tag(sum[:])
}

// VoiceTeam returns the slot in which we plot a team that reports by voice. If it has
// to make one, that can be used after the next commit.
func (m *Member) VoiceTeam(name string) (Slot, error) {
	name = oneLine(name)
	tag := voiceTag(name)
	if s := m.own.withTag(tag); s != nil {
		return s.slot, nil
	}
	return m.roster.addTracker(name, tag)
}
