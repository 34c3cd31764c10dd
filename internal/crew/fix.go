package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// Report gives a fix of ours (slot 0) or of a tracker's. With no time it is as
// of now. One older than the fix held changes nothing. A fix by hand is sent
// as soon as airtime allows; any other, when the schedule says.
//
// It returns the fix with the time that it was taken to have, which is zero if
// we do not know the date.
func (m *Member) Report(slot Slot, fix beacons.Fix, byHand bool) (beacons.Fix, error) {
	b := m.beaconer(slot)
	if b == nil {
		return fix, errNoTracker
	}
	if err := fix.Validate(); err != nil {
		return fix, err
	}
	b.reported = m.clock.now()
	fixed := m.clock.moment(fix.Time)
	switch {
	case m.asOfNow(slot, fix.Time):
		fix.Time, fixed = m.clock.date(), m.clock.now()
	case b.late(fix.Time, &m.clock):
		return fix, nil
	}
	first := b.fix == nil
	b.fix, b.fixed, m.tickAt = &fix, fixed, 0
	b.fixes++
	for i := range b.turns {
		b.turns[i].eager = b.turns[i].eager || first || byHand
	}
	if first || byHand || slot != 0 {
		m.saveOwn(b)
	}
	return fix, nil
}

// asOfNow reports whether the time claimed for a fix means only "now".
func (m *Member) asOfNow(slot Slot, claimed time.Time) bool {
	now := m.clock.date()
	switch {
	case claimed.IsZero():
		return true
	case !beacons.Plausible(claimed) && claimed.Sub(m.clock.wall).Abs() < time.Minute:
		return true // It comes from our own clock, which is wrong.
	case now.IsZero() || !claimed.After(now):
		return false
	}
	// It is in the future. But a phone's clock is better than one with no battery.
	return slot == 0 || m.clock.fromGPS || !beacons.Plausible(claimed)
}

// late reports whether a fix of that time is older than the one held. One held
// from a clock that ran ahead must not freeze the marker.
func (b *beaconer) late(t time.Time, c *clock) bool {
	if b.fix == nil {
		return false
	}
	held, slack := c.dateOf(b.fixed), time.Duration(0)
	if b.slot != 0 {
		held, slack = b.fix.Time, 24*time.Hour
	}
	now := c.date()
	return t.Before(held) && (now.IsZero() || !held.After(now) || held.Sub(t) < slack)
}

// currentFix returns the fix, dated now if it was taken before we knew the date.
func (b *beaconer) currentFix(c *clock) *beacons.Fix {
	if b.fix == nil {
		return nil
	}
	fix := *b.fix
	if fix.Time.IsZero() {
		fix.Time = c.dateOf(b.fixed)
		b.fix.Time = fix.Time
	}
	return &fix
}
