package node

import (
	"context"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
)

// Person is a member or a tracker, as we know it now.
type Person struct {
	// ID never changes. It is also the [Track.ID] of the person's track.
	ID string
	// Name ends in # and a piece of the ID if two people share it.
	Name string
	// Owner is the name of a tracker's member. It is empty for a member.
	Owner string
	// Voice is true of a team with only a voice radio. Its Owner is the member who last plotted it.
	Voice bool
	// Guest is the network of someone for whom Owner bridges. Anyone could claim a guest's Name, which is
	// marked as by [bridge.Network.Label] only if someone else has it. If Fix has no time, Heard is when it was reported.
	Guest bridge.Network
	// Ours is true of ourselves and our trackers.
	Ours bool

	// Fix is the last known position, or nil if there has never been one.
	Fix *beacons.Fix
	// Heard is when the person last gave a sign of life, or zero.
	Heard time.Time
	// The ages are nil if unknown. They stay true when a clock is stepped.
	FixAge, HeardAge *time.Duration
	Via              Via
	// SOS is nil unless one is raised.
	SOS *SOS
	// Away is true of a member whom the crew does not wait for, until it is next heard.
	Away bool
}

// Via is the way by which someone was last heard. It is empty for someone who
// never was.
type Via string

// The ways.
const (
	ViaSelf  Via = "self"
	ViaRadio Via = "radio"
	ViaIP    Via = "ip"
	ViaLink  Via = "link" // one of [Config.Links]
)

// Who lists every member and tracker, ourselves first and then by name. It leaves out the removed.
func (n *Node) Who() []Person {
	var people []Person
	n.driver.Do(func() {
		for _, p := range n.member.People() {
			people = append(people, Person{
				ID: p.ID, Name: p.Name, Owner: p.Owner, Voice: p.Voice, Guest: p.Guest, Ours: p.Ours, Fix: p.Fix, Heard: p.Heard,
				FixAge: p.FixAge, HeardAge: p.HeardAge, Via: Via(p.Via), SOS: publicSOS(p.SOS), Away: p.Away,
			})
		}
	})
	return people
}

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
func (n *Node) Report(fix beacons.Fix) (err error) {
	if n.life.Err() != nil {
		return ErrStopped
	}
	n.driver.Do(func() { _, err = n.report(0, fix, false) })
	n.changes.fire()
	return invalid(err)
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
