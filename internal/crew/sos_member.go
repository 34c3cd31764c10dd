package crew

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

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
	caller, err := u.m.roster.lookUp(name, u.m.lastCalled)
	if err = cmp.Or(u.mayWrite(), err); err != nil {
		return err
	}
	return u.m.sos.answer(u.writer(), u.m.sos.calling(caller), call)
}

// CloseSOS ends the call of someone who cannot cancel it. Only a lead can.
func (m *Member) CloseSOS(name, reason string) error {
	caller, err := m.roster.lookUp(name, m.lastCalled)
	if err != nil {
		return err
	}
	return m.sos.close(m.sos.calling(caller), reason)
}

// CallHistory returns the calls, cancels and answers that this member has held in this operation.
func (m *Member) CallHistory() []mvds.Record {
	return slices.SortedFunc(maps.Values(m.sos.history.records), bySeq)
}
