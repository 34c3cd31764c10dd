package crew

import (
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/transport"
)

// maxSources caps the roster. Further profiles and trackers are refused.
const maxSources = 1024

var errRosterFull = fmt.Errorf("the crew has %d members and trackers, which is the limit", maxSources)

// roster knows who is in the crew, and posts our own profiles.
type roster struct {
	publisher *publisher

	self     *member
	byHandle map[handle][]*member
	byShort  map[beacons.Source][]*source
	sources  []*source // those described, ourselves first, removed ones included

	// The labels and the two lists in their order are made when they are next read.
	labelsValid bool
	byLabel     []*source // ourselves first, and then without regard to case
	members     []*source // those that are not trackers

	checkOwn bool // one of our profiles may need posting
}

func newRoster(publisher *publisher, self publicKey) *roster {
	r := &roster{publisher: publisher, byHandle: map[handle][]*member{}, byShort: map[beacons.Source][]*source{}}
	r.self = r.add(self)
	return r
}

// find returns the member with a key, or nil.
func (r *roster) find(key publicKey) *member {
	for _, a := range r.withHandle(key.handle()) {
		if a.key == key {
			return a
		}
	}
	return nil
}

// add returns the member with a key, adding it if need be.
func (r *roster) add(key publicKey) *member {
	a := r.find(key)
	if a == nil {
		a = memberWithKey(key)
		r.byHandle[key.handle()] = append(r.byHandle[key.handle()], a)
	}
	return a
}

// reserve returns the source in a member's slot, adding an undescribed one if
// need be.
func (r *roster) reserve(a *member, slot Slot) *source {
	if a.sources[slot] == nil {
		a.sources[slot] = &source{owner: a, description: description{slot: slot}}
	}
	return a.sources[slot]
}

func (r *roster) withHandle(h handle) []*member { return r.byHandle[h] }

// identify returns the source with a short ID, or nil unless there is exactly one.
func (r *roster) identify(short beacons.Source) *source {
	if all := r.byShort[short]; len(all) == 1 {
		return all[0]
	}
	return nil
}

// collides reports whether several sources have a short ID.
func (r *roster) collides(short beacons.Source) bool { return len(r.byShort[short]) > 1 }

func (r *roster) ours(s *source) bool { return s.owner == r.self }

// peerNames lists what the links call each member.
func (r *roster) peerNames() (names []transport.PeerID) {
	for _, s := range r.sources {
		if s.slot == 0 {
			names = append(names, peerName(s.short))
		}
	}
	return names
}

// hasRoomFor reports whether a source is described already, or can be.
func (r *roster) hasRoomFor(key publicKey, slot Slot) bool {
	if len(r.sources) < maxSources {
		return true
	}
	a := r.find(key)
	return a != nil && a.sources[slot] != nil && a.sources[slot].described()
}

// sourceChange is what a new description did to the roster.
type sourceChange struct {
	source *source
	// collides means that another source has the same short ID.
	collides bool
	// leftCollision means that the source gave up oldShort, which another has too.
	leftCollision bool
	oldShort      beacons.Source
}

// describe takes a description of one of the sources of a message's author. It
// returns false if the roster is full, which can happen although the message was
// accepted: others in the same commit may have taken the last places.
func (r *roster) describe(msg message, d description) (sourceChange, bool) {
	s, short := r.reserve(msg.author, d.slot), msg.author.key.shortID(d.slot, d.salt)
	change := sourceChange{source: s, oldShort: s.short}
	switch {
	case s.described():
		change.leftCollision = s.short != short && r.collides(s.short)
		r.releaseShortID(s)
	case len(r.sources) >= maxSources && !r.ours(s):
		return sourceChange{}, false
	default:
		r.sources = append(r.sources, s)
	}
	s.description, s.short, s.profileID, s.describedAt = d, short, msg.id, msg.time()
	r.byShort[short] = append(r.byShort[short], s)
	r.labelsValid, r.checkOwn = false, true
	change.collides = r.collides(short)
	return change, true
}

func (r *roster) releaseShortID(s *source) {
	r.byShort[s.short] = slices.DeleteFunc(r.byShort[s.short], func(other *source) bool { return other == s })
	if len(r.byShort[s.short]) == 0 {
		delete(r.byShort, s.short)
	}
}
