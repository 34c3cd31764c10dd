package crew

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/internal/handover"
)

// Membership is where one member stands in the crew.
type Membership struct {
	// ID and Name are those of its [Person]. Pin is how an invite or a hub names it as a lead.
	ID, Name, Pin string
	Ours, Lead    bool
	Away, Removed bool
	// Followed means that it is known to have the current secret.
	Followed bool
	// OldRelease means that it runs a release that cannot follow a handover.
	OldRelease bool
	// NeedsInvite means that it was not given the current secret, and will not be given the next.
	NeedsInvite bool
}

// Members lists the members, ourselves first and then by name, and then those who have been removed.
func (m *Member) Members() (all []Membership) {
	var members []*member
	for _, s := range m.roster.listed() {
		if s.slot == 0 {
			members = append(members, s.owner)
		}
	}
	followed := m.attendance.followers()
	for _, a := range append(members, m.roster.removedMembers()...) {
		all = append(all, Membership{
			ID: a.id, Name: m.roster.name(a), Pin: handover.Key(a.key).Pin().Hex(), Ours: a == m.roster.self, Lead: m.leads.isLead(a),
			Away: !a.removed && m.attendance.isAway(a), Removed: a.removed, Followed: followed(a),
			OldRelease: a != m.roster.self && !a.canFollow(), NeedsInvite: !a.removed && m.attendance.needsInvite(a),
		})
	}
	all[0].Followed, all[0].NeedsInvite = !m.CutOff(), m.CutOff()
	return all
}

// CutOff reports whether the crew has changed its secret without us.
func (m *Member) CutOff() bool {
	return slices.ContainsFunc(m.leads.disputes, func(d Dispute) bool { return d.Kind == WeAreRemoved || d.Kind == WeAreLeftOut })
}

// Keyring returns our secrets, and whom we trust.
func (m *Member) Keyring() Keyring { return m.secrets.Keyring }

// Disputes lists the handovers that we hold and do not follow, the gravest first.
func (m *Member) Disputes() []Dispute { return m.leads.namedDisputes() }

// Appoint makes a member a lead. Like the others that only a lead can do, it takes a name, a
// label or an ID, and refuses a name that two members share.
func (m *Member) Appoint(name string) error { return m.withMember(name, m.leads.appoint) }

// MarkAway has the crew stop waiting for a member, until that is next heard. It needs no lead.
func (m *Member) MarkAway(name string) error { return m.withMember(name, m.attendance.markAway) }

// Remove hands over to everyone but one member. We follow once that is committed.
func (m *Member) Remove(name string) error {
	return m.withRemovable(name, func(a *member) error { return m.leads.issue(handoverRequest{remove: a}, m.attendance.recipients) })
}

// CheckRemoval returns the ID of the member that [Member.Remove] would remove, or why it would refuse.
func (m *Member) CheckRemoval(name string) (id string, err error) {
	err = m.withRemovable(name, func(a *member) error { id = a.id; return m.leads.require() })
	return id, err
}

func (m *Member) withRemovable(name string, do func(*member) error) error {
	return m.withMember(name, func(a *member) error {
		if a == m.roster.self {
			return cmp.Or(m.leads.require(), fmt.Errorf("%q is this member: another lead must remove it", m.roster.name(a)))
		}
		return do(a)
	})
}

// BeginOperation hands over to everyone, in a new operation. We follow once that is committed,
// and [Member.Operation] changes with the commit after.
func (m *Member) BeginOperation(name string) error {
	name, err := m.CheckOperation(name)
	if err != nil {
		return err
	}
	return m.leads.issue(handoverRequest{operation: name}, m.attendance.recipients)
}

// CheckOperation returns the name that [Member.BeginOperation] would give, or why it would refuse.
func (m *Member) CheckOperation(name string) (string, error) {
	name, err := CleanName(name)
	if err == nil && m.operations.find(name) >= 0 {
		err = fmt.Errorf("there is an operation called %q already", name)
	}
	return name, cmp.Or(err, m.leads.require())
}

// FollowLead has this member trust one lead, and those whom it appoints, in place of any others.
func (m *Member) FollowLead(name string) error {
	lead, err := m.roster.lookUpMember(name)
	if err != nil {
		return err
	}
	k, err := m.leads.choose(lead)
	if err == nil {
		m.adopt(k)
	}
	return err
}

func (m *Member) withMember(name string, do func(*member) error) error {
	a, err := m.roster.lookUpMember(name)
	if err != nil {
		return err
	}
	if a.removed {
		return fmt.Errorf("%q has been removed", m.roster.name(a))
	}
	return do(a)
}
