package crew

import (
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// Slot is one of a member's sources: 0 for the member, and then its trackers.
type Slot uint8

// Tag tells apart the trackers that have had one slot: in turn, or before and after a
// backup was restored. It is 0 for a member, and for a tracker made without one.
type Tag uint32

// role is what a tracker stands for. It is the top bits of its tag, and the protocol fixes the numbers.
type role uint8

const (
	rolePhone role = iota
	roleVoice      // a team that reports by voice; guests' roles follow

	roleShift = 28
)

func (t Tag) role() role { return role(t >> roleShift) }

// tag returns one of the role's tags, given a hash of whom it is for.
func (r role) tag(hash []byte) Tag {
	return Tag(r)<<roleShift | Tag(binary.BigEndian.Uint32(hash))%(1<<roleShift)
}

// member is the holder of a key. The roster owns it, and other parts only read it.
type member struct {
	key     publicKey
	id      string           // starts the [Person.ID] of each of the member's sources, and its tracks' keys
	sources map[Slot]*source // always has slot 0
	removed bool             // from the crew
	unnamed bool             // known only from a lead's statement
}

// canFollow reports whether the member runs a release that follows handovers.
func (a *member) canFollow() bool { return a.primary().profileCount >= firstProfileCount }

func memberWithKey(key publicKey) *member {
	a := &member{key: key, id: hex.EncodeToString(key[:8])}
	a.sources = map[Slot]*source{0: {owner: a}}
	return a
}

// sourceID returns the [Person.ID] of one of the member's sources.
func (a *member) sourceID(slot Slot, tag Tag) string {
	switch {
	case slot == 0:
		return a.id
	case tag == 0:
		return fmt.Sprintf("%s-%d", a.id, slot)
	}
	return fmt.Sprintf("%s-%d-%08x", a.id, slot, tag)
}

// primary returns the source that stands for the member itself.
func (a *member) primary() *source { return a.sources[0] }

// source is anything that has beacons: a member or a tracker. The roster owns
// it, and other parts only read it.
type source struct {
	owner *member
	description
	short        beacons.Source
	profileID    mvds.ID // zero if no profile is stored
	profileSeq   mvds.Seq
	profileCount uint64
	describedAt  time.Time // the profile's date, or zero

	// label is the name, made distinct. Read it through [roster.label].
	label string
	// The name and the label, as they are compared.
	foldedName, foldedLabel string
}

// description is what a profile says of a member, or its owner of a tracker.
type description struct {
	slot    Slot
	tag     Tag
	salt    byte
	removed bool
	name    string
}

func (s *source) id() string { return s.owner.sourceID(s.slot, s.tag) }

// described is false of a source that is known only by its slot.
func (s *source) described() bool { return s.name != "" }

// listed is true of a source that is described, and neither it nor its member removed.
func (s *source) listed() bool { return s.described() && !s.removed && !s.owner.removed }
