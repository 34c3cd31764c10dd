package crew

import (
	"cmp"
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

// RaiseSOS calls the crew for ourselves (slot 0) or for a tracker. It needs no
// fix. Raising it again makes a new call, which wants a new answer.
func (m *Member) RaiseSOS(slot Slot, text string) error { return m.sos.raise(slot, text) }

// CancelSOS ends our own call (slot 0) or a tracker's.
func (m *Member) CancelSOS(slot Slot) error {
	if s := m.own.inSlot(slot); s != nil && !m.sos.raised(s.source) {
		if other := m.sos.calling(s.source); other != s.source {
			return fmt.Errorf("%q raised that SOS for %q, and must cancel it", m.roster.name(other.owner), s.name)
		}
	}
	return m.sos.cancel(slot)
}

// AnswerSOS tells the crew that a person here has seen the named one's call.
// If call is not empty, it must be the ID of that call.
func (u User) AnswerSOS(name, call string) error {
	caller, err := u.m.roster.lookUp(name, u.m.lastActive)
	if err = cmp.Or(u.mayWrite(), err); err != nil {
		return err
	}
	return u.m.sos.answer(u.writer(), u.m.sos.calling(caller), call)
}
