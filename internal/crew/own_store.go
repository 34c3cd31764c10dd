package crew

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

const ownPrefix = "crew/own/"

// ownKey names one of our sources in the store's State.
func ownKey(slot Slot, tag Tag) string {
	if tag == 0 {
		return fmt.Sprintf("%s%d", ownPrefix, slot)
	}
	return fmt.Sprintf("%s%d-%08x", ownPrefix, slot, tag)
}

// saveFixes saves each source whose fix has changed since it was last saved.
func (o *ownSources) saveFixes() {
	for _, s := range o.all {
		if s.savedVersion != s.fixVersion {
			o.save(s)
		}
	}
}

// forNextOperation returns the state of each source for a new operation, whose map starts
// without the fixes that are old. It is nil for one that does not stay.
func (o *ownSources) forNextOperation(stays func(*source) bool) map[string][]byte {
	const keptFor = time.Hour
	state := map[string][]byte{}
	for _, s := range o.all {
		fix := s.currentFix(o.clock)
		if age := o.clock.age(s.fixed); age != nil && *age > keptFor {
			fix = nil
		}
		state[ownKey(s.slot, s.tag)] = nil
		if stays(s.source) {
			state[ownKey(s.slot, s.tag)] = s.encode(fix)
		}
	}
	return state
}

// save adds the source's last ts and its fix to the next commit.
func (o *ownSources) save(s *ownSource) {
	o.core.Put(ownKey(s.slot, s.tag), s.encode(s.currentFix(o.clock)))
	s.savedVersion = s.fixVersion
}

// encode returns a beacon with the source's last ts, followed by its position at full precision.
// One more byte follows if the fix is a tracker's, and has had no beacon yet.
func (s *ownSource) encode(fix *beacons.Fix) []byte {
	value := appendField(nil, beacons.Beacon{TS: s.last.TS, Fix: fix}.Bytes())
	if fix == nil {
		return value
	}
	value = binary.BigEndian.AppendUint64(value, math.Float64bits(fix.Lat))
	value = binary.BigEndian.AppendUint64(value, math.Float64bits(fix.Lon))
	if s.slot != 0 && s.fixVersion != s.issuedVersion {
		value = append(value, 1)
	}
	return value
}

// restore reads what save wrote, and skips a value that is missing or damaged.
func (o *ownSources) restore(state map[string][]byte) {
	for _, s := range o.all {
		s.restore(state[ownKey(s.slot, s.tag)], o.clock)
	}
}

func (s *ownSource) restore(value []byte, c *clock) {
	r := reader{data: value}
	saved, err := beacons.Parse(r.field())
	if err != nil {
		return
	}
	s.last.TS, s.fix = saved.TS, saved.Fix
	if s.fix == nil {
		return
	}
	exact := beacons.Position{Lat: math.Float64frombits(r.uint64()), Lon: math.Float64frombits(r.uint64())}
	if exact.Validate() == nil {
		s.fix.Position = exact
	}
	s.undated = s.tag.isGuest() && s.fix.Time.IsZero()
	if s.undated && beacons.Plausible(saved.TS.Time()) {
		s.fix.Time = saved.TS.Time()
	}
	s.fixed, s.fixVersion, s.savedVersion = c.moment(s.fix.Time), 1, 1
	if c.isFuture(s.fix.Time) {
		s.aheadTo = s.fix.Time
	}
	s.reported = s.fixed
	if saved.TS.Time().After(s.fix.Time) && beacons.Plausible(saved.TS.Time()) {
		s.reported = c.moment(saved.TS.Time()) // A tracker has a beacon only when it is heard.
	}

	// If a tracker's fix has had its beacon, rebuild that one and count it as sent.
	// A new beacon would make the tracker look alive.
	if unsent := len(r.rest()) > 0; s.slot != 0 && !unsent && !s.fix.Time.After(saved.TS.Time()) {
		s.last = beacons.Beacon{Source: s.short, TS: saved.TS, Carried: true, Fix: s.currentFix(c)}
		s.remember(s.last)
		s.issuedVersion, s.issued, s.committing, s.committed = 1, 1, 1, 1
		for i := range s.schedules {
			s.schedules[i].fixVersion = 1
		}
	}
}
