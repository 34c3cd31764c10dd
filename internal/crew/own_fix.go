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
	o.hear(s)
	claimed, fixed := fix.Time, o.clock.moment(fix.Time)
	switch {
	case o.meansNow(s, claimed):
		fix.Time, fixed = o.clock.date(), o.clock.now()
	case s.isStale(claimed, o.clock):
		return fix, nil
	case o.clock.aheadBy(claimed) > s.aheadBy+clockSlack:
		// A phone's clock is more likely right than this machine's, but one report that
		// is far ahead of the last is more likely wrong.
		fix.Time = o.clock.date()
	}
	s.aheadTo = time.Time{}
	if o.clock.isFuture(claimed) {
		s.aheadTo = claimed
	}
	s.aheadBy = o.clock.aheadBy(claimed)
	if s.aheadBy > 0 {
		s.lastAheadBy, s.lastAheadAt = s.aheadBy, o.clock.instant()
	}
	asap := s.fix == nil || byHand
	s.fix, s.fixed, s.undated, o.tickAt = &fix, fixed, false, 0
	s.fixVersion++
	if asap {
		s.hurry()
	}
	if asap || slot != 0 {
		o.save(s)
	}
	return fix, nil
}

// hurry has the next beacon sent as soon as airtime allows.
func (s *ownSource) hurry() {
	for i := range s.schedules {
		s.schedules[i].asap = true
	}
}

// reportGuest takes a guest's fix, which has a time even if it is undated, and sends it at once.
func (o *ownSources) reportGuest(s *ownSource, fix beacons.Fix, undated bool) {
	s.fix, s.fixed, s.undated = &fix, o.clock.moment(fix.Time), undated
	s.hurry()
	o.hear(s)
	o.save(s)
}

// reportBattery changes the battery level that goes with a tracker's fix. Only the first is worth a beacon.
func (o *ownSources) reportBattery(s *ownSource, pct float64) {
	if s.fix == nil {
		return
	}
	if s.fix.BatteryPct == nil {
		o.hear(s)
	}
	s.fix.BatteryPct = &pct
}

// hear takes a sign of life from a source. A tracker's is worth a beacon, with or
// without a new fix.
func (o *ownSources) hear(s *ownSource) {
	s.reported = o.clock.now()
	if s.slot != 0 {
		s.fixVersion++
		o.tickAt = 0
	}
}

// meansNow reports whether to replace the time claimed for a fix with our own.
func (o *ownSources) meansNow(s *ownSource, claimed time.Time) bool {
	switch {
	case claimed.IsZero():
		return true
	case !beacons.Plausible(claimed) && claimed.Sub(o.clock.wall).Abs() < time.Minute:
		return true // It comes from our own clock, which is wrong.
	}
	return o.clock.isFuture(claimed) && (s.slot == 0 || o.clock.fromGPS || !beacons.Plausible(claimed))
}

// isStale reports whether a fix taken at t is older than the one held.
//
// One that was dated in the future would hide every true one until then, so it counts
// as taken a little before it arrived. Only for a short while after that does its date
// hold against others from the future, in case it is our clock that is slow.
func (s *ownSource) isStale(t time.Time, c *clock) bool {
	if s.fix == nil {
		return false
	}
	taken := c.dateOf(s.fixed)
	if s.aheadTo.IsZero() {
		return t.Before(taken)
	}
	return t.Before(taken.Add(-clockSlack)) || c.aheadBy(t) > 0 && t.Before(s.aheadTo) && c.elapsed-s.fixed.at < clockSlack
}

// currentFix returns a copy of the fix, or nil. A fix taken before we knew the
// date is given its date here, once we do.
func (s *ownSource) currentFix(c *clock) *beacons.Fix {
	if s.fix == nil {
		return nil
	}
	if s.undated {
		return &beacons.Fix{Position: s.fix.Position, Detail: s.fix.Detail}
	}
	if s.fix.Time.IsZero() {
		s.fix.Time = c.dateOf(s.fixed)
	}
	return new(*s.fix)
}
