package crew

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
)

var errNoTracker = errors.New("this member has no such tracker")

// The count of a tracker's profile is its version, and then its tag in this many bits.
// There the tag is out of the way of any peer that knows nothing of tags.
const tagBits = 32

func newPhoneTag(rand *rand.Rand) Tag { return 1 + Tag(rand.Uint32N(1<<roleShift-1)) }

func (r *roster) addTracker(name string, tag Tag) (Slot, error) {
	name, err := CleanName(name)
	if err != nil {
		return 0, err
	}
	if s := r.withName(name); s != nil && !s.shares(tag) {
		return 0, fmt.Errorf("the crew has a %q already", s.name)
	}
	return r.claimSlot(name, tag)
}

// claimSlot makes a tracker, whoever else has its name.
func (r *roster) claimSlot(name string, tag Tag) (Slot, error) {
	slot, ok := r.freeSlot()
	if !ok {
		return 0, fmt.Errorf("this member has %d trackers, which is the limit; remove one", math.MaxUint8)
	}
	// A new salt keeps the beacons of the slot's last tracker from passing for this one's.
	salt := r.reserve(r.self, slot).salt + 1 + byte(r.rand.UintN(math.MaxUint8))
	err := r.postTracker(description{slot: slot, tag: tag, salt: salt, name: name})
	r.claimed[slot] = err == nil
	return slot, err
}

// freeSlot picks a slot that has never been used or, failing that, a removed tracker's.
// It picks by chance, so as to miss those that a restored backup has forgotten.
func (r *roster) freeSlot() (Slot, bool) {
	var used Slot
	for _, n := range r.rand.Perm(math.MaxUint8) {
		switch slot, s := Slot(n+1), r.self.sources[Slot(n+1)]; {
		case r.claimed[slot]:
		case s == nil || !s.described():
			return slot, true
		case s.removed:
			used = slot
		}
	}
	return used, used != 0
}

func (r *roster) removeTracker(s *source) error {
	d := s.description
	d.removed = true
	return r.postTracker(d)
}

// postTracker posts a tracker's profile. It keeps the date of a tracker that others may share,
// since the oldest gives the person's ID.
func (r *roster) postTracker(d description) error {
	date := r.publisher.clock.date()
	if s := r.reserve(r.self, d.slot); s.listed() && s.shares(d.tag) {
		date = s.describedAt
	}
	r.trackerVersion = r.publisher.versionAfter(r.trackerVersion)
	content := append([]byte{byte(d.slot), flag(d.removed), d.salt}, d.name...)
	_, err := r.publisher.postSigned(r.publisher.draft(kindTracker, r.trackerVersion<<tagBits|uint64(d.tag), timestamp(date), content))
	return err
}

// noteTracker takes the count of a tracker's stored profile, and returns its tag.
func (r *roster) noteTracker(s *source, count uint64) Tag {
	version := count >> tagBits
	if r.ours(s) {
		r.trackerVersion = max(r.trackerVersion, version)
		delete(r.claimed, s.slot)
	}
	if version == 0 {
		return 0
	}
	return Tag(count)
}
