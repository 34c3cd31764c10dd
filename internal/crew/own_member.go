package crew

import (
	"fmt"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// SetGPSTime gives the true date. From then on it stands in for the machine's.
func (m *Member) SetGPSTime(t time.Time) { m.clock.setGPS(t) }

// Report gives a fix of ours (slot 0) or of a tracker's. With no time it is as
// of now. One older than the fix held changes nothing. A fix by hand is sent
// as soon as airtime allows; any other, when the schedule says.
//
// It returns the fix with the time that it was taken to have, which is zero if
// we do not know the date.
func (m *Member) Report(slot Slot, fix beacons.Fix, byHand bool) (beacons.Fix, error) {
	return m.own.report(slot, fix, byHand)
}

// HearTracker takes a sign of life from a tracker that has no fix to give.
func (m *Member) HearTracker(slot Slot) error {
	s := m.own.inSlot(slot)
	if s == nil || slot == 0 {
		return errNoTracker
	}
	m.own.hear(s)
	return nil
}

// SaveFixes stores the fixes that have been reported and not yet sent. Report
// leaves that to its caller, to spare the disk a write every second.
func (m *Member) SaveFixes() { m.own.saveFixes() }

// AddTracker makes a source that we speak for.
func (m *Member) AddTracker(name string) (Slot, error) {
	return m.roster.addTracker(name, newPhoneTag(m.cfg.Rand))
}

// RemoveTracker stops speaking for a tracker. Its track is kept.
func (m *Member) RemoveTracker(slot Slot) error {
	s := m.own.inSlot(slot)
	switch {
	case s == nil || slot == 0:
		return errNoTracker
	case m.sos.raised(s.source):
		return fmt.Errorf("%q has raised an SOS; cancel that first", s.name)
	case m.sos.calls[s.source].raised: // A lead has closed it. Left uncancelled, it would bring the tracker back.
		if err := m.sos.ask(s.source, call{slot: slot}); err != nil {
			return err
		}
	}
	return m.roster.removeTracker(s.source)
}
