package node

import (
	"context"
	"time"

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
	// AnsweredBy names the members who have answered this call.
	AnsweredBy []string
}

func publicSOS(s *crew.SOS) *SOS {
	if s == nil {
		return nil
	}
	return &SOS{ID: s.ID.String(), Text: s.Text, Time: s.Time, AnsweredBy: s.AnsweredBy}
}

// RaiseSOS calls the crew for one of our trackers, given by name or ID, or for
// ourselves if who is empty. It needs no fix and no text, and goes ahead of all
// other traffic. Raising it again makes a new call, which wants a new answer.
func (n *Node) RaiseSOS(ctx context.Context, who, text string) error {
	return n.commit(ctx, n.about(who, func(p crew.Person) error { return n.member.RaiseSOS(p.Slot, text) }))
}

// Alarm is RaiseSOS for a device that repeats itself: while its call stands, it
// changes nothing.
func (n *Node) Alarm(ctx context.Context, who string) error {
	return n.decide(ctx, n.about(who, func(p crew.Person) error {
		if p.SOS != nil {
			return nil
		}
		return n.member.RaiseSOS(p.Slot, "")
	}))
}

// CancelSOS ends the call of one of our trackers, or our own if who is empty.
// Nobody can cancel another member's.
func (n *Node) CancelSOS(ctx context.Context, who string) error {
	return n.commit(ctx, n.about(who, func(p crew.Person) error { return n.member.CancelSOS(p.Slot) }))
}

// AnswerSOS tells the crew that a person here has seen the call of a member or
// tracker, given by name or ID.
func (n *Node) AnswerSOS(ctx context.Context, who string) error {
	return n.commit(ctx, func() error { return n.member.AnswerSOS(who) })
}
