package node

import (
	"context"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/internal/crew"
)

// Member is where one member stands in the crew.
type Member struct {
	// ID and Name are those of its [Person].
	ID, Name string
	// Pin is how a hub's operator names it as the crew's lead.
	Pin        string
	Ours, Lead bool
	State      MemberState
	// Followed means that it is known to have the crew's current secret. It may lag, most of
	// all on a node other than that of the lead who last changed the secret.
	Followed bool
	// OldRelease means that it runs a release that cannot follow a change of secret until it is upgraded.
	OldRelease bool
	// NeedsInvite means that it was not given the current secret, and will not be given the next.
	NeedsInvite bool
}

// MemberState says whether the crew counts on a member.
type MemberState string

// The states.
const (
	Active  MemberState = "active"
	Away    MemberState = "away" // not waited for, until it is next heard
	Removed MemberState = "removed"
)

// Members lists the members, ourselves first and then by name, and then those who have been
// removed. A new secret goes to all of them that are not removed, and need no invite.
func (n *Node) Members() (all []Member) {
	n.driver.Do(func() {
		for _, m := range n.member.Members() {
			state := Active
			if m.Removed {
				state = Removed
			} else if m.Away {
				state = Away
			}
			all = append(all, Member{
				ID: m.ID, Name: m.Name, Pin: m.Pin, Ours: m.Ours, Lead: m.Lead, State: state,
				Followed: m.Followed, OldRelease: m.OldRelease, NeedsInvite: m.NeedsInvite,
			})
		}
	})
	return all
}

// AppointLead makes a member a lead. Only a lead can. Here and in the other methods about
// members, who is a name or an ID, and a name that two members share is refused.
func (n *Node) AppointLead(ctx context.Context, who string) error {
	return n.decide(ctx, func() error { return n.member.Appoint(who) })
}

// FollowLead has this node trust a member as its lead, with those whom that one appoints, in
// place of any others. It is for a crew that has no lead, or has lost its only one, and must
// be done on every node, the new lead's too. If the crew has split, it takes that lead's side.
// It does not wait for [Node.Run].
func (n *Node) FollowLead(ctx context.Context, who string) error {
	if err := n.decideNow(ctx, func() error { return n.member.FollowLead(who) }); err != nil {
		return err
	}
	return n.saveKeyring()
}

// MarkAway has the whole crew stop waiting for a member, until that is next heard. It needs no lead.
func (n *Node) MarkAway(ctx context.Context, who string) error {
	return n.decide(ctx, func() error { return n.member.MarkAway(who) })
}

// RemoveMember gives every other member a new secret. Only a lead can, and it cannot be undone.
// Once it returns, this node sends nothing that the removed member can read, but for the
// handover itself. Each other node does the same once it has followed: see [Member.Followed].
func (n *Node) RemoveMember(ctx context.Context, who string) error {
	return n.handOver(ctx, func() error { return n.member.Remove(who) })
}

// CheckRemoval returns the ID of the member that [Node.RemoveMember] would remove, or why it would refuse.
func (n *Node) CheckRemoval(who string) (id string, err error) {
	n.driver.Do(func() { id, err = n.member.CheckRemoval(who) })
	return id, invalid(err)
}

// handOver commits a handover, and then the change of secret and operation that comes of it.
func (n *Node) handOver(ctx context.Context, issue func() error) error {
	if err := n.decide(ctx, issue); err != nil {
		return err
	}
	if err := n.commit(ctx, func() error { return nil }); err != nil {
		return fmt.Errorf("the secret has changed, but the node has yet to finish: %w", err)
	}
	return n.saveKeyring()
}

// disputeWarnings runs inside a step.
func (n *Node) disputeWarnings() (all []string) {
	for _, d := range n.member.Disputes() {
		all = append(all, disputeWarning(d))
	}
	return all
}

// disputeWarning returns a sentence for a person, about a handover that we do not follow.
func disputeWarning(d crew.Dispute) string {
	var quoted []string
	for _, name := range d.Removed {
		quoted = append(quoted, fmt.Sprintf("%q", name))
	}
	removed := strings.Join(quoted, " and ")
	switch d.Kind {
	case crew.WeAreRemoved:
		return fmt.Sprintf("%q has removed this node from the crew, which no longer hears it. To come back, ask for a new invite.", d.By)
	case crew.WeAreLeftOut:
		return fmt.Sprintf("%q has changed the crew's secret, so this node's invite is out of date and the crew does not hear it. "+
			"Ask for a new invite, and start a new directory with it.", d.By)
	case crew.SignerUnknown:
		return fmt.Sprintf("%q has changed the crew's secret, and is not a lead that this node follows. If that member leads your crew, follow it.", d.By)
	case crew.LeadsApart:
		return fmt.Sprintf("%q has changed the crew's secret apart from us. The crew is in two parts until a lead who is in reach has heard both.", d.By)
	}
	return fmt.Sprintf("The crew has split. %q, whom our side has removed, has removed %s, and those who follow it do not hear us. "+
		"Each node's owner can choose which lead to follow.", d.By, removed)
}
