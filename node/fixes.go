package node

import (
	"context"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// Fix reports our position by hand, and returns once it is durable. It goes out
// as soon as airtime allows. With no time it is as of now, and a time in the
// future is refused. One older than the last only joins our track. If the disk is
// failing it goes out all the same, and [Status.StoreErr] says so.
func (n *Node) Fix(ctx context.Context, fix beacons.Fix) error {
	return despiteDisk(ctx, n.commit(ctx, func() error {
		if err := n.checkByHand(fix); err != nil {
			return err
		}
		return n.reportDurably(0, fix, true)
	}))
}

// FixFor is Fix for a team that has given its position by voice. The first fix for a name makes
// the team, and any member may give later ones. [Node.RemoveTracker] takes back our own.
func (n *Node) FixFor(ctx context.Context, team string, fix beacons.Fix) error {
	var slot crew.Slot
	err := n.decide(ctx, func() (err error) {
		if err = n.checkByHand(fix); err == nil {
			slot, err = n.member.VoiceTeam(team)
		}
		return err
	})
	if err = despiteDisk(ctx, err); err != nil {
		return err
	}
	return despiteDisk(ctx, n.commit(ctx, func() error { return n.reportDurably(slot, fix, true) }))
}

// checkByHand runs inside a step.
func (n *Node) checkByHand(fix beacons.Fix) error {
	const skew = time.Minute // between our clock and the caller's
	if now := n.member.Date(); !now.IsZero() && fix.Time.After(now.Add(skew)) {
		return fmt.Errorf("the time %s is in the future: it is %s now", fix.Time.UTC().Format(time.RFC3339), now.Format(time.RFC3339))
	}
	return fix.Validate()
}

// Report takes a fix from our own receiver, as often as that has one. It waits
// for no disk. The fix joins our track, and goes out with the next beacon.
//
// Here and in [Node.Fix] and [Node.ReportTracker], the node keeps the pointers
// in the fix's Detail, so give each fix values of its own.
func (n *Node) Report(fix beacons.Fix) error {
	return n.inMemory(func() error {
		_, err := n.report(0, fix, false)
		return err
	})
}

// SetGPSTime gives the true date, which from then on stands in for the machine's.
// One that cannot be true is ignored.
func (n *Node) SetGPSTime(t time.Time) { n.driver.Do(func() { n.member.SetGPSTime(t) }) }

// report runs inside a step. It returns the fix with the time that it was taken to have.
func (n *Node) report(slot crew.Slot, fix beacons.Fix, byHand bool) (beacons.Fix, error) {
	fix, err := n.member.Report(slot, fix, byHand)
	if err == nil {
		n.operation().recorder.record(n.member.TrackKey(slot), fix, byHand)
	}
	return fix, err
}

// reportDurably is report for a fix that the next commit must make durable.
func (n *Node) reportDurably(slot crew.Slot, fix beacons.Fix, byHand bool) error {
	fix, err := n.report(slot, fix, byHand)
	if err == nil {
		n.addToJournal(n.member.TrackKey(slot), fix)
	}
	return err
}
