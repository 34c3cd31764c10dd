package crew

import (
	"fmt"
	"math/rand/v2"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport"
)

// maxSources caps the roster. Removed trackers do not count. Further profiles and trackers are refused.
const maxSources = 1024

var errRosterFull = fmt.Errorf("the crew has %d members and trackers, which is the limit", maxSources)

// roster knows who is in the crew, and posts our own profiles.
type roster struct {
	publisher *publisher
	rand      *rand.Rand

	self     *member
	byHandle map[handle][]*member
	byShort  map[beacons.Source][]*source
	sources  []*source // those listed, ourselves first
	removed  handover.Removed

	// The labels and the two lists in their order are made when they are next read.
	labelsValid bool
	byLabel     []*source // ourselves first, and then without regard to case
	members     []*source // those that are not trackers
	// goesBy has, for each folded name without its guest's mark, a source of the one person who has it, or nil if several do.
	goesBy map[string]*source

	checkOwn bool // one of our profiles may need posting
	// claimed has the slots of our trackers that are not yet stored, and trackerVersion
	// is that of the last profile of any.
	claimed        map[Slot]bool
	trackerVersion uint64
}

func newRoster(publisher *publisher, rand *rand.Rand, self publicKey) *roster {
	r := &roster{
		publisher: publisher, rand: rand,
		byHandle: map[handle][]*member{}, byShort: map[beacons.Source][]*source{}, claimed: map[Slot]bool{},
	}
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
		a.removed = r.removed.Has(key.id())
		r.byHandle[key.handle()] = append(r.byHandle[key.handle()], a)
	}
	return a
}

// addKey adds a lead whose profile we lack. Until that comes, only its statements are accepted.
func (r *roster) addKey(key publicKey) {
	if r.find(key) == nil {
		r.add(key).unnamed = true
	}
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

// hasRoomFor reports whether the roster can take a description of a member's source.
func (r *roster) hasRoomFor(key publicKey, d description) bool {
	if len(r.sources) < maxSources || d.removed {
		return true
	}
	a := r.find(key)
	return a != nil && a.sources[d.slot] != nil && a.sources[d.slot].listed()
}

// sourceChange is what a new description did to the roster.
type sourceChange struct {
	source *source
	old    source // as it was
	// collides means that another source has the same short ID, and leftCollision that
	// the source has given up one that did.
	collides, leftCollision bool
}

// replaced reports whether another tracker has taken the old one's slot.
func (c sourceChange) replaced() bool { return c.old.described() && c.old.tag != c.source.tag }

// ended reports whether the old source is no longer listed.
func (c sourceChange) ended() bool { return c.old.listed() && (c.source.removed || c.replaced()) }

// describe takes a description of one of the sources of a message's author. It
// returns false if the roster is full, which can happen although the message was
// accepted: others in the same commit may have taken the last places.
func (r *roster) describe(msg message, d description) (sourceChange, bool) {
	s, short := r.reserve(msg.author, d.slot), msg.author.key.shortID(d.slot, d.salt)
	if !r.ours(s) && !r.hasRoomFor(msg.author.key, d) {
		return sourceChange{}, false
	}
	if d.slot != 0 {
		d.tag = r.noteTracker(s, msg.count)
	}
	change := sourceChange{source: s, old: *s}
	if s.listed() {
		change.leftCollision = (s.short != short || d.removed) && r.collides(s.short)
		r.releaseShortID(s)
	}
	s.description, s.short, s.describedAt, s.label = d, short, msg.time(), d.name
	s.profileID, s.profileSeq, s.profileCount = msg.id, msg.seq, msg.count
	s.owner.unnamed = false
	r.labelsValid, r.checkOwn = false, true
	if !s.listed() {
		r.sources = remove(r.sources, s)
		return change, true
	}
	if !change.old.listed() {
		r.sources = append(r.sources, s)
	}
	r.byShort[short] = append(r.byShort[short], s)
	change.collides = r.collides(short)
	return change, true
}

func (r *roster) releaseShortID(s *source) {
	r.byShort[s.short] = remove(r.byShort[s.short], s)
	if len(r.byShort[s.short]) == 0 {
		delete(r.byShort, s.short)
	}
}
