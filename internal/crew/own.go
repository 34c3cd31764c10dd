package crew

import (
	"iter"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// ownSources keeps the fixes of ourselves and our trackers, and makes their
// beacons. A beacon is issued, then committed, and only then sent, so that no
// crash can make us use a ts twice while the disk works.
type ownSources struct {
	core  *mvds.Core
	clock *clock
	rand  *rand.Rand
	links []*link

	all    []*ownSource  // ourselves first; removed trackers are dropped
	tickAt time.Duration // when tick next has work; zero for at once

	clashes   int // beacons heard in our sources' names that we never made
	lastClash moment
}

func newOwnSources(core *mvds.Core, clock *clock, rand *rand.Rand, links []*link) *ownSources {
	return &ownSources{core: core, clock: clock, rand: rand, links: links}
}

// ownSource is ourselves or one of our trackers.
type ownSource struct {
	*source

	fix      *beacons.Fix // at full precision
	fixed    moment       // when the fix was taken
	reported moment       // its last sign of life
	// undated means that nobody knows when a guest's fix was taken. Its time is when it was
	// reported, and travels only as the ts.
	undated bool
	// aheadTo is the date claimed for the fix, if that was in the future, and aheadBy is
	// its [clock.aheadBy].
	aheadTo time.Time
	aheadBy time.Duration
	// lastAheadBy is the last aheadBy that was not 0.
	lastAheadBy time.Duration
	lastAheadAt instant
	// fixVersion rises with each new fix, and with a tracker's signs of life. The others are what it was when the
	// source was last saved, and when its last beacon was issued.
	fixVersion, savedVersion, issuedVersion int

	last   beacons.Beacon   // issued most recently
	recent []beacons.Beacon // issued or heard in its name, to tell echoes from clashes
	// These count the beacons issued: so far, as of the start of the running
	// commit, and as of the start of the last one that ended.
	issued, committing, committed int

	schedules []sendSchedule // by link
}

// sendable reports whether there is a last beacon, and it may be sent.
func (s *ownSource) sendable() bool { return s.issued > 0 && s.committed == s.issued }

// inSlot returns the source in a slot, or nil.
func (o *ownSources) inSlot(slot Slot) *ownSource {
	return o.find(func(s *ownSource) bool { return s.slot == slot })
}

// withShortID returns the source with a short ID, or nil.
func (o *ownSources) withShortID(short beacons.Source) *ownSource {
	return o.find(func(s *ownSource) bool { return s.short == short })
}

// withTag returns the tracker with a tag that is not 0, or nil.
func (o *ownSources) withTag(tag Tag) *ownSource {
	return o.find(func(s *ownSource) bool { return s.tag == tag })
}

func (o *ownSources) find(match func(*ownSource) bool) *ownSource {
	if i := slices.IndexFunc(o.all, match); i >= 0 {
		return o.all[i]
	}
	return nil
}

// freshest returns the source whose fix was taken last, or nil if none has one. It
// leaves out voice teams and guests, who may be anywhere.
func (o *ownSources) freshest() (best *ownSource) {
	for _, s := range o.all {
		if s.fix != nil && s.tag.role() == rolePhone && (best == nil || s.fixed.after(best.fixed)) {
			best = s
		}
	}
	return best
}

// sources yields the roster's entry for each of our sources.
func (o *ownSources) sources() iter.Seq[*source] {
	return func(yield func(*source) bool) {
		for _, s := range o.all {
			if !yield(s.source) {
				return
			}
		}
	}
}

// onEnded drops a tracker that has been removed or replaced.
func (o *ownSources) onEnded(slot Slot, tag Tag) {
	o.all = slices.DeleteFunc(o.all, func(s *ownSource) bool { return s.slot == slot })
	o.core.Put(ownKey(slot, tag), nil)
}

// onDescribed follows a change that the roster made to one of our sources.
func (o *ownSources) onDescribed(s *source) {
	if o.inSlot(s.slot) == nil {
		o.all = append(o.all, &ownSource{
			source: s, last: beacons.Beacon{TS: beacons.FirstTS}, schedules: make([]sendSchedule, len(o.links)),
		})
	}
	if s.slot == 0 {
		o.core.Rename(peerName(s.short))
	}
}

func (o *ownSources) whereabouts(slot Slot) whereabouts {
	s := o.inSlot(slot)
	w := whereabouts{ts: s.last.TS, fix: s.currentFix(o.clock), via: ViaSelf, fixed: s.fixed, heard: s.reported}
	if s.undated {
		w.fixed, w.heard = moment{}, s.fixed
	}
	if slot == 0 {
		w.heard = o.clock.now()
	} else if o.clock.within(time.Hour, s.lastAheadAt) {
		w.clockLead = s.lastAheadBy
	}
	return w
}
