package node

import (
	"context"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// SOS is a call for help that has not been cancelled. It calls the crew, not the
// emergency services.
type SOS struct {
	// ID differs each time the call is raised.
	ID   string
	Text string
	// Time is zero if the caller did not know the date.
	Time time.Time
	// AnsweredBy names the members and phones who have answered this call.
	AnsweredBy []string
	// HeldBy names the members known to hold it, apart from the caller's own, and
	// Missing the rest. They may lag, and only the caller is sure to be told.
	HeldBy, Missing []string
	// PositionFrom names the tracker whose fix stands in for [Person.Fix], because
	// its member called with none. It is empty if none does.
	PositionFrom string
}

// EndedSOS is a call that has been cancelled.
type EndedSOS struct {
	// ID is the call's. If only the cancel ever reached this node, it is that of the
	// cancel, and Text, Time and AnsweredBy are zero.
	ID string
	// Name and PersonID are the caller's.
	Name, PersonID string
	Text           string
	Time           time.Time
	AnsweredBy     []string
	// Ended is the date of the cancel, or zero.
	Ended time.Time
	// ClosedBy names the lead who ended it, if its caller did not, and Reason is that lead's.
	ClosedBy, Reason string
}

func publicSOS(s *crew.SOS) *SOS {
	if s == nil {
		return nil
	}
	return &SOS{
		ID: s.ID.String(), Text: s.Text, Time: s.Time, AnsweredBy: s.AnsweredBy,
		HeldBy: s.HeldBy, Missing: s.Missing, PositionFrom: s.PositionFrom,
	}
}

// EndedCalls lists the last 100 calls that this node has seen cancelled, oldest first.
func (n *Node) EndedCalls() (all []EndedSOS) {
	n.driver.Do(func() {
		for _, e := range n.member.EndedCalls() {
			all = append(all, EndedSOS{e.ID.String(), e.Name, e.PersonID, e.Text, e.Time, slices.Clone(e.AnsweredBy), e.Ended, e.ClosedBy, e.Reason})
		}
	})
	return all
}

// RaiseSOS calls the crew for one of our trackers, given by name or ID, or for
// ourselves if who is empty. It needs no fix and no text, and goes ahead of all
// other traffic. Raising it again makes a new call, which wants a new answer.
//
// If the disk is failing, calls, cancels and answers go on from memory until it can take
// them. That is no error here: see [Status.StoreErr].
func (n *Node) RaiseSOS(ctx context.Context, who, text string) error {
	return despiteDisk(ctx, n.commit(ctx, n.about(who, func(p crew.Person) error { return n.member.RaiseSOS(p.Slot, text) })))
}

// Alarm is RaiseSOS for a device that repeats itself: while its call stands, it
// changes nothing.
func (n *Node) Alarm(ctx context.Context, who string) error {
	return despiteDisk(ctx, n.decide(ctx, n.about(who, func(p crew.Person) error {
		if p.SOS != nil {
			return nil
		}
		return n.member.RaiseSOS(p.Slot, "")
	})))
}

// AlarmReport is Alarm for a device whose reports can be told apart: fix is what
// came with the alarm, or the zero Fix. Only a repeat of the last report is the same
// call. Any other means that a person has pressed the button again, and makes a new
// one. So does a report with no time that comes again a minute or more later.
func (n *Node) AlarmReport(ctx context.Context, who string, fix beacons.Fix) error {
	return despiteDisk(ctx, n.decide(ctx, n.about(who, func(p crew.Person) error {
		report := alarmReport{fix.Position, fix.Time, time.Now()}
		if p.SOS != nil && report.repeats(n.alarms[p.ID]) {
			return nil
		}
		n.alarms[p.ID] = report
		return n.member.RaiseSOS(p.Slot, "")
	})))
}

type alarmReport struct {
	place          beacons.Position
	dated, arrived time.Time
}

func (r alarmReport) repeats(last alarmReport) bool {
	return r.place == last.place && r.dated.Equal(last.dated) && (!r.dated.IsZero() || r.arrived.Sub(last.arrived) < time.Minute)
}

// CancelSOS ends the call of one of our trackers, or our own if who is empty.
// Nobody can cancel another member's, but see [Node.CloseSOS].
func (n *Node) CancelSOS(ctx context.Context, who string) error {
	return despiteDisk(ctx, n.commit(ctx, n.about(who, func(p crew.Person) error { return n.member.CancelSOS(p.Slot) })))
}

// CloseSOS ends the call of a member or tracker, given by name or ID, that cannot cancel it. Only
// a lead can, and the reason may be empty. If that lead is later removed, the call stands again.
func (n *Node) CloseSOS(ctx context.Context, who, reason string) error {
	return n.decide(ctx, func() error { return n.member.CloseSOS(who, reason) })
}

// AnswerSOS tells the crew that a person here has seen the call of a member or
// tracker, given by name or ID.
func (u user) AnswerSOS(ctx context.Context, who string) error {
	return u.AnswerCall(ctx, who, "")
}

// AnswerCall is AnswerSOS for the call with an [SOS.ID]. It refuses if the person has
// called again since, so that no call is answered unread.
func (u user) AnswerCall(ctx context.Context, who, id string) error {
	return despiteDisk(ctx, u.node.decide(ctx, func() error { return u.as.AnswerSOS(who, id) }))
}
