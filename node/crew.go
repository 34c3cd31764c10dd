package node

import (
	"context"
	"fmt"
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

// handOver commits a handover. The member follows it only once it is stored, so a second, empty
// commit stores the new secret and operation.
func (n *Node) handOver(ctx context.Context, issue func() error) error {
	if err := n.decide(ctx, issue); err != nil {
		return err
	}
	if err := n.commit(ctx, func() error { return nil }); err != nil {
		return fmt.Errorf("the secret has changed, but the node has yet to finish: %w", err)
	}
	return n.saveKeyring()
}
