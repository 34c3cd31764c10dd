package crew

import (
	"encoding/binary"
	"fmt"
	"math"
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

func ownKey(slot Slot) string { return fmt.Sprintf("crew/own/%d", slot) }

// SaveFixes stores the fixes that have been reported and not yet sent. Report
// leaves that to its caller, to spare the disk a write every second.
func (m *Member) SaveFixes() {
	for _, b := range m.own {
		if b.savedFixes != b.fixes {
			m.saveOwn(b)
		}
	}
}

// saveOwn stores the last ts and the fix, as a beacon followed by the position
// at full precision.
func (m *Member) saveOwn(b *beaconer) {
	fix := b.currentFix(&m.clock)
	value := appendField(nil, beacons.Beacon{TS: b.last.TS, Fix: fix}.Bytes())
	if fix != nil {
		value = binary.BigEndian.AppendUint64(value, math.Float64bits(fix.Lat))
		value = binary.BigEndian.AppendUint64(value, math.Float64bits(fix.Lon))
	}
	m.Put(ownKey(b.slot), value)
	b.savedFixes = b.fixes
}

func (m *Member) restoreOwn(state map[string][]byte) {
	for _, b := range m.own {
		r := reader{data: state[ownKey(b.slot)]}
		saved, err := beacons.Parse(r.field())
		if err != nil {
			continue
		}
		if b.last.TS, b.fix = saved.TS, saved.Fix; b.fix == nil {
			continue
		}
		if exact := (beacons.Position{Lat: math.Float64frombits(r.uint64()), Lon: math.Float64frombits(r.uint64())}); exact.Validate() == nil {
			b.fix.Position = exact
		}
		b.fixed, b.fixes, b.savedFixes = m.clock.moment(b.fix.Time), 1, 1
		b.reported = b.fixed
		// A new beacon would make a phone look alive. Tell its last one again.
		if b.slot != 0 && !b.fix.Time.After(saved.TS.Time()) {
			b.last = beacons.Beacon{Source: b.short, TS: saved.TS, Carried: true, Fix: b.fix}
			b.lastFixes, b.issued, b.saving, b.saved = 1, 1, 1, 1
			for i := range b.turns {
				b.turns[i].fixes = 1
			}
		}
	}
}
