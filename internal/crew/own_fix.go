package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// report implements [Member.Report].
func (o *ownSources) report(slot Slot, fix beacons.Fix, byHand bool) (beacons.Fix, error) {
	s := o.inSlot(slot)
	if s == nil {
		return fix, errNoTracker
	}
	if err := fix.Validate(); err != nil {
		return fix, err
	}
	s.reported = o.clock.now()
	fixed := o.clock.moment(fix.Time)
	switch {
	case o.meansNow(slot, fix.Time):
		fix.Time, fixed = o.clock.date(), o.clock.now()
	case s.isStale(fix.Time, o.clock):
		return fix, nil
	}
	asap := s.fix == nil || byHand
	s.fix, s.fixed, o.tickAt = &fix, fixed, 0
	s.fixVersion++
	if asap {
		for i := range s.schedules {
			s.schedules[i].asap = true
		}
	}
	if asap || slot != 0 {
		o.save(s)
	}
	return fix, nil
}

// meansNow reports whether to replace the time claimed for a fix with our own.
func (o *ownSources) meansNow(slot Slot, claimed time.Time) bool {
	now := o.clock.date()
	switch {
	case claimed.IsZero():
		return true
	case !beacons.Plausible(claimed) && claimed.Sub(o.clock.wall).Abs() < time.Minute:
		return true // It comes from our own clock, which is wrong.
	case now.IsZero() || !claimed.After(now):
		return false
	}
	// The time is in the future. We keep it only from a tracker, and while we have
	// no GPS time: a phone's clock is more likely right than this machine's.
	return slot == 0 || o.clock.fromGPS || !beacons.Plausible(claimed)
}

// isStale reports whether a fix taken at t is older than the one held. A held
// fix that is dated in the future would block all later ones, so it gives way:
// ours to any fix, and a tracker's to one at least a day before it.
func (s *ownSource) isStale(t time.Time, c *clock) bool {
	if s.fix == nil {
		return false
	}
	held, slack := c.dateOf(s.fixed), time.Duration(0)
	if s.slot != 0 {
		held, slack = s.fix.Time, 24*time.Hour
	}
	now := c.date()
	return t.Before(held) && (now.IsZero() || !held.After(now) || held.Sub(t) < slack)
}

// currentFix returns a copy of the fix, or nil. A fix taken before we knew the
// date is given its date here, once we do.
func (s *ownSource) currentFix(c *clock) *beacons.Fix {
	if s.fix == nil {
		return nil
	}
	if s.fix.Time.IsZero() {
		s.fix.Time = c.dateOf(s.fixed)
	}
	return new(*s.fix)
}
